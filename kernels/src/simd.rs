//! The vector instructions, chosen at run time. This module has the crate's only unsafe code.
//!
//! Two facts make it sound. A token such as `Avx512` exists only inside [`Isa::run`], for an
//! [`Isa`] that only [`Isa::available`] makes, after asking the processor. And memory is reached
//! only through references: vectors are converted to and from arrays of the same size.
#![allow(unsafe_code)]

use std::array::from_fn;

/// Sixteen 32-bit lanes, as they lie in memory.
pub type Lanes = [u32; 16];

/// One instruction set. Every method must be inlined into [`Isa::run`] to become an instruction,
/// so kernels are `#[inline(always)]` throughout and keep vectors out of closures.
pub trait Simd: Copy {
    /// Sixteen 32-bit lanes, in as many registers as that takes.
    type V: Copy;
    /// One register of 64-bit words, each of a different Keccak state.
    type W: Copy;
    /// The words in `W`: a divisor of 8.
    const WORDS: usize;
    /// Whether `V` is a plain array, which the compiler vectorises only in small functions.
    const PLAIN: bool = false;

    fn load(self, lanes: &Lanes) -> Self::V;
    fn store(self, v: Self::V) -> Lanes;
    fn add(self, a: Self::V, b: Self::V) -> Self::V;
    fn sub(self, a: Self::V, b: Self::V) -> Self::V;
    fn min(self, a: Self::V, b: Self::V) -> Self::V;
    fn mul_low(self, a: Self::V, b: Self::V) -> Self::V;
    fn mul_high(self, a: Self::V, b: Self::V) -> Self::V;
    fn swap_bytes(self, a: Self::V) -> Self::V;
    /// `a0 b0 a1 b1 ...`, over two vectors.
    fn zip(self, a: Self::V, b: Self::V) -> [Self::V; 2];

    /// Takes the first `WORDS` words.
    fn load_words(self, words: [u64; 8]) -> Self::W;
    /// Fills the first `WORDS` words.
    fn store_words(self, w: Self::W) -> [u64; 8];
    fn xor(self, a: Self::W, b: Self::W) -> Self::W;
    fn and(self, a: Self::W, b: Self::W) -> Self::W;
    /// `a ^ (!b & c)`.
    fn chi(self, a: Self::W, b: Self::W, c: Self::W) -> Self::W;
    /// Shifts of 64 give zero.
    fn shl(self, a: Self::W, bits: u32) -> Self::W;
    fn shr(self, a: Self::W, bits: u32) -> Self::W;
    fn add_words(self, a: Self::W, b: Self::W) -> Self::W;
    /// The whole products of the low halves.
    fn mul_words(self, a: Self::W, b: Self::W) -> Self::W;
    /// Brings each half from below twice a prime to below it. `bound` has the prime in all halves.
    fn reduce_halves(self, a: Self::W, bound: Self::W) -> Self::W;
    /// Widens the first `WORDS` lanes.
    fn widen(self, lanes: &[u32]) -> Self::W;

    /// Hints that `lanes` will be read before long.
    #[inline(always)]
    fn prefetch(self, _lanes: &Lanes) {}

    #[inline(always)]
    fn splat(self, lane: u32) -> Self::V {
        self.load(&[lane; 16])
    }

    #[inline(always)]
    fn splat_word(self, word: u64) -> Self::W {
        self.load_words([word; 8])
    }

    #[inline(always)]
    fn xor3(self, a: Self::W, b: Self::W, c: Self::W) -> Self::W {
        self.xor(self.xor(a, b), c)
    }

    #[inline(always)]
    fn rotate(self, a: Self::W, bits: u32) -> Self::W {
        self.xor(self.shl(a, bits), self.shr(a, 64 - bits))
    }
}

/// Work that is compiled once for each instruction set.
pub trait Kernel {
    type Output;
    fn run<S: Simd>(self, s: S) -> Self::Output;
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "aarch64")]
    Neon,
    #[cfg(target_arch = "aarch64")]
    NeonSha3,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Isa {
    /// Those that this processor has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            (Level::Portable, true),
            #[cfg(target_arch = "aarch64")]
            (Level::Neon, neon::present()),
            #[cfg(target_arch = "aarch64")]
            (Level::NeonSha3, neon::present() && std::arch::is_aarch64_feature_detected!("sha3")),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "x86_64")]
            (
                Level::Avx512,
                is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw"),
            ),
        ]
        .into_iter()
        .filter_map(|(level, present)| present.then_some(Self(level)))
    }

    /// The names of those of its architecture that this processor lacks.
    pub fn missing() -> impl Iterator<Item = &'static str> {
        let arm = cfg!(target_arch = "aarch64");
        (if arm { ["neon", "neon-sha3"] } else { ["avx2", "avx512"] })
            .into_iter()
            .filter(|&name| Self::available().all(|isa| isa.name() != name))
    }

    /// The fastest one.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self(Level::Portable))
    }

    /// The name that the command line prints.
    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "aarch64")]
            Level::Neon => "neon",
            #[cfg(target_arch = "aarch64")]
            Level::NeonSha3 => "neon-sha3",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
        }
    }

    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Level::Portable => kernel.run(Portable),
            // SAFETY: `available` makes this level only where the processor has NEON.
            #[cfg(target_arch = "aarch64")]
            Level::Neon => unsafe { neon::with_neon(kernel) },
            // SAFETY: `available` makes this level only where the processor has NEON and SHA-3.
            #[cfg(target_arch = "aarch64")]
            Level::NeonSha3 => unsafe { neon::with_sha3(kernel) },
            // SAFETY: `available` makes this level only where the processor has AVX2.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::with_avx2(kernel) },
            // SAFETY: `available` makes this level only where the processor has AVX-512 F and BW.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::with_avx512(kernel) },
        }
    }
}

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

#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "x86_64")]
mod x86;

/// Plain Rust, which the compiler vectorises for the target's baseline.
#[derive(Clone, Copy)]
struct Portable;

impl Simd for Portable {
    type V = Lanes;
    type W = u64;
    const WORDS: usize = 1;
    const PLAIN: bool = true;

    inline! {
        fn load(lanes: &Lanes) -> Lanes = *lanes;
        fn store(v: Lanes) -> Lanes = v;
        fn add(a: Lanes, b: Lanes) -> Lanes = from_fn(|i| a[i].wrapping_add(b[i]));
        fn sub(a: Lanes, b: Lanes) -> Lanes = from_fn(|i| a[i].wrapping_sub(b[i]));
        fn min(a: Lanes, b: Lanes) -> Lanes = from_fn(|i| a[i].min(b[i]));
        fn mul_low(a: Lanes, b: Lanes) -> Lanes = from_fn(|i| a[i].wrapping_mul(b[i]));
        fn mul_high(a: Lanes, b: Lanes) -> Lanes =
            from_fn(|i| ((u64::from(a[i]) * u64::from(b[i])) >> 32) as u32);
        fn swap_bytes(a: Lanes) -> Lanes = a.map(u32::swap_bytes);
        fn zip(a: Lanes, b: Lanes) -> [Lanes; 2] =
            [0, 8].map(|at| from_fn(|i| if i % 2 == 0 { a[at + i / 2] } else { b[at + i / 2] }));
        fn load_words(words: [u64; 8]) -> u64 = words[0];
        fn store_words(w: u64) -> [u64; 8] = [w; 8];
        fn xor(a: u64, b: u64) -> u64 = a ^ b;
        fn and(a: u64, b: u64) -> u64 = a & b;
        fn chi(a: u64, b: u64, c: u64) -> u64 = a ^ (!b & c);
        fn shl(a: u64, bits: u32) -> u64 = a.unbounded_shl(bits);
        fn shr(a: u64, bits: u32) -> u64 = a.unbounded_shr(bits);
        fn add_words(a: u64, b: u64) -> u64 = a.wrapping_add(b);
        fn mul_words(a: u64, b: u64) -> u64 = u64::from(a as u32) * u64::from(b as u32);
        fn reduce_halves(a: u64, bound: u64) -> u64 = {
            let half = |a: u32| u64::from(a.min(a.wrapping_sub(bound as u32)));
            half((a >> 32) as u32) << 32 | half(a as u32)
        };
        fn widen(lanes: &[u32]) -> u64 = lanes[0].into();
        fn rotate(a: u64, bits: u32) -> u64 = a.rotate_left(bits);
    }
}
