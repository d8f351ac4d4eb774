//! The hot loops. Each is written once, takes the prime as data, and is a method of [`Isa`].

/// Repeats a block with a constant for each listed index, so that arrays stay in registers.
macro_rules! unroll {
    ($index:ident in [$($value:literal),*] $body:block) => {
        $({
            let $index: usize = $value;
            $body
        })*
    };
}

mod combine;
mod keccak;
mod modular;
mod ntt;
mod script;
mod simd;
mod tile;

pub use modular::{Factor, Modulus};
pub use ntt::{MAX_PASS_LEVELS, Twiddles};
pub use script::{Script, Slot};
pub use simd::Isa;
pub use tile::{TILE_DEPTH, TILE_ROWS, Tile};

/// A zeroed buffer that starts on a cache line, so that no vector straddles two.
pub struct Aligned(Vec<u32>);

impl Aligned {
    const SLACK: usize = 16;

    pub fn new(len: usize) -> Self {
        Self(vec![0; len + Self::SLACK])
    }

    fn range(&self) -> std::ops::Range<usize> {
        let start = self.0.as_ptr().align_offset(64).min(Self::SLACK);
        start..start + self.0.len() - Self::SLACK
    }

    pub fn as_slice(&self) -> &[u32] {
        &self.0[self.range()]
    }

    pub fn as_mut_slice(&mut self) -> &mut [u32] {
        let range = self.range();
        &mut self.0[range]
    }
}
