//! AIRs whose cells are bits: a zerocheck, a reduction to one point, a ring switch and an opening.

mod columns;
mod compile;
pub(crate) mod keys;
pub(crate) mod messages;
pub(crate) mod prove;
pub(crate) mod reduction;
mod stark;
mod statement;
mod violations;
pub(crate) mod zerocheck;

pub use extfield_air::{BitTrace, Constraints};
pub use extfield_protocol::air::LastRow;
pub use prove::prove;
pub use stark::Stark;
pub use statement::Statement;
pub use violations::check;
