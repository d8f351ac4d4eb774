//! What the node has to say on its console.

use std::sync::Arc;

/// Something for the console. It holds no control character but line ends and tabs.
pub enum Notice {
    /// A contract's `console.log`.
    Log(String),
    /// A failure that no client would hear of.
    Warning(String),
}

/// Where notices go. By default, nowhere.
#[derive(Clone, Default)]
pub struct Notices(Option<Arc<dyn Fn(Notice) + Send + Sync>>);

impl Notices {
    /// Mining waits for `listener`.
    pub fn to(listener: impl Fn(Notice) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(crate) fn send(&self, notice: Notice) {
        if let Some(listener) = &self.0 {
            listener(notice);
        }
    }
}
