//! Writes a workload, a constraint file and a trace for three of Plonky3's own AIRs, unchanged.
//!
//! `cargo run --release -p extfield-circuits --example plonky3 -- FOLDER`

mod poseidon1;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use extfield_air::{Constraints, export};
use p3_field::PrimeField32;
use p3_keccak_air::KeccakAir;
use p3_koala_bear::{
    GenericPoseidon2LinearLayersKoalaBear as Layers, KOALABEAR_POSEIDON2_RC_16_EXTERNAL_FINAL,
    KOALABEAR_POSEIDON2_RC_16_EXTERNAL_INITIAL, KOALABEAR_POSEIDON2_RC_16_INTERNAL, KoalaBear as F,
};
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_poseidon2_air::{Poseidon2Air, RoundConstants};

const ROWS: usize = 1 << 10;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = &PathBuf::from(env::args_os().nth(1).ok_or("name the folder to write to")?);
    fs::create_dir_all(folder)?;

    let air = poseidon1::air();
    write(folder, &export::<F>("poseidon1", &air)?, &air.generate_trace_rows(ROWS, 0))?;

    let air = Poseidon2Air::<F, Layers, 16, 3, 0, 4, 20>::new(RoundConstants::new(
        KOALABEAR_POSEIDON2_RC_16_EXTERNAL_INITIAL,
        KOALABEAR_POSEIDON2_RC_16_INTERNAL,
        KOALABEAR_POSEIDON2_RC_16_EXTERNAL_FINAL,
    ));
    write(folder, &export::<F>("poseidon2", &air)?, &air.generate_random_trace_rows(ROWS, 0))?;

    // Five permutations of 24 rows. In software, a taller trace needs more than a transaction's gas.
    let air = KeccakAir {};
    write(folder, &export::<F>("keccak", &air)?, &air.generate_random_trace_rows(5, 0))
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
