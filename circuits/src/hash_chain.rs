//! Hashing one digest again and again gives another.

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_matrix::dense::RowMajorMatrix;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use extfield_air::{Constraints, Instance, export};

use crate::poseidon::{self, Digest, F};

/// Each row hashes the digest of the row before, padded with zeros. The public values are the
/// first input and the last output.
#[derive(Clone, Copy, Debug)]
pub struct HashChain;

impl BaseAir<F> for HashChain {
    fn width(&self) -> usize {
        8 + poseidon::columns(8)
    }

    fn num_public_values(&self) -> usize {
        16
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        (0..8).collect()
    }
}

impl<AB: AirBuilder<F = F>> Air<AB> for HashChain {
    fn eval(&self, builder: &mut AB) {
        let (main, public) = (builder.main(), builder.public_values().to_vec());
        let (row, next) = (main.current_slice(), main.next_slice());
        for (i, output) in poseidon::constrain(builder, row, 8).into_iter().enumerate() {
            builder.when_first_row().assert_eq(row[i], public[i]);
            builder.when_transition().assert_eq(output.clone(), next[i]);
            builder.when_last_row().assert_eq(output, public[8 + i]);
        }
    }
}

/// The constraints, for a chain of any power of two.
pub fn constraints() -> Constraints {
    export::<F>("chain", &HashChain).expect("it uses only what is supported")
}

/// The chain of `2^log_length` hashes from `start`.
pub fn instance(start: Digest, log_length: u32) -> Instance {
    let mut cells = Vec::new();
    let end =
        (0..1_usize << log_length).fold(start, |digest, _| poseidon::append(&mut cells, &digest));
    Instance::from_matrices(
        &[start, end].concat(),
        &[RowMajorMatrix::new(cells, HashChain.width())],
    )
}

/// The chain of this height from a random start.
#[doc(hidden)]
pub fn example(height: usize, seed: u64) -> Instance {
    instance(ChaCha8Rng::seed_from_u64(seed).random(), height.ilog2())
}
