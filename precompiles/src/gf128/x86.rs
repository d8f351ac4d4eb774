//! PCLMULQDQ as [`Halves`].
//!
//! The type is private, and reaches other code only through `run`, which checks the CPU first. Every
//! use of an intrinsic here relies on that.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::halves::{Halves, Job};
use super::portable;

#[inline]
pub fn is_available() -> bool {
    std::is_x86_feature_detected!("pclmulqdq") && std::is_x86_feature_detected!("ssse3")
}

/// Runs a job on PCLMULQDQ, or on the portable path where the CPU lacks it.
#[inline(always)]
pub fn run<J: Job>(job: J) -> J::Output {
    // SSSE3 reverses an element's bytes in one step.
    #[target_feature(enable = "pclmulqdq,ssse3")]
    fn enabled<J: Job>(job: J) -> J::Output {
        job.run::<Pclmul>()
    }
    if is_available() {
        // SAFETY: the CPU has both.
        unsafe { enabled(job) }
    } else {
        portable::run(job)
    }
}

#[derive(Clone, Copy)]
struct Pclmul(__m128i);

impl Halves for Pclmul {
    #[inline(always)]
    fn new(bits: u128) -> Self {
        // SAFETY: both are 16 plain bytes.
        Self(unsafe { transmute::<u128, __m128i>(bits) })
    }

    #[inline(always)]
    fn bits(self) -> u128 {
        // SAFETY: both are 16 plain bytes.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: every x86-64 has SSE2.
        Self(unsafe { _mm_xor_si128(self.0, other.0) })
    }

    #[inline(always)]
    fn swap(self) -> Self {
        // SAFETY: every x86-64 has SSE2.
        Self(unsafe { _mm_shuffle_epi32::<0b01_00_11_10>(self.0) })
    }

    #[inline(always)]
    fn lows(self, other: Self) -> Self {
        // SAFETY: every x86-64 has SSE2.
        Self(unsafe { _mm_unpacklo_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn shift_up(self) -> Self {
        // SAFETY: every x86-64 has SSE2.
        Self(unsafe {
            let carry = _mm_slli_si128::<8>(_mm_srli_epi64::<63>(self.0));
            _mm_or_si128(_mm_slli_epi64::<1>(self.0), carry)
        })
    }

    #[inline(always)]
    fn mul_low(self, other: Self) -> Self {
        // SAFETY: see the top of the file.
        Self(unsafe { _mm_clmulepi64_si128::<0x00>(self.0, other.0) })
    }

    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        // SAFETY: see the top of the file.
        Self(unsafe { _mm_clmulepi64_si128::<0x11>(self.0, other.0) })
    }
}
