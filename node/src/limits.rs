//! What one client may ask of the node. `docs/node.md` states the same figures.

use std::time::Duration;

pub const REQUEST_BYTES: u32 = 64 << 20;
/// The memory that large requests and traces share.
pub const BUDGET_BYTES: u64 = 1 << 30;
/// For that memory, and for a client that holds some and does not go on.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// Unanswered requests on one WebSocket. More are not read until one ends.
pub const SOCKET_REQUESTS: usize = 1_024;
/// Of a state file.
pub const STATE_FILE_BYTES: u64 = 1 << 30;
/// Of Anvil's gzipped state in a request.
pub const UNPACKED_BYTES: u64 = 256 << 20;
/// A dump travels as hex, and must fit a request to be loaded again.
pub const DUMP_BYTES: usize = 31 << 20;
pub const BATCH_LENGTH: u32 = 1_000;
pub const CONNECTIONS: u32 = 1_000;
/// For a call, an estimate or a trace. A higher block gas limit raises it.
pub const CALL_GAS: u64 = 500_000_000;
/// The highest block gas limit.
pub const BLOCK_GAS: u64 = 10_000_000_000;
/// Beyond it, JavaScript loses digits.
pub const CHAIN_ID: u64 = 1 << 53;
/// More than any fork lets a transaction have. It bounds the work of checking them.
pub const BLOBS: u64 = 16;
pub const SIMULATED_BLOCKS: u64 = 256;
pub const STORAGE_KEYS: u64 = 1_024;
pub const TRACED_TRANSACTIONS: u64 = 10_000;
/// The last blob transactions, whose blobs stay in memory.
pub const SIDECARS: usize = 256;
pub const LOG_BLOCKS: u64 = 1_000_000;
pub const LOGS: usize = 100_000;
pub const FEE_HISTORY_BLOCKS: u64 = 1_024;
pub const FEE_HISTORY_PERCENTILES: usize = 100;
pub const TRACE_BYTES: u64 = 1 << 30;
pub const BLOCKS_PER_REQUEST: u64 = 100_000;
/// Filters and subscriptions together.
pub const WATCHERS: usize = 512;
/// Events that a filter or a subscription may leave unread: more than one request can mine.
pub const BACKLOG: usize = 1 << 17;
pub const FILTER_IDLE: Duration = Duration::from_secs(300);
pub const POOL_TRANSACTIONS: usize = 16_384;
pub const POOL_BYTES: usize = 256 << 20;
pub const SNAPSHOTS: usize = 65_536;
/// Far enough from 2^64 that no run of blocks overflows a timestamp.
pub const TIMESTAMP: u64 = 1 << 62;
pub const RECEIPT_WAIT: Duration = Duration::from_secs(30);
/// For calls that are still running when the node stops.
pub const LAST_WAIT: Duration = Duration::from_millis(500);
