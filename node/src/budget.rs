//! The memory that large requests and large traces share.

use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::{ChainError, Result};
use crate::limits;

const UNIT: u64 = 1 << 20;
/// What JSON can grow to while it is parsed.
const BYTES_PER_REQUEST_BYTE: u64 = 16;

pub struct Budget(Arc<Semaphore>);

/// Gives its memory back when it is dropped.
pub type Share = Option<OwnedSemaphorePermit>;

impl Budget {
    /// A shorter request needs no share.
    pub const FREE_REQUEST_BYTES: usize = UNIT as usize;

    pub fn new() -> Self {
        Self(Semaphore::new((limits::BUDGET_BYTES / UNIT) as usize).into())
    }

    /// No share is over half, so that a request can have one for itself and one for its trace.
    async fn take(&self, bytes: u64) -> Result<Share> {
        let units = (bytes.min(limits::BUDGET_BYTES / 2) / UNIT) as u32;
        if units == 0 {
            return Ok(None);
        }
        let share =
            tokio::time::timeout(limits::PATIENCE, self.0.clone().acquire_many_owned(units));
        share.await.ok().map(Result::ok).ok_or(ChainError::Busy)
    }

    pub async fn for_request(&self, bytes: usize) -> Result<Share> {
        let is_free = bytes <= Self::FREE_REQUEST_BYTES;
        self.take(if is_free { 0 } else { bytes as u64 * BYTES_PER_REQUEST_BYTE }).await
    }

    /// Waits for its turn, on a request's own thread.
    pub fn for_reply(&self, bytes: u64) -> Result<Share> {
        Handle::current().block_on(self.take(bytes))
    }
}
