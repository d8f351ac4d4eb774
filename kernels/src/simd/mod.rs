//! The vector instructions, chosen at run time. This module has the crate's only unsafe code.
//!
//! Two facts make it sound. A token such as `Avx512` exists only inside [`Isa::run`], for an
//! [`Isa`] that only [`Isa::available`] makes, after asking the processor. And memory is reached
//! only through references: vectors are converted to and from arrays of the same size.
#![allow(unsafe_code)]

/// Defines always-inlined methods, one to a line.
macro_rules! inline {
    ($(fn $name:ident($($arg:ident: $type:ty),*) -> $out:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($arg: $type),*) -> $out { $body }
    )*};
}

/// Like `inline!`, for bodies that use the token's instructions.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($(fn $name:ident($($arg:ident: $type:ty),*) -> $out:ty = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(clippy::missing_transmute_annotations)]
        fn $name(self, $($arg: $type),*) -> $out {
            // SAFETY: `self` proves that the processor has the instructions, none of which
            // writes memory. `transmute` is between integer arrays and vectors, for which
            // all bit patterns are valid, and the compiler checks the sizes.
            unsafe { $body }
        }
    )*};
}

mod isa;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use isa::Isa;
pub use vector::{Kernel, Lanes, Simd};
