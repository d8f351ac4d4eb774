//! AVX2 and AVX-512 as [`Lanes`].
//!
//! The vector types are private, and reach other code only through `avx2`, `avx512` and `one_product`,
//! which check the CPU first. Every use of an intrinsic here relies on that.

use alloc::vec::Vec;
use core::arch::x86_64::*;
use core::mem::transmute;

use super::dispatch::execute;
use super::lanes::{Halves, Kernel, Lanes, MAX_LANES};
use super::product::{Shortcut, product};
use crate::call::{Call, Output};
use crate::encoding::WORD;
use crate::error::Error;
use crate::portable;
use crate::price::Price;

#[inline]
pub fn has_avx2() -> bool {
    std::is_x86_feature_detected!("avx2")
}

#[inline]
pub fn has_avx512() -> bool {
    std::is_x86_feature_detected!("avx512f") && std::is_x86_feature_detected!("avx512bw")
}

/// Runs a call on AVX2, or on the portable path where the CPU lacks it.
#[inline]
pub fn avx2(call: Call<'_>) -> Result<Vec<u8>, Error> {
    if has_avx2() { execute::<Avx2>(call) } else { portable::execute(call) }
}

/// Runs a call on AVX-512, or as [`avx2`] does where the CPU lacks it.
#[inline]
pub fn avx512(call: Call<'_>) -> Result<Vec<u8>, Error> {
    if has_avx512() { execute::<Avx512>(call) } else { avx2(call) }
}

/// The shortcut for one product, where the CPU has AVX2. A word would not fill a wider vector.
#[inline(always)]
pub fn one_product<const K: usize, const ID: u16>() -> Option<Shortcut> {
    #[target_feature(enable = "avx2")]
    fn enabled<const K: usize, const ID: u16>(
        price: &Price,
        input: &[u8],
        gas_limit: u64,
    ) -> Result<Output, Error> {
        product::<Avx2, K, ID>(price, input, gas_limit)
    }
    // SAFETY: this is handed out only if the CPU has AVX2.
    let run: Shortcut = |price, input, gas| unsafe { enabled::<K, ID>(price, input, gas) };
    has_avx2().then_some(run)
}

#[derive(Clone, Copy)]
struct Avx2(__m256i);

#[derive(Clone, Copy)]
struct Avx512(__m512i);

/// Defines methods that are one expression of intrinsics on registers.
macro_rules! on_registers {
    ($(fn $name:ident($this:ident $(, $other:ident)?) = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($this $(, $other: Self)?) -> Self {
            // SAFETY: the CPU has the instructions; see the module's comment.
            Self(unsafe { $body })
        }
    )*};
}

/// The shuffle that reverses each group of 4 bytes, in two halves.
const SWAP: [i64; 2] = [0x0405_0607_0001_0203, 0x0c0d_0e0f_0809_0a0b];

/// Loads the first `size` bytes, a multiple of 4, and pads them with zeros.
#[inline(always)]
fn load_row(bytes: &[u8], size: usize) -> __m256i {
    let row = bytes[..size].as_ptr();
    let wanted = |half: usize| -i32::from(4 * half + 4 <= size);
    // SAFETY: the CPU has AVX2, and either load touches only the `size` bytes of `row`.
    unsafe {
        if size == WORD {
            return _mm256_loadu_si256(row.cast());
        }
        let mask = transmute::<[i32; 8], __m256i>([0, 1, 2, 3, 4, 5, 6, 7].map(wanted));
        _mm256_maskload_epi32(row.cast(), mask)
    }
}

#[inline(always)]
fn store_row(row: __m256i, bytes: &mut [u8]) {
    // SAFETY: the CPU has AVX2, and the slice has the 32 bytes that are written.
    unsafe { _mm256_storeu_si256(bytes[..WORD].as_mut_ptr().cast(), row) }
}

impl Avx2 {
    /// Transposes a 4 × 4 matrix of lanes.
    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        // SAFETY: the CPU has AVX2.
        unsafe {
            let (ab0, ab1) = (_mm256_unpacklo_epi64(a.0, b.0), _mm256_unpackhi_epi64(a.0, b.0));
            let (cd0, cd1) = (_mm256_unpacklo_epi64(c.0, d.0), _mm256_unpackhi_epi64(c.0, d.0));
            [
                Self(_mm256_permute2x128_si256::<0x20>(ab0, cd0)),
                Self(_mm256_permute2x128_si256::<0x20>(ab1, cd1)),
                Self(_mm256_permute2x128_si256::<0x31>(ab0, cd0)),
                Self(_mm256_permute2x128_si256::<0x31>(ab1, cd1)),
            ]
        }
    }
}

impl Lanes for Avx2 {
    const COUNT: usize = 4;

    #[inline]
    fn run<K: Kernel>(call: Call<'_>) -> Result<Vec<u8>, Error> {
        #[target_feature(enable = "avx2")]
        fn enabled<K: Kernel>(call: Call<'_>) -> Result<Vec<u8>, Error> {
            K::run::<Avx2>(call)
        }
        // SAFETY: the CPU has AVX2.
        unsafe { enabled::<K>(call) }
    }

    on_registers! {
        fn add(self, other) = _mm256_add_epi64(self.0, other.0);
        fn sub(self, other) = _mm256_sub_epi64(self.0, other.0);
        fn mul(self, other) = _mm256_mul_epu32(self.0, other.0);
        fn and(self, other) = _mm256_and_si256(self.0, other.0);
        fn or(self, other) = _mm256_or_si256(self.0, other.0);
        fn high(self) = _mm256_srli_epi64::<32>(self.0);
        fn raise(self) = _mm256_slli_epi64::<32>(self.0);
        fn min_low(self, other) = _mm256_min_epu32(self.0, other.0);
        fn swap_bytes(self) =
            _mm256_shuffle_epi8(self.0, _mm256_setr_epi64x(SWAP[0], SWAP[1], SWAP[0], SWAP[1]));
    }

    #[inline(always)]
    fn note(self, values: Self, _: u64) -> Self {
        // SAFETY: the CPU has AVX2.
        Self(unsafe { _mm256_max_epu32(self.0, values.0) })
    }

    #[inline(always)]
    fn splat(value: u64) -> Self {
        // SAFETY: the CPU has AVX2.
        Self(unsafe { _mm256_set1_epi64x(value as i64) })
    }

    #[inline(always)]
    fn from_array([a, b, c, d, ..]: [u64; MAX_LANES]) -> Self {
        // SAFETY: both types are 32 bytes of any value.
        Self(unsafe { transmute::<[u64; 4], __m256i>([a, b, c, d]) })
    }

    #[inline(always)]
    fn to_array(self) -> [u64; MAX_LANES] {
        // SAFETY: both types are 32 bytes of any value.
        let [a, b, c, d] = unsafe { transmute::<__m256i, [u64; 4]>(self.0) };
        [a, b, c, d, 0, 0, 0, 0]
    }

    #[inline(always)]
    fn load_rows(bytes: &[u8], stride: usize, size: usize) -> [Self; 4] {
        let mut rows = [Self::splat(0); 4];
        for (i, row) in rows.iter_mut().enumerate() {
            row.0 = load_row(&bytes[i * stride..], size);
        }
        Self::transpose(rows)
    }

    #[inline(always)]
    fn store_rows(quarters: [Self; 4], bytes: &mut [u8]) {
        for (i, row) in Self::transpose(quarters).into_iter().enumerate() {
            store_row(row.0, &mut bytes[i * WORD..]);
        }
    }

    #[inline(always)]
    fn load_halves(bytes: &[u8]) -> Self {
        // SAFETY: the CPU has AVX2, and the slice has the 16 bytes that are read.
        Self(unsafe { _mm256_cvtepu32_epi64(_mm_loadu_si128(bytes[..16].as_ptr().cast())) })
    }
}

impl Halves for Avx2 {
    #[inline(always)]
    fn from_halves(halves: [u32; 8]) -> Self {
        // SAFETY: both types are 32 bytes of any value.
        Self(unsafe { transmute::<[u32; 8], __m256i>(halves) })
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        Self(load_row(bytes, WORD))
    }

    #[inline(always)]
    fn to_bytes(self) -> [u8; WORD] {
        // SAFETY: both types are 32 bytes of any value.
        unsafe { transmute::<__m256i, [u8; WORD]>(self.0) }
    }

    #[inline(always)]
    fn shuffle(self, sources: [u32; 8]) -> Self {
        // SAFETY: the CPU has AVX2.
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, Self::from_halves(sources).0) })
    }

    #[inline(always)]
    fn exceeds(self, limits: Self) -> bool {
        // SAFETY: the CPU has AVX2.
        unsafe {
            let excess = _mm256_xor_si256(_mm256_max_epu32(self.0, limits.0), limits.0);
            _mm256_testz_si256(excess, excess) == 0
        }
    }

    on_registers! {
        fn trim(self, p) = _mm256_min_epu32(self.0, _mm256_sub_epi32(self.0, p.0));
    }
}

impl Avx512 {
    /// Transposes the 4 × 4 matrix in the lower lanes, and that in the upper lanes.
    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        // SAFETY: the CPU has AVX-512.
        unsafe {
            let (ab0, ab1) = (_mm512_unpacklo_epi64(a.0, b.0), _mm512_unpackhi_epi64(a.0, b.0));
            let (cd0, cd1) = (_mm512_unpacklo_epi64(c.0, d.0), _mm512_unpackhi_epi64(c.0, d.0));
            let first = _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13);
            let second = _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15);
            [
                Self(_mm512_permutex2var_epi64(ab0, first, cd0)),
                Self(_mm512_permutex2var_epi64(ab1, first, cd1)),
                Self(_mm512_permutex2var_epi64(ab0, second, cd0)),
                Self(_mm512_permutex2var_epi64(ab1, second, cd1)),
            ]
        }
    }
}

impl Lanes for Avx512 {
    const COUNT: usize = 8;

    #[inline]
    fn run<K: Kernel>(call: Call<'_>) -> Result<Vec<u8>, Error> {
        #[target_feature(enable = "avx512f,avx512bw")]
        fn enabled<K: Kernel>(call: Call<'_>) -> Result<Vec<u8>, Error> {
            K::run::<Avx512>(call)
        }
        // SAFETY: the CPU has AVX-512 F and BW.
        unsafe { enabled::<K>(call) }
    }

    on_registers! {
        fn add(self, other) = _mm512_add_epi64(self.0, other.0);
        fn sub(self, other) = _mm512_sub_epi64(self.0, other.0);
        fn mul(self, other) = _mm512_mul_epu32(self.0, other.0);
        fn and(self, other) = _mm512_and_si512(self.0, other.0);
        fn or(self, other) = _mm512_or_si512(self.0, other.0);
        fn high(self) = _mm512_srli_epi64::<32>(self.0);
        fn raise(self) = _mm512_slli_epi64::<32>(self.0);
        fn min_low(self, other) = _mm512_min_epu32(self.0, other.0);
        fn swap_bytes(self) =
            _mm512_shuffle_epi8(self.0, _mm512_setr4_epi64(SWAP[0], SWAP[1], SWAP[0], SWAP[1]));
    }

    #[inline(always)]
    fn note(self, values: Self, _: u64) -> Self {
        // SAFETY: the CPU has AVX-512.
        Self(unsafe { _mm512_max_epu32(self.0, values.0) })
    }

    #[inline(always)]
    fn splat(value: u64) -> Self {
        // SAFETY: the CPU has AVX-512.
        Self(unsafe { _mm512_set1_epi64(value as i64) })
    }

    #[inline(always)]
    fn from_array(values: [u64; MAX_LANES]) -> Self {
        // SAFETY: both types are 64 bytes of any value.
        Self(unsafe { transmute::<[u64; 8], __m512i>(values) })
    }

    #[inline(always)]
    fn to_array(self) -> [u64; MAX_LANES] {
        // SAFETY: both types are 64 bytes of any value.
        unsafe { transmute::<__m512i, [u64; 8]>(self.0) }
    }

    #[inline(always)]
    fn load_rows(bytes: &[u8], stride: usize, size: usize) -> [Self; 4] {
        let mut rows = [Self::splat(0); 4];
        for (i, pair) in rows.iter_mut().enumerate() {
            let lower = load_row(&bytes[i * stride..], size);
            let upper = load_row(&bytes[(i + 4) * stride..], size);
            // SAFETY: the CPU has AVX-512.
            pair.0 = unsafe { _mm512_inserti64x4::<1>(_mm512_castsi256_si512(lower), upper) };
        }
        Self::transpose(rows)
    }

    #[inline(always)]
    fn store_rows(quarters: [Self; 4], bytes: &mut [u8]) {
        for (i, Self(pair)) in Self::transpose(quarters).into_iter().enumerate() {
            // SAFETY: the CPU has AVX-512.
            let rows =
                unsafe { [_mm512_castsi512_si256(pair), _mm512_extracti64x4_epi64::<1>(pair)] };
            store_row(rows[0], &mut bytes[i * WORD..]);
            store_row(rows[1], &mut bytes[(i + 4) * WORD..]);
        }
    }

    #[inline(always)]
    fn load_halves(bytes: &[u8]) -> Self {
        // SAFETY: the CPU has AVX-512.
        Self(unsafe { _mm512_cvtepu32_epi64(load_row(bytes, WORD)) })
    }
}
