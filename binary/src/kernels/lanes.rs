//! The carry-less instructions, chosen at run time. This module has the crate's only unsafe code.
//!
//! A token such as `Avx512` exists only inside [`Carryless::run`], for a level that only
//! [`Carryless::available`] makes, after asking the processor. A register is read from and
//! written to a slice whose length has just been checked.
#![allow(unsafe_code)]

use crate::element::Element;

/// A register of elements. Every method must be inlined into [`Carryless::run`] to become an
/// instruction, so kernels are `#[inline(always)]` and keep registers out of closures.
pub trait Lanes: Copy {
    type V: Copy;
    /// The elements in a register: 1, 2 or 4.
    const WIDTH: usize;

    /// Reads the first `WIDTH` elements.
    fn load(self, elements: &[Element]) -> Self::V;
    /// Writes the first `WIDTH` elements.
    fn store(self, v: Self::V, elements: &mut [Element]);
    fn add(self, a: Self::V, b: Self::V) -> Self::V;
    /// The unreduced products, in three parts. Sums of them can be reduced at once.
    fn wide(self, a: Self::V, b: Self::V) -> [Self::V; 3];
    fn reduce(self, wide: [Self::V; 3]) -> Self::V;

    #[inline(always)]
    fn splat(self, element: Element) -> Self::V {
        self.load(&[element; 4])
    }

    #[inline(always)]
    fn mul(self, a: Self::V, b: Self::V) -> Self::V {
        self.reduce(self.wide(a, b))
    }

    #[inline(always)]
    fn mul_add(self, sum: [Self::V; 3], a: Self::V, b: Self::V) -> [Self::V; 3] {
        let wide = self.wide(a, b);
        [self.add(sum[0], wide[0]), self.add(sum[1], wide[1]), self.add(sum[2], wide[2])]
    }

    /// The sum of all lanes.
    #[inline(always)]
    fn total(self, wide: [Self::V; 3]) -> Element {
        let mut lanes = [Element::new(0); 4];
        self.store(self.reduce(wide), &mut lanes);
        lanes[0] + lanes[1] + lanes[2] + lanes[3]
    }
}

/// Work that is compiled once for each instruction set.
pub trait Kernel {
    type Output;
    fn run<L: Lanes>(self, l: L) -> Self::Output;
}

/// Plonky3's product, which needs no special instruction.
#[derive(Clone, Copy)]
struct Portable;

impl Lanes for Portable {
    type V = Element;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn load(self, elements: &[Element]) -> Element {
        elements[0]
    }

    #[inline(always)]
    fn store(self, v: Element, elements: &mut [Element]) {
        elements[0] = v;
    }

    #[inline(always)]
    fn add(self, a: Element, b: Element) -> Element {
        a + b
    }

    #[inline(always)]
    fn wide(self, a: Element, b: Element) -> [Element; 3] {
        [a * b, Element::new(0), Element::new(0)]
    }

    #[inline(always)]
    fn reduce(self, wide: [Element; 3]) -> Element {
        wide[0]
    }
}

/// Defines a token, and the function that runs a kernel with it. In `$clmul`, bits 0 and 4 choose the
/// operands' halves, and `$shift` moves each element up by so many bytes.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! lanes {
    ($name:ident, $run:ident, $features:literal, $v:ty, $width:literal, $xor:ident, $clmul:ident, $shift:ident) => {
        #[derive(Clone, Copy)]
        struct $name;

        #[target_feature(enable = $features)]
        pub fn $run<K: Kernel>(kernel: K) -> K::Output {
            kernel.run($name)
        }

        impl Lanes for $name {
            type V = $v;
            const WIDTH: usize = $width;

            #[inline(always)]
            fn load(self, elements: &[Element]) -> $v {
                let lanes = &elements[..$width];
                // SAFETY: the slice has the size of a register, and any bits are valid in both.
                unsafe { lanes.as_ptr().cast::<$v>().read_unaligned() }
            }

            #[inline(always)]
            fn store(self, v: $v, elements: &mut [Element]) {
                let lanes = &mut elements[..$width];
                // SAFETY: as in `load`.
                unsafe { lanes.as_mut_ptr().cast::<$v>().write_unaligned(v) };
            }

            #[inline(always)]
            fn add(self, a: $v, b: $v) -> $v {
                // SAFETY: the token shows that the processor has the instruction.
                unsafe { $xor(a, b) }
            }

            /// The parts stand at x^0, x^64 and x^128.
            #[inline(always)]
            fn wide(self, a: $v, b: $v) -> [$v; 3] {
                // SAFETY: as in `add`.
                unsafe {
                    let middle = $xor($clmul::<0x01>(a, b), $clmul::<0x10>(a, b));
                    [$clmul::<0x00>(a, b), middle, $clmul::<0x11>(a, b)]
                }
            }

            /// Twice, a part times x^64 is added to the one below: its low half moves up, and
            /// its high half is multiplied by x^128.
            #[inline(always)]
            fn reduce(self, [low, middle, high]: [$v; 3]) -> $v {
                let modulus = self.splat(Element::new(MODULUS));
                // SAFETY: as in `add`.
                unsafe {
                    let carried = $xor($shift::<8>(high), $clmul::<0x01>(high, modulus));
                    let middle = $xor(middle, carried);
                    $xor(low, $xor($shift::<8>(middle), $clmul::<0x01>(middle, modulus)))
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Kernel, Lanes};
    use crate::element::{Element, MODULUS};

    #[rustfmt::skip]
    lanes!(Pclmul, with_pclmul, "pclmulqdq", __m128i, 1, _mm_xor_si128, _mm_clmulepi64_si128, _mm_slli_si128);
    #[rustfmt::skip]
    lanes!(Avx2, with_avx2, "avx2,vpclmulqdq", __m256i, 2, _mm256_xor_si256, _mm256_clmulepi64_epi128, _mm256_bslli_epi128);
    #[rustfmt::skip]
    lanes!(Avx512, with_avx512, "avx512f,avx512bw,vpclmulqdq", __m512i, 4, _mm512_xor_si512, _mm512_clmulepi64_epi128, _mm512_bslli_epi128);
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::*;

    use super::{Kernel, Lanes};
    use crate::element::{Element, MODULUS};

    #[inline]
    #[target_feature(enable = "neon,aes")]
    fn clmul<const HALVES: usize>(a: uint64x2_t, b: uint64x2_t) -> uint64x2_t {
        let a = if HALVES & 0x01 == 0 { vgetq_lane_u64::<0>(a) } else { vgetq_lane_u64::<1>(a) };
        let b = if HALVES & 0x10 == 0 { vgetq_lane_u64::<0>(b) } else { vgetq_lane_u64::<1>(b) };
        vreinterpretq_u64_p128(vmull_p64(a, b))
    }

    #[inline]
    #[target_feature(enable = "neon")]
    fn shift<const BYTES: usize>(a: uint64x2_t) -> uint64x2_t {
        const { assert!(BYTES == 8) };
        vextq_u64::<1>(vdupq_n_u64(0), a)
    }

    lanes!(Pmull, with_pmull, "neon,aes", uint64x2_t, 1, veorq_u64, clmul, shift);
}

/// A way to multiply in GF(2^128) that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Carryless(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "aarch64")]
    Pmull,
    #[cfg(target_arch = "x86_64")]
    Pclmul,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Carryless {
    pub(super) const PORTABLE: Self = Self(Level::Portable);

    /// Those that this processor has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        use std::arch::is_x86_feature_detected as has;
        [
            (Level::Portable, true),
            #[cfg(target_arch = "aarch64")]
            (Level::Pmull, std::arch::is_aarch64_feature_detected!("aes")),
            #[cfg(target_arch = "x86_64")]
            (Level::Pclmul, has!("pclmulqdq")),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, has!("vpclmulqdq") && has!("avx2")),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, has!("vpclmulqdq") && has!("avx512f") && has!("avx512bw")),
        ]
        .into_iter()
        .filter_map(|(level, present)| present.then_some(Self(level)))
    }

    /// The fastest one.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::PORTABLE)
    }

    /// Its name in a benchmark's output.
    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "aarch64")]
            Level::Pmull => "pmull",
            #[cfg(target_arch = "x86_64")]
            Level::Pclmul => "pclmul",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "vpclmul-256",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "vpclmul-512",
        }
    }

    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Level::Portable => kernel.run(Portable),
            // SAFETY: `available` makes this level only where the processor has its features.
            #[cfg(target_arch = "x86_64")]
            Level::Pclmul => unsafe { x86::with_pclmul(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "aarch64")]
            Level::Pmull => unsafe { arm::with_pmull(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::with_avx2(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::with_avx512(kernel) },
        }
    }
}
