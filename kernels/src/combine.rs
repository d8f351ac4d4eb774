//! Linear combinations of slices, to which evaluating, folding and opening all reduce.

use super::modular::{Factor, Modulus, Wide};
use super::simd::{Isa, Kernel, Simd};

/// Four vectors at a time hide the latency of the running sums.
const STEP: usize = 64;

impl Isa {
    /// Adds `factors[i] * terms[i * stride + j]` to `sum[j]`, for every `i` and `j`.
    pub fn combine(
        self,
        modulus: Modulus,
        sum: &mut [u32],
        terms: &[u32],
        stride: usize,
        factors: &[Factor],
    ) {
        self.run(Combine { modulus, sum, terms, stride, factors });
    }
}

struct Combine<'a> {
    modulus: Modulus,
    sum: &'a mut [u32],
    terms: &'a [u32],
    stride: usize,
    factors: &'a [Factor],
}

impl Kernel for Combine<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self { modulus, sum, terms, stride, factors } = self;
        let wide = Wide::new(s, modulus);
        let (steps, rest) = sum.as_chunks_mut::<STEP>();
        for (step, sum) in steps.iter_mut().enumerate() {
            let sum = sum.as_chunks_mut().0;
            let mut totals = [s.load(&sum[0]), s.load(&sum[1]), s.load(&sum[2]), s.load(&sum[3])];
            for (i, &factor) in factors.iter().enumerate() {
                let factor = wide.splat(factor);
                let term = terms[i * stride + step * STEP..][..STEP].as_chunks().0;
                unroll!(k in [0, 1, 2, 3] {
                    totals[k] = wide.add(totals[k], wide.mul(s.load(&term[k]), factor));
                });
            }
            unroll!(k in [0, 1, 2, 3] { sum[k] = s.store(totals[k]) });
        }
        for (j, sum) in (steps.len() * STEP..).zip(rest) {
            for (i, &factor) in factors.iter().enumerate() {
                *sum = modulus.reduce_once(*sum + modulus.mul(terms[i * stride + j], factor));
            }
        }
    }
}
