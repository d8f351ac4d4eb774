//! The operations on vector units, chosen at run time.
//!
//! Each lane holds one item, so every kernel is scalar code over [`lanes::Lanes`]. Sums stay in 64 bits
//! until their end, range checks are gathered into one verdict, and only the output is allocated.

mod codec;
mod dispatch;
mod each;
mod element;
mod lanes;
mod mat_vec;
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod neon;
mod points;
mod product;
mod reduce;
mod single;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

#[cfg(target_arch = "aarch64")]
pub(crate) use self::neon::{has_neon, neon};
pub(crate) use self::single::{shortcut, single_product};
#[cfg(target_arch = "x86_64")]
pub(crate) use self::x86::{avx2, avx512, has_avx2, has_avx512};
