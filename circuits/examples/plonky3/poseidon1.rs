//! `p3-poseidon1-air` for KoalaBear, with the constants of `p3-koala-bear`.

use p3_koala_bear::{KOALABEAR_POSEIDON1_RC_16, KoalaBear};
use p3_mds::util::first_row_to_first_col;
use p3_poseidon1::Poseidon1Constants;
use p3_poseidon1_air::Poseidon1Air;

pub fn air() -> Poseidon1Air<KoalaBear, 16, 3, 0, 4, 20> {
    let row = [1, 1, 51, 1, 11, 17, 2, 1, 101, 63, 15, 2, 67, 22, 13, 3];
    let (mds_circ_col, round_constants) =
        (first_row_to_first_col(&row), KOALABEAR_POSEIDON1_RC_16.into());
    let constants = Poseidon1Constants { rounds_f: 8, rounds_p: 20, mds_circ_col, round_constants };
    let (full, partial) = constants.to_optimized();
    Poseidon1Air::new(full, partial)
}
