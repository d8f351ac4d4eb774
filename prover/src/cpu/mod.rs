//! The heavy steps on the processor.

pub(crate) mod circle;
pub(crate) mod commit;
pub(crate) mod grind;
mod sumcheck;

pub use sumcheck::Cpu;
