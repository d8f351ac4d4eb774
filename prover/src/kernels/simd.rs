//! The vector instructions, chosen at run time. This is the crate's only unsafe code.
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

    /// The names of those that this processor lacks.
    pub fn missing() -> impl Iterator<Item = &'static str> {
        ["avx2", "avx512"]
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
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
        }
    }

    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Level::Portable => kernel.run(Portable),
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

/// Plain Rust, which the compiler vectorises for the target's baseline, such as NEON.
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

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Kernel, Lanes, Simd};

    /// The byte shuffle that reverses each 32-bit lane.
    const REVERSED: [u8; 16] = [3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12];

    /// Like `inline!`, for bodies that use the token's instructions.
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

    #[target_feature(enable = "avx2")]
    pub fn with_avx2<K: Kernel>(kernel: K) -> K::Output {
        kernel.run(Avx2)
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    pub fn with_avx512<K: Kernel>(kernel: K) -> K::Output {
        kernel.run(Avx512)
    }

    #[derive(Clone, Copy)]
    struct Avx2;

    type Y = __m256i;

    impl Avx2 {
        intrinsics! {
            fn high(a: Y, b: Y) -> Y = {
                let even = _mm256_srli_epi64::<32>(_mm256_mul_epu32(a, b));
                let odd = _mm256_mul_epu32(_mm256_srli_epi64::<32>(a), _mm256_srli_epi64::<32>(b));
                _mm256_blend_epi32::<0xaa>(even, odd)
            };
            fn interleave(a: Y, b: Y) -> [Y; 2] = {
                let (low, high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
                [_mm256_permute2x128_si256::<0x20>(low, high),
                 _mm256_permute2x128_si256::<0x31>(low, high)]
            };
        }
    }

    impl Simd for Avx2 {
        type V = [Y; 2];
        type W = Y;
        const WORDS: usize = 4;

        inline! {
            fn mul_high(a: [Y; 2], b: [Y; 2]) -> [Y; 2] =
                [Self.high(a[0], b[0]), Self.high(a[1], b[1])];
            fn zip(a: [Y; 2], b: [Y; 2]) -> [[Y; 2]; 2] =
                [Self.interleave(a[0], b[0]), Self.interleave(a[1], b[1])];
        }

        intrinsics! {
            fn prefetch(lanes: &Lanes) -> () = _mm_prefetch::<_MM_HINT_T1>(lanes.as_ptr().cast());
            fn load(lanes: &Lanes) -> [Y; 2] = transmute(*lanes);
            fn store(v: [Y; 2]) -> Lanes = transmute(v);
            fn add(a: [Y; 2], b: [Y; 2]) -> [Y; 2] =
                [_mm256_add_epi32(a[0], b[0]), _mm256_add_epi32(a[1], b[1])];
            fn sub(a: [Y; 2], b: [Y; 2]) -> [Y; 2] =
                [_mm256_sub_epi32(a[0], b[0]), _mm256_sub_epi32(a[1], b[1])];
            fn min(a: [Y; 2], b: [Y; 2]) -> [Y; 2] =
                [_mm256_min_epu32(a[0], b[0]), _mm256_min_epu32(a[1], b[1])];
            fn mul_low(a: [Y; 2], b: [Y; 2]) -> [Y; 2] =
                [_mm256_mullo_epi32(a[0], b[0]), _mm256_mullo_epi32(a[1], b[1])];
            fn swap_bytes(a: [Y; 2]) -> [Y; 2] = {
                let order = transmute([REVERSED; 2]);
                [_mm256_shuffle_epi8(a[0], order), _mm256_shuffle_epi8(a[1], order)]
            };
            fn load_words(words: [u64; 8]) -> Y = transmute::<_, [Y; 2]>(words)[0];
            fn store_words(w: Y) -> [u64; 8] = transmute([w; 2]);
            fn xor(a: Y, b: Y) -> Y = _mm256_xor_si256(a, b);
            fn and(a: Y, b: Y) -> Y = _mm256_and_si256(a, b);
            fn chi(a: Y, b: Y, c: Y) -> Y = _mm256_xor_si256(a, _mm256_andnot_si256(b, c));
            fn shl(a: Y, bits: u32) -> Y = _mm256_sllv_epi64(a, _mm256_set1_epi64x(bits.into()));
            fn shr(a: Y, bits: u32) -> Y = _mm256_srlv_epi64(a, _mm256_set1_epi64x(bits.into()));
            fn add_words(a: Y, b: Y) -> Y = _mm256_add_epi64(a, b);
            fn mul_words(a: Y, b: Y) -> Y = _mm256_mul_epu32(a, b);
            fn reduce_halves(a: Y, bound: Y) -> Y = _mm256_min_epu32(a, _mm256_sub_epi32(a, bound));
            fn widen(lanes: &[u32]) -> Y =
                _mm256_cvtepu32_epi64(transmute(lanes.as_chunks::<4>().0[0]));
        }
    }

    #[derive(Clone, Copy)]
    struct Avx512;

    type Z = __m512i;

    // Lane numbers for two-source permutations, in which the second source starts at 16.
    const HIGH_HALVES: Lanes = [1, 17, 3, 19, 5, 21, 7, 23, 9, 25, 11, 27, 13, 29, 15, 31];
    const ZIP_LOW: Lanes = [0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23];
    const ZIP_HIGH: Lanes = [8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31];

    impl Simd for Avx512 {
        type V = Z;
        type W = Z;
        const WORDS: usize = 8;

        intrinsics! {
            fn prefetch(lanes: &Lanes) -> () = _mm_prefetch::<_MM_HINT_T1>(lanes.as_ptr().cast());
            fn load(lanes: &Lanes) -> Z = transmute(*lanes);
            fn store(v: Z) -> Lanes = transmute(v);
            fn add(a: Z, b: Z) -> Z = _mm512_add_epi32(a, b);
            fn sub(a: Z, b: Z) -> Z = _mm512_sub_epi32(a, b);
            fn min(a: Z, b: Z) -> Z = _mm512_min_epu32(a, b);
            fn mul_low(a: Z, b: Z) -> Z = _mm512_mullo_epi32(a, b);
            fn mul_high(a: Z, b: Z) -> Z = {
                let odd = _mm512_mul_epu32(_mm512_srli_epi64::<32>(a), _mm512_srli_epi64::<32>(b));
                _mm512_permutex2var_epi32(_mm512_mul_epu32(a, b), transmute(HIGH_HALVES), odd)
            };
            fn swap_bytes(a: Z) -> Z = _mm512_shuffle_epi8(a, transmute([REVERSED; 4]));
            fn zip(a: Z, b: Z) -> [Z; 2] = [
                _mm512_permutex2var_epi32(a, transmute(ZIP_LOW), b),
                _mm512_permutex2var_epi32(a, transmute(ZIP_HIGH), b),
            ];
            fn load_words(words: [u64; 8]) -> Z = transmute(words);
            fn store_words(w: Z) -> [u64; 8] = transmute(w);
            fn xor(a: Z, b: Z) -> Z = _mm512_xor_si512(a, b);
            fn xor3(a: Z, b: Z, c: Z) -> Z = _mm512_ternarylogic_epi64::<0x96>(a, b, c);
            fn and(a: Z, b: Z) -> Z = _mm512_and_si512(a, b);
            fn chi(a: Z, b: Z, c: Z) -> Z = _mm512_ternarylogic_epi64::<0xd2>(a, b, c);
            fn shl(a: Z, bits: u32) -> Z = _mm512_sllv_epi64(a, _mm512_set1_epi64(bits.into()));
            fn shr(a: Z, bits: u32) -> Z = _mm512_srlv_epi64(a, _mm512_set1_epi64(bits.into()));
            fn rotate(a: Z, bits: u32) -> Z = _mm512_rolv_epi64(a, _mm512_set1_epi64(bits.into()));
            fn add_words(a: Z, b: Z) -> Z = _mm512_add_epi64(a, b);
            fn mul_words(a: Z, b: Z) -> Z = _mm512_mul_epu32(a, b);
            fn reduce_halves(a: Z, bound: Z) -> Z = _mm512_min_epu32(a, _mm512_sub_epi32(a, bound));
            fn widen(lanes: &[u32]) -> Z =
                _mm512_cvtepu32_epi64(transmute(lanes.as_chunks::<8>().0[0]));
        }
    }
}
