//! The implementations of the arithmetic, and the choice among them.

use alloc::vec::Vec;

use crate::call::Call;
use crate::error::Error;
use crate::{binary, gf128, portable};

/// An implementation of the arithmetic. All give the same results.
///
/// In a binary field, each but the portable one takes the CPU's carry-less product, if it has one.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Plonky3's types, and integer products in the binary fields. Prices rest on this one.
    Portable,
    /// Four lanes, in two of ARM's registers.
    Neon,
    /// Four lanes.
    Avx2,
    /// Eight lanes.
    Avx512,
}

impl Backend {
    /// Every backend, slowest first.
    pub const ALL: &[Self] = &[Self::Portable, Self::Neon, Self::Avx2, Self::Avx512];

    /// Those that this CPU and this build have.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|backend| backend.is_available())
    }

    /// Whether the binary fields have anything faster than their portable code here.
    pub fn has_carryless() -> bool {
        gf128::has_carryless()
    }

    #[inline]
    pub(crate) fn is_available(self) -> bool {
        match self {
            #[cfg(all(feature = "std", target_arch = "x86_64"))]
            Self::Avx2 => crate::tuned::has_avx2(),
            #[cfg(all(feature = "std", target_arch = "x86_64"))]
            Self::Avx512 => crate::tuned::has_avx512(),
            #[cfg(all(feature = "std", target_arch = "aarch64"))]
            Self::Neon => crate::tuned::has_neon(),
            _ => self == Self::Portable,
        }
    }

    /// Runs a call on this backend, or on the fastest available one below it.
    #[inline]
    pub(crate) fn execute(self, call: Call<'_>) -> Result<Vec<u8>, Error> {
        if let Some(basis) = call.shape.field().basis() {
            return binary::execute(call, basis, self != Self::Portable);
        }
        match self {
            #[cfg(all(feature = "std", target_arch = "x86_64"))]
            Self::Avx2 => crate::tuned::avx2(call),
            #[cfg(all(feature = "std", target_arch = "x86_64"))]
            Self::Avx512 => crate::tuned::avx512(call),
            #[cfg(all(feature = "std", target_arch = "aarch64"))]
            Self::Neon | Self::Avx2 | Self::Avx512 => crate::tuned::neon(call),
            _ => portable::execute(call),
        }
    }
}
