//! EVM precompiles for small-field extension arithmetic.
//!
//! A [`PrecompileSet`] says which operations exist and what they cost. It maps an address, input
//! bytes and a gas limit to output bytes and gas, and needs only `alloc`. The `evm` feature
//! registers a set in revm and alloy-evm.
//!
//! ```
//! use extfield_precompiles::{Field, Operation, PrecompileSet};
//!
//! let field = Field::KoalaBearExt5;
//! let address = Operation::Square.address(field).unwrap();
//! let mut three = [0; 32];
//! three[3] = 3;
//!
//! let output = PrecompileSet::published().run(address, &three, 1_000)?;
//! assert_eq!((output.bytes[3], output.gas), (9, 50));
//! # Ok::<(), extfield_precompiles::Error>(())
//! ```

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod backend;
mod binary;
mod call;
mod encoding;
mod error;
#[cfg(feature = "evm")]
mod evm;
mod field;
mod gf128;
mod layout;
pub mod mulfield;
mod operation;
mod portable;
mod price;
mod set;
mod shape;
#[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tuned;
#[cfg(feature = "std")]
#[doc(hidden)]
pub mod vectors;

#[doc(hidden)]
pub use backend::Backend;
pub use call::Output;
pub use encoding::Encoding;
pub use error::Error;
#[cfg(feature = "evm")]
pub use evm::ExtfieldEvmFactory;
#[doc(hidden)]
pub use field::Modulus;
pub use field::{Field, UnknownField};
pub use gf128::Basis;
pub use operation::{Operation, UnknownOperation, flag};
pub use price::Price;
pub use set::{PrecompileSet, SetError};
pub use shape::Shape;
