//! WHIR over an additive domain: a commitment to 2^n elements, opened at one point.

pub(crate) mod messages;
pub(crate) mod parameters;
pub(crate) mod prove;
pub(crate) mod schedule;
mod witness;

pub use extfield_protocol::whir::Statement;
pub use parameters::Parameters;
pub use prove::prove;
pub use schedule::Schedule;
pub use witness::Witness;
