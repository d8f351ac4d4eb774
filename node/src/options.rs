//! The settings that only the `extfield node` command has.

use std::sync::Arc;

use alloy_primitives::U256;

use crate::accounts::Keys;
use crate::fork::ForkOptions;
use crate::genesis::Genesis;

/// Each field is a flag of `docs/node.md`.
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub struct Options {
    pub keys: Keys,
    /// In wei.
    pub balance: Option<U256>,
    pub genesis: Genesis,
    pub without_create2: bool,
    /// It overrides that of a forked chain.
    pub chain_id: Option<u64>,
    /// It overrides that of a forked chain, or of a state file.
    pub gas_limit: Option<u64>,
    pub gas_price: Option<u128>,
    pub without_tip: bool,
    pub auto_impersonate: bool,
    pub console_log: bool,
    pub anvil_compatible: bool,
    pub fork: ForkOptions,
    pub notices: Notices,
}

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
