//! Writes a workload, a constraint file and a trace for three of Plonky3's own AIRs, unchanged.
//!
//! `cargo run --release -p extfield-circuits --example plonky3 -- FOLDER`

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use extfield_prover::air::{Constraints, export};
use p3_field::PrimeField32;
use p3_keccak_air::KeccakAir;
use p3_koala_bear::{
    GenericPoseidon2LinearLayersKoalaBear as Layers, KOALABEAR_POSEIDON1_RC_16,
    KOALABEAR_POSEIDON2_RC_16_EXTERNAL_FINAL, KOALABEAR_POSEIDON2_RC_16_EXTERNAL_INITIAL,
    KOALABEAR_POSEIDON2_RC_16_INTERNAL, KoalaBear as F,
};
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_mds::util::first_row_to_first_col;
use p3_poseidon1::Poseidon1Constants;
use p3_poseidon1_air::Poseidon1Air;
use p3_poseidon2_air::{Poseidon2Air, RoundConstants};

const ROWS: usize = 1 << 10;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = &PathBuf::from(env::args_os().nth(1).ok_or("name the folder to write to")?);
    fs::create_dir_all(folder)?;

    let row = [1, 1, 51, 1, 11, 17, 2, 1, 101, 63, 15, 2, 67, 22, 13, 3];
    let (mds_circ_col, round_constants) =
        (first_row_to_first_col(&row), KOALABEAR_POSEIDON1_RC_16.into());
    let constants = Poseidon1Constants { rounds_f: 8, rounds_p: 20, mds_circ_col, round_constants };
    let (full, partial) = constants.to_optimized();
    let air = Poseidon1Air::<F, 16, 3, 0, 4, 20>::new(full, partial);
    write(folder, &export::<F>("poseidon1", &air)?, &air.generate_trace_rows(ROWS, 0))?;

    let air = Poseidon2Air::<F, Layers, 16, 3, 0, 4, 20>::new(RoundConstants::new(
        KOALABEAR_POSEIDON2_RC_16_EXTERNAL_INITIAL,
        KOALABEAR_POSEIDON2_RC_16_INTERNAL,
        KOALABEAR_POSEIDON2_RC_16_EXTERNAL_FINAL,
    ));
    write(folder, &export::<F>("poseidon2", &air)?, &air.generate_random_trace_rows(ROWS, 0))?;

    // A permutation takes 24 rows.
    let air = KeccakAir {};
    write(folder, &export::<F>("keccak", &air)?, &air.generate_random_trace_rows(ROWS / 24, 0))
}

fn write(
    folder: &Path,
    constraints: &Constraints,
    trace: &RowMajorMatrix<F>,
) -> Result<(), Box<dyn Error>> {
    let ((name, _), height) = (constraints.widths().next().ok_or("no table")?, trace.height());
    let path = |extension| folder.join(name).with_extension(extension);
    let keys = format!("name = {name:?}\nconstraints = \"{name}.json\"\nheights = [{height}]");
    let words = trace.values.iter().flat_map(|value| value.as_canonical_u32().to_le_bytes());
    fs::write(path("toml"), format!("version = 1\nprotocol = \"air\"\n{keys}\n"))?;
    fs::write(path("json"), constraints.encode())?;
    fs::write(path("bin"), Vec::from_iter(words))?;
    println!(
        "extfield report --workload {} --trace {}",
        path("toml").display(),
        path("bin").display()
    );
    Ok(())
}
