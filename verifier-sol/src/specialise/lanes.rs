//! The lane form of an element (`Lanes.sol`), for the fields in which its bounds hold.

use alloy_primitives::U256;
use extfield_precompiles::Field;
use minijinja::{Value, context};

use super::basis::basis_product;
use super::yul;

/// A field whose elements fit one word as a polynomial at X = 2^bits.
pub struct Lanes {
    field: Field,
    bits: usize,
    slack: u32,
    bias: Vec<u128>,
    peak: u128,
}

impl Lanes {
    /// The form, if the field has one.
    pub fn new(field: Field) -> Option<Self> {
        let suits = field.degree() >= 4 && field.prime() % (1 << 24) == 1;
        (27..30).filter(|_| suits).find_map(|slack| Self::with_slack(field, slack))
    }

    /// The form in which tight lanes are below p + 2^slack, if no lane of a product can overflow
    /// and its result is tight again.
    fn with_slack(field: Field, slack: u32) -> Option<Self> {
        let (degree, prime) = (field.degree(), u128::from(field.prime()));
        let bits = 255 / degree;
        let tight = prime + (1 << slack);
        let term = tight * ((2 * tight) >> 16).max(1 << 16);

        let (mut added, mut taken) = (vec![0; degree], vec![0; degree]);
        for (i, j) in (0..degree).flat_map(|i| (0..degree).map(move |j| (i, j))) {
            for (lane, factor) in basis_product(field, i, j).into_iter().enumerate() {
                let side = if factor > 0 { &mut added } else { &mut taken };
                side[lane] += term * u128::from(factor.unsigned_abs());
            }
        }
        // The first Montgomery step takes away less than 2^16 p.
        let bias: Vec<u128> =
            taken.iter().map(|taken| taken.next_multiple_of(prime) + (prime << 16)).collect();
        let first = added.iter().zip(&bias).map(|(added, bias)| added + bias).max()?;
        let peak = first + (first >> 16) + 1;
        // The top lane must leave the word below the modulus, whose lower terms may be negative.
        let fits = peak + 1 < 1 << bits && prime + (peak >> 24) < tight;
        fits.then_some(Self { field, bits, slack, bias, peak })
    }

    /// The bit position of each coefficient.
    pub fn shifts(&self) -> impl Iterator<Item = usize> {
        (0..self.field.degree()).map(|i| i * self.bits)
    }

    /// What the templates know of the form. In `spread`, `spread_times` and `gather`, `$` stands for the operand.
    pub fn context(&self) -> Value {
        let (degree, prime) = (self.field.degree(), u128::from(self.field.prime()));
        let each = |value| yul::word(yul::repeat(value, self.shifts()));
        let reduced = basis_product(self.field, 1, degree - 1).into_iter().zip(self.shifts());
        let modulus =
            reduced.fold(U256::ONE << (degree * self.bits), |modulus, (factor, shift)| {
                let term = U256::from(factor.unsigned_abs()) << shift;
                if factor > 0 { modulus - term } else { modulus + term }
            });
        let bias =
            self.bias.iter().zip(self.shifts()).map(|(&bias, shift)| U256::from(bias) << shift);
        let moved = self.shifts().enumerate().map(|(i, to)| {
            let (from, mask) = (yul::place(i), yul::word(yul::repeat(u32::MAX.into(), [to])));
            match from.checked_sub(to) {
                Some(224) => "shr(224, $)".to_owned(),
                Some(down) => format!("and(shr({down}, $), {mask})"),
                None => format!("and(shl({}, $), {mask})", to - from),
            }
        });
        let scaled = self.shifts().enumerate().map(|(i, to)| {
            yul::shl(to, &format!("mulmod({}, factor, P)", yul::coefficient("$", i)))
        });
        let lanes =
            |of: &'static str| self.shifts().map(move |from| yul::bits(of, from, self.bits));
        // Half of a residue is itself, or itself plus p, shifted.
        let unscale = (0..35).fold(1, |value, _| (value + value % 2 * prime) / 2);
        context! {
            bits => self.bits,
            peak => format!("2^{:.2}", (self.peak as f64).log2()),
            radix => format!("{:#x}", (1 << 40) % prime),
            unscale => format!("{unscale:#x}"),
            table_scale => (1 << 59) % prime,
            slack => self.slack,
            prime_top => prime >> 24,
            modulus => yul::word(modulus),
            bias => yul::word(bias.sum()),
            each_prime => each(prime),
            low_16 => each(0xffff),
            low_19 => each(0x7_ffff),
            low_24 => each(0xff_ffff),
            spread => yul::union(moved),
            spread_times => yul::union(scaled),
            gather => yul::element(lanes("$").map(|lane| format!("mod({lane}, P)"))),
            gather_times => yul::element(lanes("a").map(|lane| format!("mulmod({lane}, factor, P)"))),
        }
    }
}
