//! The extension fields that WHIR runs over, as one table.

use std::fmt;

use p3_field::{ExtensionField, PrimeField32, TwoAdicField};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The canonical coefficients of an extension element, ascending, with zeros above the degree.
pub type Element = [u32; 8];

/// Zero, in every field.
pub const ZERO: Element = [0; 8];

/// One, in every field.
pub const ONE: Element = [1, 0, 0, 0, 0, 0, 0, 0];

/// The table of fields. A row has the name, the precompiles' id, and Plonky3's two types. A crate
/// that needs those types passes a macro that reads the rows.
#[macro_export]
macro_rules! fields {
    ($reader:ident) => {
        $reader! {
            "koalabear-ext4", 0x0004, p3_koala_bear::KoalaBear, p3_field::extension::BinomialExtensionField<p3_koala_bear::KoalaBear, 4>;
            "koalabear-ext5", 0x0005, p3_koala_bear::KoalaBear, p3_field::extension::QuinticTrinomialExtensionField<p3_koala_bear::KoalaBear>;
            "koalabear-ext8", 0x0008, p3_koala_bear::KoalaBear, p3_field::extension::BinomialExtensionField<p3_koala_bear::KoalaBear, 8>;
            "babybear-ext5", 0x0105, p3_baby_bear::BabyBear, p3_field::extension::BinomialExtensionField<p3_baby_bear::BabyBear, 5>;
        }
    };
}

macro_rules! rows {
    ($($name:literal, $id:literal, $base:ty, $extension:ty;)*) => {
        static FIELDS: &[Row] = &[$(Row::of::<$base, $extension>($name, $id)),*];
    };
}

fields!(rows);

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
}

impl Row {
    const fn of<F, EF>(name: &'static str, id: u16) -> Self
    where
        F: PrimeField32 + TwoAdicField,
        EF: ExtensionField<F>,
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
        }
    }
}

/// The basis element with this index.
#[inline]
pub fn monomial(power: usize) -> Element {
    std::array::from_fn(|i| u32::from(i == power))
}

/// Plonky3's form of the element with these coefficients.
pub fn lift<F: PrimeField32, EF: ExtensionField<F>>(coefficients: &[u32]) -> EF {
    EF::from_basis_coefficients_fn(|i| F::from_u32(coefficients[i]))
}

/// The canonical coefficients of one of Plonky3's elements.
pub fn lower<F: PrimeField32, EF: ExtensionField<F>>(element: EF) -> Element {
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
    #[inline]
    pub fn prime(self) -> u32 {
        self.0.prime
    }

    /// The number of coefficients in an element.
    #[inline]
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

    /// The point of a row in a codeword. Rows are in bit-reversed order, so it is the same at any depth.
    pub fn row_point(self, row: usize) -> Element {
        let bits = (0..self.two_adicity()).filter(|bit| row >> bit & 1 == 1);
        let times =
            |point, bit| point * u64::from(self.generator(bit + 1)) % u64::from(self.prime());
        [bits.fold(1, times) as u32, 0, 0, 0, 0, 0, 0, 0]
    }
}

/// Scalar arithmetic, for small tables.
#[allow(missing_docs)]
impl Field {
    #[inline]
    pub fn add(self, a: Element, b: Element) -> Element {
        std::array::from_fn(|i| (a[i] + b[i]).min((a[i] + b[i]).wrapping_sub(self.prime())))
    }

    #[inline]
    pub fn sub(self, a: Element, b: Element) -> Element {
        self.add(a, b.map(|c| self.prime() - c))
    }

    #[inline]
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
    #[inline]
    pub fn interpolate(self, zero: Element, one: Element, r: Element) -> Element {
        self.add(zero, self.mul(r, self.sub(one, zero)))
    }

    /// eq(a, b) for one variable.
    pub fn eq_at(self, a: Element, b: Element) -> Element {
        self.interpolate(self.sub(ONE, a), a, b)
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

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::from_name(&name).ok_or_else(|| {
            let known = Self::all().map(Self::name).collect::<Vec<_>>().join(", ");
            D::Error::custom(format!("unknown field {name:?}, expected one of {known}"))
        })
    }
}

impl Serialize for Field {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
