//! Kernels on runs of elements.

use super::lanes::{Carryless, Kernel, Lanes};
use crate::domain::domain_point;
use crate::element::Element;

/// Defines a method of [`Carryless`] from a body that is generic in the lanes `l`.
macro_rules! kernel {
    ($(#[$doc:meta])* fn $name:ident<$a:lifetime>($l:ident, $($arg:ident: $type:ty),*) -> $out:ty $body:block) => {
        impl Carryless {
            $(#[$doc])*
            pub(crate) fn $name<$a>(self, $($arg: $type),*) -> $out {
                struct Call<$a> { $($arg: $type),* }
                impl Kernel for Call<'_> {
                    type Output = $out;

                    #[inline(always)]
                    fn run<L: Lanes>(self, $l: L) -> $out {
                        let Call { $($arg),* } = self;
                        $body
                    }
                }
                self.fitting([$($arg.run_len()),*]).run(Call { $($arg),* })
            }
        }
    };
}

/// The length of an argument that is cut into registers. Any other counts as zero.
trait Run {
    fn run_len(&self) -> usize {
        0
    }
}

impl Run for Element {}

impl Run for [Element] {
    fn run_len(&self) -> usize {
        self.len()
    }
}

impl Run for [&[Element]; 2] {
    fn run_len(&self) -> usize {
        self[0].len()
    }
}

impl Carryless {
    /// These instructions, or the portable ones for runs that are no whole number of registers.
    fn fitting<const N: usize>(self, lens: [usize; N]) -> Self {
        if lens.iter().all(|len| len % 4 == 0) { self } else { Self::PORTABLE }
    }
}

kernel! {
    /// Adds `scale` times `run` to `out`.
    fn add_scaled<'a>(l, out: &'a mut [Element], run: &'a [Element], scale: Element) -> () {
        let scale = l.splat(scale);
        for (out, x) in out.chunks_exact_mut(L::WIDTH).zip(run.chunks_exact(L::WIDTH)) {
            l.store(l.add(l.load(out), l.mul(l.load(x), scale)), out);
        }
    }
}

kernel! {
    /// Sets `low` to the line through `low` and `high`, at `r`.
    fn bind<'a>(l, low: &'a mut [Element], high: &'a [Element], r: Element) -> () {
        let r = l.splat(r);
        for (out, high) in low.chunks_exact_mut(L::WIDTH).zip(high.chunks_exact(L::WIDTH)) {
            let low = l.load(out);
            l.store(l.add(low, l.mul(l.add(low, l.load(high)), r)), out);
        }
    }
}

kernel! {
    /// The sum of the products.
    fn dot<'a>(l, a: &'a [Element], b: &'a [Element]) -> Element {
        let mut sum = [l.splat(Element::new(0)); 3];
        for (a, b) in a.chunks_exact(L::WIDTH).zip(b.chunks_exact(L::WIDTH)) {
            sum = l.mul_add(sum, l.load(a), l.load(b));
        }
        l.total(sum)
    }
}

kernel! {
    /// The constant and the leading coefficient of the sum of products of lines, given at 0 and 1.
    fn round<'a>(l, a: [&'a [Element]; 2], b: [&'a [Element]; 2]) -> [Element; 2] {
        let [mut constant, mut leading] = [[l.splat(Element::new(0)); 3]; 2];
        for at in (0..a[0].len()).step_by(L::WIDTH) {
            let (a0, b0) = (l.load(&a[0][at..]), l.load(&b[0][at..]));
            let (a1, b1) = (l.load(&a[1][at..]), l.load(&b[1][at..]));
            constant = l.mul_add(constant, a0, b0);
            leading = l.mul_add(leading, l.add(a0, a1), l.add(b0, b1));
        }
        [l.total(constant), l.total(leading)]
    }
}

impl Carryless {
    /// Turns rows of coefficients into the codeword's rows from `first` on, which their number divides.
    pub(crate) fn transform(self, rows: &mut [Element], width: usize, first: usize) {
        self.fitting([width]).run(Transform { rows, width, first });
    }
}

struct Transform<'a> {
    rows: &'a mut [Element],
    width: usize,
    first: usize,
}

impl Kernel for Transform<'_> {
    type Output = ();

    /// The additive transform of Lin, Chung and Han, depth first so that small blocks stay in cache.
    /// In a block of 2^(j + 1) rows variable j is some t in the first half, and t + 1 in the second.
    #[inline(always)]
    fn run<L: Lanes>(self, l: L) {
        let Self { rows, width, first } = self;
        let height = rows.len() / width;
        for row in (0..height).step_by(2) {
            for j in (0..(row | height).trailing_zeros()).rev() {
                let t = l.splat(domain_point((first + row) >> j));
                let (low, high) = rows[row * width..].split_at_mut(width << j);
                for (a, b) in low.chunks_exact_mut(L::WIDTH).zip(high.chunks_exact_mut(L::WIDTH)) {
                    let slope = l.load(b);
                    let value = l.add(l.load(a), l.mul(slope, t));
                    l.store(value, a);
                    l.store(l.add(value, slope), b);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use p3_field::PrimeCharacteristicRing;

    use super::*;
    use crate::domain::coordinates;

    fn dense(len: usize) -> Vec<Element> {
        Element::new(u128::MAX - 0x1234_5678).powers().skip(1).take(len).collect()
    }

    #[test]
    fn every_instruction_set_agrees_with_plonky3s_product() {
        for (isa, len) in Carryless::available().flat_map(|isa| [1, 6, 16].map(|len| (isa, len))) {
            let all = dense(4 * len + 1);
            let ([a, b, c, d], r) = ([0, 1, 2, 3].map(|i| &all[i * len..][..len]), all[4 * len]);
            let each = |term: &dyn Fn(usize) -> Element| Vec::from_iter((0..len).map(term));
            let sum = |term: &dyn Fn(usize) -> Element| each(term).into_iter().sum::<Element>();
            assert_eq!(isa.dot(a, b), sum(&|i| a[i] * b[i]), "{isa:?}");
            let leading = sum(&|i| (a[i] + b[i]) * (c[i] + d[i]));
            assert_eq!(isa.round([a, b], [c, d]), [sum(&|i| a[i] * c[i]), leading], "{isa:?}");
            let (mut added, mut bound) = (a.to_vec(), a.to_vec());
            isa.add_scaled(&mut added, b, r);
            isa.bind(&mut bound, b, r);
            assert_eq!(added, each(&|i| a[i] + r * b[i]), "{isa:?}");
            assert_eq!(bound, each(&|i| a[i] + r * (a[i] + b[i])), "{isa:?}");
        }
    }

    #[test]
    fn the_transform_evaluates_each_column_at_each_rows_point() {
        let (coefficients, first) = (dense(32), 0x0abc_def8);
        let entry = |at: usize| {
            let point = Vec::from_iter(coordinates(first + at / 4, 3));
            let monomial = |m: usize| (0..3).filter(move |j| m >> j & 1 == 1).map(|j| point[2 - j]);
            (0..8).map(|m| coefficients[4 * m + at % 4] * monomial(m).product::<Element>()).sum()
        };
        for isa in Carryless::available() {
            let mut rows = coefficients.clone();
            isa.transform(&mut rows, 4, first);
            assert_eq!(rows, (0..32).map(entry).collect::<Vec<Element>>(), "{isa:?}");
        }
    }
}
