//! Prices from timings, and blocks that put them to the test.

mod blocks;
mod fit;
mod geth;
mod go;
mod opcode;
mod options;
mod pricing;
mod schedule;
mod tables;
mod timing;

pub use self::go::GoTimings;
pub use self::options::Options;
pub use self::pricing::Pricing;
