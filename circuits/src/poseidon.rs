//! Plonky3's Poseidon1 of width 16 as a hash function, and as the first columns of a table.

use std::array;
use std::borrow::Borrow;
use std::sync::LazyLock;

use p3_air::{Air, AirBuilder};
use p3_koala_bear::{
    KOALABEAR_POSEIDON1_RC_16, KoalaBear, Poseidon1KoalaBear, default_koalabear_poseidon1_16,
};
use p3_matrix::dense::RowMajorMatrix;
use p3_mds::util::first_row_to_first_col;
use p3_poseidon1::Poseidon1Constants;
use p3_poseidon1_air::{Poseidon1Air, Poseidon1Cols, num_cols};
use p3_symmetric::Permutation;
use p3_uni_stark::SubAirBuilder;

pub(crate) type F = KoalaBear;

/// A hash: eight elements of KoalaBear.
pub type Digest = [F; 8];

/// Cubes without registers, in 8 full rounds and 20 partial ones.
type Rounds = Poseidon1Air<F, 16, 3, 0, 4, 20>;

pub(crate) const COLUMNS: usize = num_cols::<16, 3, 0, 4, 20>();

/// The first row of the circulant matrix, which `p3-koala-bear` does not export.
const MATRIX: [i64; 16] = [1, 1, 51, 1, 11, 17, 2, 1, 101, 63, 15, 2, 67, 22, 13, 3];

static PERMUTATION: LazyLock<Poseidon1KoalaBear<16>> =
    LazyLock::new(default_koalabear_poseidon1_16);

static ROUNDS: LazyLock<Rounds> = LazyLock::new(|| {
    let constants = Poseidon1Constants {
        rounds_f: 8,
        rounds_p: 20,
        mds_circ_col: first_row_to_first_col(&MATRIX),
        round_constants: KOALABEAR_POSEIDON1_RC_16.to_vec(),
    };
    let (full, partial) = constants.to_optimized();
    Rounds::new(full, partial)
});

/// The first half of permutation(x) + x.
pub(crate) fn hash(input: [F; 16]) -> Digest {
    let permuted = PERMUTATION.permute(input);
    array::from_fn(|i| permuted[i] + input[i])
}

pub(crate) fn join(left: Digest, right: Digest) -> [F; 16] {
    array::from_fn(|i| if i < 8 { left[i] } else { right[i - 8] })
}

/// A row for each input, of which there are a power of two.
pub(crate) fn trace(inputs: Vec<[F; 16]>) -> RowMajorMatrix<F> {
    ROUNDS.generate_trace_rows_from_inputs(inputs, 0)
}

/// Constrains the first [`COLUMNS`] of each row to be one permutation. Its input is the first 16.
pub(crate) fn constrain<AB: AirBuilder<F = F>>(builder: &mut AB) {
    ROUNDS.eval(&mut SubAirBuilder::<AB, Rounds, AB::Var>::new(builder, 0..COLUMNS));
}

/// The [`hash`] of a row's input.
pub(crate) fn output<AB: AirBuilder>(row: &[AB::Var]) -> [AB::Expr; 8] {
    let columns: &Poseidon1Cols<AB::Var, 16, 3, 0, 4, 20> = row[..COLUMNS].borrow();
    array::from_fn(|i| columns.ending_full_rounds[3].post[i] + columns.inputs[i])
}
