//! `extfield calldata`.

use std::io::{self, Write};
use std::path::PathBuf;

use alloy_primitives::hex;
use extfield_systems::calldata;
use extfield_verifier_sol::pack;

use crate::failure::Outcome;
use crate::input::Input;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The proof file, as `extfield prove` or `aggregate` writes it
    #[arg(value_name = "FILE")]
    proof: PathBuf,
    /// Where to write the calldata [default: print it]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the bytes themselves, and not hex
    #[arg(long, requires = "out")]
    raw: bool,
    /// Pack it for an Unpacker contract, which is cheaper at the calldata floor
    #[arg(long)]
    packed: bool,
}

pub fn run(args: Args, input: &Input, output: &Output) -> Outcome {
    let proof = input.proof(&args.proof)?;
    let data = if args.packed { pack(&calldata(&proof)) } else { calldata(&proof) };
    let bytes = if args.raw { data } else { (hex::encode_prefixed(data) + "\n").into_bytes() };
    match &args.out {
        Some(path) => output.write(path, bytes),
        None => Ok(io::stdout().write_all(&bytes)?),
    }
}
