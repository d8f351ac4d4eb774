//! The filters that clients have installed.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use alloy_primitives::U128;
use parking_lot::Mutex;
use tokio::sync::mpsc::Receiver;

use crate::chain::{Event, Interest};

#[derive(Default)]
pub struct Filters {
    pub installed: Mutex<HashMap<U128, Installed>>,
    pub last_id: AtomicU64,
}

pub struct Installed {
    pub interest: Interest,
    pub events: Receiver<Event>,
    pub polled: Instant,
}
