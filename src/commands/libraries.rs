//! `extfield libraries`: the Solidity field libraries, without a verifier.

use std::io::{self, Write};
use std::path::PathBuf;

use extfield_precompiles::Field;

use crate::failure::Outcome;
use crate::input::Input;
use crate::output::{Folder, Output};

#[derive(clap::Args)]
pub struct Args {
    /// The field, such as koalabear-ext8, qm31 or ghash
    #[arg(long, default_value = "koalabear-ext5")]
    field: Field,
    /// software, published-set, precompiles, or a set of precompiles that the libraries may call
    #[arg(long, value_name = "NAME|FILE", default_value = "precompiles")]
    arithmetic: String,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args, input: &Input, output: &Output) -> Outcome {
    let arithmetic = input.arithmetic(&args.arithmetic)?;
    let sources = extfield_verifier_sol::library_sources(args.field, arithmetic.set())?;
    let written = Vec::from_iter(sources.files().clone());
    Folder::at(output, &args.out, "libraries", |_| false)?.write(&written)?;
    Ok(writeln!(io::stdout(), "the libraries of {} are in {}", args.field, args.out.display())?)
}
