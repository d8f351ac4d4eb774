//! The measured figures of the draft and of the page on prices.

mod record;
mod report;

pub use self::record::{binary_blocks as of_binary_record, blocks as of_record};
pub use self::report::blocks as of_report;
