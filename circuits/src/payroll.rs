//! The payments in a hashed list add up to a total.
//!
//! In a field, a huge amount could pass for a negative one. So each amount is two bytes, and each
//! byte is looked up in a second table that has the numbers from 0 to 255.

use std::array;

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::PrimeCharacteristicRing;
use p3_lookup::{Count, InteractionBuilder};
use p3_matrix::dense::RowMajorMatrix;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use extfield_air::{Constraints, Instance, export};

use crate::poseidon::{self, F};

/// The length of the list. The total of so many amounts stays below the prime.
pub const PAYMENTS: usize = 1 << 10;

/// The columns of an amount's low byte and its high one, which end the input of the row's hash.
const BYTES: [usize; 2] = [14, 15];
/// The sum of the amounts up to this row's.
const TOTAL: usize = 16 + poseidon::columns(16);

/// A payee, as six elements, and an amount.
pub type Payment = ([F; 6], u16);

/// The two tables, in their order.
#[derive(Clone, Copy, Debug)]
pub enum Table {
    /// Each row hashes the digest before it, which starts as zeros, with one payment. The public
    /// values are the last digest and the total.
    Payments,
    /// How often each byte occurs.
    Bytes,
}

impl BaseAir<F> for Table {
    fn width(&self) -> usize {
        match self {
            Self::Payments => TOTAL + 1,
            Self::Bytes => 1,
        }
    }

    fn num_public_values(&self) -> usize {
        if matches!(self, Self::Payments) { 9 } else { 0 }
    }

    fn preprocessed_width(&self) -> usize {
        matches!(self, Self::Bytes).into()
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        let bytes = || RowMajorMatrix::new_col((0..=u8::MAX).map(F::from_u8).collect());
        matches!(self, Self::Bytes).then(bytes)
    }
}

impl<AB: AirBuilder<F = F> + InteractionBuilder> Air<AB> for Table {
    fn eval(&self, builder: &mut AB) {
        let main = builder.main();
        let (row, next) = (main.current_slice(), main.next_slice());
        if let Self::Bytes = self {
            let byte = builder.preprocessed().current_slice()[0];
            return builder.push_interaction("bytes", [byte], Count::provided(-row[0].into()));
        }

        let public = builder.public_values().to_vec();
        for (i, output) in poseidon::constrain(builder, row, 16).into_iter().enumerate() {
            builder.when_first_row().assert_zero(row[i]);
            builder.when_transition().assert_eq(output.clone(), next[i]);
            builder.when_last_row().assert_eq(output, public[i]);
        }
        let amount = |row: &[AB::Var]| row[BYTES[0]] + row[BYTES[1]] * F::from_u16(256);
        builder.when_first_row().assert_eq(row[TOTAL], amount(row));
        builder.when_transition().assert_eq(row[TOTAL] + amount(next), next[TOTAL]);
        builder.when_last_row().assert_eq(row[TOTAL], public[8]);
        for column in BYTES {
            builder.push_interaction("bytes", [row[column]], 1);
        }
    }
}

/// The constraints, for heights of [`PAYMENTS`] and 256.
pub fn constraints() -> Constraints {
    let payments = export::<F>("payments", &Table::Payments);
    payments.and_then(|first| first.and::<F>("bytes", &Table::Bytes)).expect("all is supported")
}

/// The instance of one list.
pub fn instance(payments: &[Payment; PAYMENTS]) -> Instance {
    let (mut cells, mut counts) = (Vec::new(), vec![F::ZERO; 256]);
    let (mut digest, mut total) = ([F::ZERO; 8], F::ZERO);
    for (payee, amount) in payments {
        let bytes = amount.to_le_bytes();
        bytes.iter().for_each(|&byte| counts[usize::from(byte)] += F::ONE);
        digest =
            poseidon::append(&mut cells, &[&digest[..], payee, &bytes.map(F::from_u8)].concat());
        total += F::from_u16(*amount);
        cells.push(total);
    }
    let traces = [RowMajorMatrix::new(cells, TOTAL + 1), RowMajorMatrix::new_col(counts)];
    Instance::from_matrices(&[&digest[..], &[total]].concat(), &traces)
}

/// The instance of a random list.
#[doc(hidden)]
pub fn example(seed: u64) -> Instance {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    instance(&array::from_fn(|_| random.random()))
}
