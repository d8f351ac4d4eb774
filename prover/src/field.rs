//! The extension fields that WHIR runs over, as one table.

use std::fmt;
use std::marker::PhantomData;

use p3_baby_bear::BabyBear;
use p3_field::extension::{BinomialExtensionField as Binomial, QuinticTrinomialExtensionField};
use p3_field::{ExtensionField, PrimeField32, TwoAdicField};
use p3_koala_bear::KoalaBear;

use crate::whir::plonky3::{Plonky3, Whir};

/// The canonical coefficients of an extension element, ascending, with zeros above the degree.
pub type Element = [u32; 8];

/// Zero, in every field.
pub const ZERO: Element = [0; 8];

/// One, in every field.
pub const ONE: Element = [1, 0, 0, 0, 0, 0, 0, 0];

static FIELDS: [Row; 4] = [
    Row::of::<KoalaBear, Binomial<KoalaBear, 4>>("koalabear-ext4", 0x0004),
    Row::of::<KoalaBear, QuinticTrinomialExtensionField<KoalaBear>>("koalabear-ext5", 0x0005),
    Row::of::<KoalaBear, Binomial<KoalaBear, 8>>("koalabear-ext8", 0x0008),
    Row::of::<BabyBear, Binomial<BabyBear, 5>>("babybear-ext5", 0x0105),
];

/// Holding Plonky3's types behind pointers keeps all other code free of generics.
struct Row {
    name: &'static str,
    id: u16,
    prime: u32,
    degree: usize,
    two_adicity: usize,
    generator: fn(usize) -> u32,
    mul: fn(&Element, &Element) -> Element,
    inverse: fn(&Element) -> Element,
    whir: &'static dyn Whir,
}

impl Row {
    const fn of<F, EF>(name: &'static str, id: u16) -> Self
    where
        F: PrimeField32 + TwoAdicField,
        EF: ExtensionField<F>,
        Plonky3<F, EF>: Whir,
    {
        Self {
            name,
            id,
            prime: F::ORDER_U32,
            degree: EF::DIMENSION,
            two_adicity: F::TWO_ADICITY,
            generator: |bits| F::two_adic_generator(bits).as_canonical_u32(),
            mul: |a, b| lower::<F, EF>(lift::<F, EF>(a) * lift::<F, EF>(b)),
            inverse: |a| lower::<F, EF>(lift::<F, EF>(a).inverse()),
            whir: &Plonky3::<F, EF>(PhantomData),
        }
    }
}

/// The basis element with this index.
pub(crate) fn monomial(power: usize) -> Element {
    std::array::from_fn(|i| u32::from(i == power))
}

/// Plonky3's form of the element with these coefficients.
pub(crate) fn lift<F: PrimeField32, EF: ExtensionField<F>>(coefficients: &[u32]) -> EF {
    EF::from_basis_coefficients_fn(|i| F::from_u32(coefficients[i]))
}

/// The canonical coefficients of one of Plonky3's elements.
pub(crate) fn lower<F: PrimeField32, EF: ExtensionField<F>>(element: EF) -> Element {
    let coefficients = element.as_basis_coefficients_slice();
    std::array::from_fn(|i| coefficients.get(i).map_or(0, F::as_canonical_u32))
}

/// An extension of a 31-bit prime field.
#[derive(Clone, Copy)]
pub struct Field(&'static Row);

impl Field {
    /// Every field that WHIR runs over.
    pub fn all() -> impl Iterator<Item = Self> {
        FIELDS.iter().map(Self)
    }

    /// The field with a name such as `koalabear-ext5`, in either letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|field| field.name().eq_ignore_ascii_case(name))
    }

    /// The name in workload files.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The id that the precompiles know the field by.
    pub fn id(self) -> u16 {
        self.0.id
    }

    /// The order of the base field.
    pub fn prime(self) -> u32 {
        self.0.prime
    }

    /// The number of coefficients in an element.
    pub fn degree(self) -> usize {
        self.0.degree
    }

    /// The depth of the largest tree whose rows have distinct points.
    pub fn two_adicity(self) -> usize {
        self.0.two_adicity
    }

    /// The generator of the base field's subgroup of order `2^depth`.
    ///
    /// # Panics
    /// If `depth` is above [`Self::two_adicity`].
    pub fn generator(self, depth: usize) -> u32 {
        (self.0.generator)(depth)
    }

    pub(crate) fn whir(self) -> &'static dyn Whir {
        self.0.whir
    }
}

/// Scalar arithmetic for the small tables of a back end.
#[doc(hidden)]
impl Field {
    pub fn add(self, a: Element, b: Element) -> Element {
        std::array::from_fn(|i| (a[i] + b[i]).min((a[i] + b[i]).wrapping_sub(self.prime())))
    }

    pub fn sub(self, a: Element, b: Element) -> Element {
        self.add(a, b.map(|c| self.prime() - c))
    }

    pub fn mul(self, a: Element, b: Element) -> Element {
        (self.0.mul)(&a, &b)
    }

    /// Panics on zero.
    pub fn inverse(self, a: Element) -> Element {
        (self.0.inverse)(&a)
    }

    /// 1, x, x^2 and so on.
    pub fn powers(self, x: Element) -> impl Iterator<Item = Element> {
        std::iter::successors(Some(ONE), move |&power| Some(self.mul(power, x)))
    }

    /// The line through `zero` and `one`, at `r`.
    pub fn interpolate(self, zero: Element, one: Element, r: Element) -> Element {
        self.add(zero, self.mul(r, self.sub(one, zero)))
    }

    pub fn dot(self, a: &[Element], b: &[Element]) -> Element {
        a.iter().zip(b).fold([0; 8], |sum, (&a, &b)| self.add(sum, self.mul(a, b)))
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Field {}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
