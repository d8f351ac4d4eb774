//! `extfield vectors`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use extfield_experiments::state_tests;
use extfield_precompiles::{PrecompileSet, vectors};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::output::{Folder, Output};

/// The longest valid input takes 4 MB as hex.
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Run vectors in go-ethereum's format, and compare output, gas and errors
    Check {
        /// JSON files, each named after its precompile: ext5_mul.json, fail-extfield_mac.json
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The set to run them on: all, eip (also called minimal), published or a TOML file
        #[arg(long, default_value = "all", value_name = "NAME|FILE")]
        precompiles: String,
        /// The precompile, such as EXT5_MUL, where the names of the files do not say
        #[arg(long, value_name = "NAME", value_parser = address)]
        operation: Option<u16>,
    },
    /// Write a set's success, failure and worst-case vectors
    Write {
        /// The folder to write into
        #[arg(long, default_value = "eip/vectors", value_name = "DIR")]
        out: PathBuf,
        /// The set to cover: all, eip (also called minimal), published or a TOML file
        #[arg(long, default_value = "eip", value_name = "NAME|FILE")]
        precompiles: String,
    },
    /// Write state tests in the execution-specs format, in which the precompiles begin with Osaka
    StateTests {
        /// The folder to write into
        #[arg(long, default_value = "state-tests", value_name = "DIR")]
        out: PathBuf,
        /// The set to cover: all, eip (also called minimal), published or a TOML file
        #[arg(long, default_value = "eip", value_name = "NAME|FILE")]
        precompiles: String,
    },
    /// Print vectors with random input, valid and not, to test another client against
    Random {
        /// How many
        #[arg(long, default_value_t = 1000, value_name = "N")]
        count: usize,
        /// The same seed gives the same vectors
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// The set to run them on: all, eip (also called minimal), published or a TOML file
        #[arg(long, default_value = "eip", value_name = "NAME|FILE")]
        precompiles: String,
    },
}

fn address(name: &str) -> Result<u16, &'static str> {
    vectors::address_of(name)
        .ok_or("no precompile has this name; names are like EXT5_MUL and EXTFIELD_MAC")
}

/// What became of one file.
#[derive(Serialize)]
struct Summary {
    file: String,
    vectors: usize,
    failures: Vec<Mismatch>,
}

#[derive(Serialize)]
struct Mismatch {
    name: String,
    fault: String,
}

pub fn run(args: Args, input: &Input, output: &Output) -> Outcome {
    let load = |name: &str| input.set(name);
    let (summaries, verb) = match &args.action {
        Action::Check { files, precompiles, operation } => {
            let set = load(precompiles)?;
            (
                files
                    .iter()
                    .map(|path| check(input, path, &set, *operation))
                    .collect::<Outcome<_>>()?,
                "passed",
            )
        }
        Action::Write { out, precompiles } => (write(output, out, &load(precompiles)?)?, "written"),
        Action::StateTests { out, precompiles } => {
            let set = load(precompiles)?;
            (write_all(output, out, "state-tests", || Ok(state_tests::files(&set)?))?, "written")
        }
        Action::Random { count, seed, precompiles } => {
            return print(vectors::random(&load(precompiles)?, *seed).take(*count));
        }
    };
    let total: usize = summaries.iter().map(|summary| summary.vectors).sum();
    let failed: usize = summaries.iter().map(|summary| summary.failures.len()).sum();

    let mut out = io::stdout().lock();
    if args.json {
        writeln!(
            out,
            "{:#}",
            serde_json::json!({ "files": summaries, "vectors": total, "failed": failed })
        )?;
    } else {
        for Summary { file, vectors, failures } in &summaries {
            writeln!(out, "{file}: {} of {vectors} {verb}", vectors - failures.len())?;
            for Mismatch { name, fault } in failures {
                writeln!(out, "  {}: {fault}", name.escape_debug())?;
            }
        }
    }
    if failed > 0 {
        return Err(
            anyhow!("{failed} of {total} vectors failed; gas depends on --precompiles").into()
        );
    }
    Ok(())
}

fn check(
    input: &Input,
    path: &Path,
    set: &PrecompileSet,
    operation: Option<u16>,
) -> Outcome<Summary> {
    let file = path.display().to_string();
    let vectors = vectors::parse(&input.text(path, MAX_FILE_BYTES)?);
    let vectors = vectors.with_context(|| file.clone()).map_err(Failure::input)?;
    let named = operation.or_else(|| vectors::address_of(path.file_name()?.to_str()?));
    let mut failures = Vec::new();
    for vector in &vectors {
        let address = named.or_else(|| vectors::address_of(vector.name())).ok_or_else(|| {
            Failure::input(anyhow!(
                "{file} is not named after a precompile; add one, as in --operation EXT5_MUL"
            ))
        })?;
        let mismatch = |fault| Mismatch { name: vector.name().to_owned(), fault };
        failures.extend(vector.check(set, address).err().map(mismatch));
    }
    Ok(Summary { file, vectors: vectors.len(), failures })
}

fn write(output: &Output, folder: &Path, set: &PrecompileSet) -> Outcome<Vec<Summary>> {
    write_all(output, folder, "vectors", || {
        let files = vectors::generate(set).into_iter();
        Ok(files.map(|(name, vectors)| (name, vectors.len(), vectors::to_json(&vectors))).collect())
    })
}

/// `make` gives each file's name, its number of cases and its text.
fn write_all(
    output: &Output,
    path: &Path,
    command: &str,
    make: impl FnOnce() -> Outcome<Vec<(String, usize, String)>>,
) -> Outcome<Vec<Summary>> {
    let folder = Folder::at(output, path, command, |_| false)?;
    let split = |(name, vectors, text): (String, _, _)| {
        let file = path.join(&name).display().to_string();
        (Summary { file, vectors, failures: Vec::new() }, (name, text))
    };
    let (summaries, written): (_, Vec<_>) = make()?.into_iter().map(split).unzip();
    folder.write(&written)?;
    Ok(summaries)
}

/// As they come, since a long run would not fit in memory.
fn print(vectors: impl Iterator<Item = vectors::Vector>) -> Outcome {
    let mut out = io::BufWriter::new(io::stdout().lock());
    write!(out, "[")?;
    for (index, vector) in vectors.enumerate() {
        write!(out, "{}\n{}", if index == 0 { "" } else { "," }, serde_json::to_string(&vector)?)?;
    }
    writeln!(out, "\n]")?;
    Ok(out.flush()?)
}
