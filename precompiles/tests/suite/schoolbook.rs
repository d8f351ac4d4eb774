//! The operations by their definitions, with no library and no trick.

use extfield_precompiles::{Field, Operation, Shape};

pub type Element = Vec<u64>;

pub struct Schoolbook(pub Field);

impl Schoolbook {
    fn p(&self) -> u64 {
        self.0.prime().into()
    }

    pub fn constant(&self, value: u64) -> Element {
        let mut element = vec![0; self.0.degree()];
        element[0] = value;
        element
    }

    fn add(&self, a: &[u64], b: &[u64]) -> Element {
        a.iter().zip(b).map(|(a, b)| (a + b) % self.p()).collect()
    }

    fn sub(&self, a: &[u64], b: &[u64]) -> Element {
        a.iter().zip(b).map(|(a, b)| (a + self.p() - b) % self.p()).collect()
    }

    pub fn mul(&self, a: &[u64], b: &[u64]) -> Element {
        let (p, k) = (self.p(), self.0.degree());
        // X^k, as coefficients in ascending degree.
        let top: &[u64] = match self.0.id() {
            0x0001 | 0x0101 | 0x0201 => &[],
            0x0004 | 0x0008 => &[3],
            0x0005 => &[1, 0, p - 1],
            0x0104 | 0x0108 => &[11],
            0x0105 => &[2],
            0x0202 => &[p - 1],
            0x0204 => {
                let c = Self(Field::Cm31);
                let high = c.mul(&c.mul(&a[2..], &b[2..]), &[2, 1]);
                let cross = c.add(&c.mul(&a[..2], &b[2..]), &c.mul(&a[2..], &b[..2]));
                return [c.add(&c.mul(&a[..2], &b[..2]), &high), cross].concat();
            }
            id => panic!("no modulus for field {id:#06x}"),
        };
        let mut product = vec![0; 2 * k - 1];
        for (i, j) in (0..k).flat_map(|i| (0..k).map(move |j| (i, j))) {
            product[i + j] = (product[i + j] + a[i] * b[j]) % p;
        }
        while product.len() > k {
            let lead = product.pop().unwrap();
            let at = product.len() - k;
            for (j, w) in top.iter().enumerate() {
                product[at + j] = (product[at + j] + lead * w) % p;
            }
        }
        product
    }

    fn sum(&self, terms: impl Iterator<Item = Element>) -> Element {
        terms.fold(self.constant(0), |sum, term| self.add(&sum, &term))
    }

    fn product(&self, factors: impl Iterator<Item = Element>) -> Element {
        factors.fold(self.constant(1), |product, factor| self.mul(&product, &factor))
    }

    /// The results of any operation but inversion, from operands that are embedded in the field.
    pub fn results(&self, shape: &Shape, operands: &[Element]) -> Vec<Element> {
        use Operation::*;
        let (n, flags, one) = (shape.n(), shape.flags(), self.constant(1));
        let pairs = || operands.chunks(2);
        match shape.operation() {
            Mul | MulBatch | MulEach | MulBase | MulBaseBatch => {
                pairs().map(|x| self.mul(&x[0], &x[1])).collect()
            }
            Square | SquareBatch => operands.iter().map(|a| self.mul(a, a)).collect(),
            Add => vec![self.add(&operands[0], &operands[1])],
            Sub => vec![self.sub(&operands[0], &operands[1])],
            Mac => {
                let (addend, pairs) = operands.split_at(flags as usize);
                let products = pairs.chunks(2).map(|x| self.mul(&x[0], &x[1]));
                vec![self.sum(products.chain(addend.iter().cloned()))]
            }
            LinProd if flags == 0 => {
                let factor = |x: &[Element]| self.add(&x[0], &self.mul(&x[1], &x[2]));
                vec![self.product(operands.chunks(3).map(factor))]
            }
            LinProd => vec![self.product(pairs().map(|x| self.add(&one, &self.mul(&x[0], &x[1]))))],
            MatVec => {
                let (words, rows) = operands.split_at(n);
                let eq = |column: usize| {
                    self.product(words.iter().enumerate().map(|(j, z)| {
                        if column >> (n - 1 - j) & 1 == 1 { z.clone() } else { self.sub(&one, z) }
                    }))
                };
                let vector: Vec<_> =
                    if flags & 2 == 0 { words.to_vec() } else { (0..1 << n).map(eq).collect() };
                let dot = |row: &[Element]| {
                    self.sum(row.iter().zip(&vector).map(|(a, b)| self.mul(a, b)))
                };
                rows.chunks(vector.len()).map(dot).collect()
            }
            PolyEval => {
                let (coefficients, points) = operands.split_at(n);
                let at = |x: &Element| {
                    let powers =
                        std::iter::successors(Some(one.clone()), |power| Some(self.mul(power, x)));
                    self.sum(coefficients.iter().zip(powers).map(|(c, power)| self.mul(c, &power)))
                };
                points.iter().map(at).collect()
            }
            TensorProd => {
                let (pairs, points) = operands.split_at(2 * n);
                let at = |x: &Element| {
                    let squares = std::iter::successors(Some(x.clone()), |x| Some(self.mul(x, x)));
                    let factors = pairs.chunks(2).zip(squares);
                    self.product(factors.map(|(ab, x)| self.add(&ab[0], &self.mul(&ab[1], &x))))
                };
                points.iter().map(at).collect()
            }
            operation => panic!("no definition of {operation}"),
        }
    }
}
