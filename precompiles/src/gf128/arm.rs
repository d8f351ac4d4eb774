//! ARM's PMULL as [`Halves`].
//!
//! The type is private, and reaches other code only through `run`, which checks the CPU first. Every
//! use of an intrinsic here relies on that.

use core::arch::aarch64::*;
use core::mem::transmute;

use super::halves::{Halves, Job};
use super::portable;

/// Rust counts PMULL as a part of `aes`.
#[inline]
pub fn is_available() -> bool {
    std::arch::is_aarch64_feature_detected!("aes")
}

/// Runs a job on PMULL, or on the portable path where the CPU lacks it.
#[inline(always)]
pub fn run<J: Job>(job: J) -> J::Output {
    #[target_feature(enable = "neon,aes")]
    fn enabled<J: Job>(job: J) -> J::Output {
        job.run::<Pmull>()
    }
    if is_available() {
        // SAFETY: the CPU has it, and it implies NEON.
        unsafe { enabled(job) }
    } else {
        portable::run(job)
    }
}

// These two intrinsics ask to be called from a function that enables them.
#[inline]
#[target_feature(enable = "neon,aes")]
fn pmull(a: uint64x2_t, b: uint64x2_t) -> u128 {
    vmull_p64(vgetq_lane_u64::<0>(a), vgetq_lane_u64::<0>(b))
}

#[inline]
#[target_feature(enable = "neon,aes")]
fn pmull2(a: uint64x2_t, b: uint64x2_t) -> u128 {
    vmull_high_p64(vreinterpretq_p64_u64(a), vreinterpretq_p64_u64(b))
}

#[derive(Clone, Copy)]
struct Pmull(uint64x2_t);

impl Halves for Pmull {
    #[inline(always)]
    fn new(bits: u128) -> Self {
        // SAFETY: both are 16 plain bytes.
        Self(unsafe { transmute::<u128, uint64x2_t>(bits) })
    }

    #[inline(always)]
    fn bits(self) -> u128 {
        // SAFETY: both are 16 plain bytes.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: see the top of the file.
        Self(unsafe { veorq_u64(self.0, other.0) })
    }

    #[inline(always)]
    fn swap(self) -> Self {
        // SAFETY: see the top of the file.
        Self(unsafe { vextq_u64::<1>(self.0, self.0) })
    }

    #[inline(always)]
    fn lows(self, other: Self) -> Self {
        // SAFETY: see the top of the file.
        Self(unsafe { vzip1q_u64(self.0, other.0) })
    }

    #[inline(always)]
    fn shift_up(self) -> Self {
        // SAFETY: see the top of the file.
        Self(unsafe {
            let carry = vzip1q_u64(vdupq_n_u64(0), vshrq_n_u64::<63>(self.0));
            vorrq_u64(vshlq_n_u64::<1>(self.0), carry)
        })
    }

    #[inline(always)]
    fn mul_low(self, other: Self) -> Self {
        // SAFETY: see the top of the file.
        Self::new(unsafe { pmull(self.0, other.0) })
    }

    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        // SAFETY: see the top of the file.
        Self::new(unsafe { pmull2(self.0, other.0) })
    }
}
