//! NEON as [`Lanes`].
//!
//! The vector type is private, and reaches other code only through `neon` and `one_product`,
//! which check the CPU first. Every use of an intrinsic here relies on that.

use alloc::vec::Vec;
use core::arch::aarch64::*;
use core::mem::transmute;

use super::dispatch::execute;
use super::lanes::{Halves, Kernel, Lanes, MAX_LANES};
use super::product::{Shortcut, product};
use crate::call::Call;
use crate::encoding::WORD;
use crate::error::Error;
use crate::portable;

/// The kernels take the bytes of a lane to be little-endian.
#[inline]
pub fn has_neon() -> bool {
    cfg!(target_endian = "little") && std::arch::is_aarch64_feature_detected!("neon")
}

/// Runs a call on NEON, or on the portable path where the CPU lacks it.
#[inline]
pub fn neon(call: Call<'_>) -> Result<Vec<u8>, Error> {
    if has_neon() { execute::<Neon>(call) } else { portable::execute(call) }
}

/// The shortcut for one product, where the CPU has NEON.
#[inline(always)]
pub fn one_product<const K: usize, const ID: u16>() -> Option<Shortcut> {
    has_neon().then_some(product::<Neon, K, ID>)
}

/// Two registers, so that a vector holds a word.
#[derive(Clone, Copy)]
struct Neon([uint64x2_t; 2]);

/// Defines methods that are one expression of intrinsics on each register, seen as `$view`.
macro_rules! on_registers {
    ($view:ty: $(fn $name:ident($a:ident $(, $b:ident)?) = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self $(, $b: Self)?) -> Self {
            let mut out = self;
            for (i, register) in out.0.iter_mut().enumerate() {
                // SAFETY: the CPU has NEON, and all the types are 16 bytes of any value.
                unsafe {
                    let $a = transmute::<uint64x2_t, $view>(self.0[i]);
                    $(let $b = transmute::<uint64x2_t, $view>($b.0[i]);)?
                    *register = transmute::<$view, uint64x2_t>($body);
                }
            }
            out
        }
    )*};
}

impl Neon {
    on_registers! { uint32x4_t:
        fn max_halves(a, b) = vmaxq_u32(a, b);
    }

    /// Loads the first `size` bytes, and pads them with zeros.
    #[inline(always)]
    fn load_row(bytes: &[u8], size: usize) -> Self {
        let mut row = [0; WORD];
        row[..size].copy_from_slice(&bytes[..size]);
        // SAFETY: both types are 32 bytes of any value.
        Self(unsafe { transmute::<[u8; WORD], [uint64x2_t; 2]>(row) })
    }

    /// Transposes a 4 × 4 matrix of lanes.
    #[inline(always)]
    fn transpose([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
        // SAFETY: the CPU has NEON.
        unsafe {
            [
                Self([vzip1q_u64(a[0], b[0]), vzip1q_u64(c[0], d[0])]),
                Self([vzip2q_u64(a[0], b[0]), vzip2q_u64(c[0], d[0])]),
                Self([vzip1q_u64(a[1], b[1]), vzip1q_u64(c[1], d[1])]),
                Self([vzip2q_u64(a[1], b[1]), vzip2q_u64(c[1], d[1])]),
            ]
        }
    }
}

#[allow(clippy::useless_transmute)]
impl Lanes for Neon {
    const COUNT: usize = 4;

    #[inline(never)]
    fn run<K: Kernel>(call: Call<'_>) -> Result<Vec<u8>, Error> {
        K::run::<Self>(call)
    }

    on_registers! { uint64x2_t:
        fn add(a, b) = vaddq_u64(a, b);
        fn sub(a, b) = vsubq_u64(a, b);
        fn mul(a, b) = vmull_u32(vmovn_u64(a), vmovn_u64(b));
        fn and(a, b) = vandq_u64(a, b);
        fn or(a, b) = vorrq_u64(a, b);
        fn high(a) = vshrq_n_u64::<32>(a);
        fn raise(a) = vshlq_n_u64::<32>(a);
    }

    on_registers! { uint32x4_t:
        fn min_low(a, b) = vminq_u32(a, b);
    }

    on_registers! { uint8x16_t:
        fn swap_bytes(a) = vrev32q_u8(a);
    }

    #[inline(always)]
    fn note(self, values: Self, _: u64) -> Self {
        self.max_halves(values)
    }

    #[inline(always)]
    fn splat(value: u64) -> Self {
        Self::from_array([value; MAX_LANES])
    }

    #[inline(always)]
    fn from_array([a, b, c, d, ..]: [u64; MAX_LANES]) -> Self {
        // SAFETY: both types are 32 bytes of any value.
        Self(unsafe { transmute::<[u64; 4], [uint64x2_t; 2]>([a, b, c, d]) })
    }

    #[inline(always)]
    fn to_array(self) -> [u64; MAX_LANES] {
        // SAFETY: both types are 32 bytes of any value.
        let [a, b, c, d] = unsafe { transmute::<[uint64x2_t; 2], [u64; 4]>(self.0) };
        [a, b, c, d, 0, 0, 0, 0]
    }

    #[inline(always)]
    fn load_rows(bytes: &[u8], stride: usize, size: usize) -> [Self; 4] {
        let mut rows = [Self::splat(0); 4];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = Self::load_row(&bytes[i * stride..], size);
        }
        Self::transpose(rows)
    }

    #[inline(always)]
    fn store_rows(quarters: [Self; 4], bytes: &mut [u8]) {
        for (i, row) in Self::transpose(quarters).into_iter().enumerate() {
            bytes[i * WORD..][..WORD].copy_from_slice(&row.to_bytes());
        }
    }

    #[inline(always)]
    fn load_halves(bytes: &[u8]) -> Self {
        // SAFETY: the CPU has NEON.
        unsafe {
            let halves = vreinterpretq_u32_u64(Self::load_row(bytes, 16).0[0]);
            Self([vmovl_u32(vget_low_u32(halves)), vmovl_high_u32(halves)])
        }
    }
}

impl Halves for Neon {
    #[inline(always)]
    fn from_halves(halves: [u32; 8]) -> Self {
        // SAFETY: both types are 32 bytes of any value.
        Self(unsafe { transmute::<[u32; 8], [uint64x2_t; 2]>(halves) })
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        Self::load_row(bytes, WORD)
    }

    #[inline(always)]
    fn to_bytes(self) -> [u8; WORD] {
        // SAFETY: both types are 32 bytes of any value.
        unsafe { transmute::<[uint64x2_t; 2], [u8; WORD]>(self.0) }
    }

    #[inline(always)]
    fn shuffle(self, sources: [u32; 8]) -> Self {
        // The table is looked up by the byte.
        let Self([low, high]) =
            Self::from_halves(sources.map(|half| 0x0302_0100 + 0x0404_0404 * half));
        // SAFETY: the CPU has NEON.
        unsafe {
            let table =
                uint8x16x2_t(vreinterpretq_u8_u64(self.0[0]), vreinterpretq_u8_u64(self.0[1]));
            Self([
                vreinterpretq_u64_u8(vqtbl2q_u8(table, vreinterpretq_u8_u64(low))),
                vreinterpretq_u64_u8(vqtbl2q_u8(table, vreinterpretq_u8_u64(high))),
            ])
        }
    }

    #[inline(always)]
    fn exceeds(self, limits: Self) -> bool {
        // No half of the maximum is below its limit, so none borrows from its neighbour.
        let Self([low, high]) = self.max_halves(limits).sub(limits);
        // SAFETY: the CPU has NEON.
        unsafe { vmaxvq_u32(vreinterpretq_u32_u64(vorrq_u64(low, high))) != 0 }
    }

    on_registers! { uint32x4_t:
        fn trim(a, p) = vminq_u32(a, vsubq_u32(a, p));
    }
}
