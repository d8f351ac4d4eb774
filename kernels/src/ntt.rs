//! The far layers of the number-theoretic transform, on one column.
//!
//! With rows in bit-reversed order, block `b` of any size `m` holds the remainder of the column
//! modulo `X^m - point(b)`, where `point(i)` is the point of row `i`. A layer splits it into
//! blocks `2b` and `2b + 1` with the single twiddle `point(2b)`.

use super::modular::{Factor, Modulus, Wide};
use super::simd::{Isa, Kernel, Lanes, Simd};
use extfield_protocol::Field;

/// The layers done in one pass over memory. Three keep data and twiddles in 32 registers.
pub const MAX_PASS_LEVELS: usize = 3;

/// The points of a field's rows.
pub struct Twiddles {
    /// The field's prime.
    pub modulus: Modulus,
    /// `point(2^j)`, in Montgomery form.
    generators: Vec<u32>,
    /// The twiddles of blocks 0 to 127, in Montgomery form.
    pub(super) first: [u32; 128],
    /// The same, arranged as a heap for 16 neighbouring blocks, one in each lane.
    pub(super) by_lane: [Lanes; 16],
}

impl Twiddles {
    /// Those of this field.
    pub fn new(field: Field) -> Self {
        let modulus = Modulus::new(field.prime());
        let generator = |depth| modulus.to_montgomery(field.generator(depth));
        let generators = (1..=field.two_adicity()).map(generator).collect();
        let mut twiddles = Self { modulus, generators, first: [0; 128], by_lane: [[0; 16]; 16] };
        twiddles.first = std::array::from_fn(|block| twiddles.point(2 * block));
        for node in 1..16usize {
            let level = node.ilog2();
            let block = |lane: usize| (lane << level) + node - (1 << level);
            twiddles.by_lane[node] = std::array::from_fn(|lane| twiddles.first[block(lane)]);
        }
        twiddles
    }

    /// The point of a row, in Montgomery form. It is multiplicative over the bits of the index.
    pub fn point(&self, mut row: usize) -> u32 {
        let mut point = self.modulus.to_montgomery(1);
        while row != 0 {
            point =
                self.modulus.montgomery_mul(point, self.generators[row.trailing_zeros() as usize]);
            row &= row - 1;
        }
        point
    }

    /// The twiddles that split `block` through `levels` layers, as a heap: entry 1 splits the
    /// block, and entries `2i` and `2i + 1` split the halves that entry `i` makes.
    pub fn heap(&self, block: usize, levels: usize) -> Vec<Factor> {
        let twiddle = |node: usize| {
            let level = node.ilog2();
            let block = (block << level) + node - (1 << level);
            self.modulus.factor_from_montgomery(self.point(2 * block))
        };
        std::iter::once(Factor::default()).chain((1..1 << levels).map(twiddle)).collect()
    }
}

impl Isa {
    /// Splits `block` through `levels` layers, starting at `heap[node]`. The input is `source`,
    /// if there is one, which saves a copy. The resulting parts must be whole vectors.
    pub fn split(
        self,
        modulus: Modulus,
        source: Option<&[u32]>,
        block: &mut [u32],
        (heap, node): (&[Factor], usize),
        levels: usize,
    ) {
        assert!(block.len().is_multiple_of(16 << levels));
        let (source, block) = (source.map(|values| values.as_chunks().0), block.as_chunks_mut().0);
        match levels {
            1 => self.run(Split::<2> { modulus, source, block, heap, node }),
            2 => self.run(Split::<4> { modulus, source, block, heap, node }),
            3 => self.run(Split::<8> { modulus, source, block, heap, node }),
            _ => panic!("a pass has 1 to {MAX_PASS_LEVELS} layers"),
        }
    }
}

struct Split<'a, const PARTS: usize> {
    modulus: Modulus,
    source: Option<&'a [Lanes]>,
    block: &'a mut [Lanes],
    heap: &'a [Factor],
    node: usize,
}

impl<const PARTS: usize> Kernel for Split<'_, PARTS> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let wide = Wide::new(s, self.modulus);
        let mut twiddles = [wide.splat(Factor::default()); PARTS];
        for (i, twiddle) in twiddles.iter_mut().enumerate().skip(1) {
            let level = i.ilog2();
            *twiddle = wide.splat(self.heap[(self.node << level) + i - (1 << level)]);
        }
        let part = self.block.len() / PARTS;
        for offset in 0..part {
            let input = self.source.unwrap_or(self.block);
            let mut values = [s.splat(0); PARTS];
            for (i, value) in values.iter_mut().enumerate() {
                *value = s.load(&input[i * part + offset]);
            }
            layers(wide, &mut values, &twiddles);
            for (i, &value) in values.iter().enumerate() {
                self.block[i * part + offset] = s.store(value);
            }
        }
    }
}

/// Every layer of a transform of `N <= 16` vectors, with its twiddles as a heap.
#[inline(always)]
pub(super) fn layers<S: Simd, const N: usize>(
    wide: Wide<S>,
    values: &mut [S::V; N],
    heap: &[Factor<S::V>; N],
) {
    unroll!(level in [0, 1, 2, 3] {
        let half = N >> (level + 1);
        unroll!(pair in [0, 1, 2, 3, 4, 5, 6, 7] {
            if let Some(block) = pair.checked_div(half) && pair < N / 2 {
                let (lows, highs) = values[2 * block * half..].split_at_mut(half);
                let (at, twiddle) = (pair - block * half, &heap[(1 << level) + block]);
                wide.butterfly(&mut lows[at], &mut highs[at], twiddle);
            }
        });
    });
}
