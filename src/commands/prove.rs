//! `extfield prove`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use alloy_primitives::hex;
use anyhow::{Context, anyhow};
use extfield_experiments::workloads;
use extfield_prover::engine::Isa;
use extfield_prover::whir::{Schedule, Witness};
use extfield_prover::{Prover, Workload};
use serde_json::json;

use super::verify::{security_json, security_line};
use crate::failure::{Failure, Outcome};
use crate::{files, progress};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in workload or a workload file
    #[arg(long, value_name = "NAME|FILE")]
    workload: String,
    /// Where to write the proof, as JSON
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Selects the random polynomial and the random point
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Your own polynomial: a text file of its 2^variables evaluations
    #[arg(long, value_name = "FILE")]
    evaluations: Option<PathBuf>,
    /// Your own point: a text file of each coordinate's coefficients, lowest first
    #[arg(long, value_name = "FILE")]
    point: Option<PathBuf>,
    /// Which prover runs; all give the same proof
    #[arg(long, value_enum, default_value_t = Backend::Cpu, ignore_case = true)]
    backend: Backend,
    /// Print the expected time and memory, and prove nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Backend {
    /// Our prover
    Cpu,
    /// Plonky3's prover, which holds whole codewords in memory
    Reference,
}

pub fn run(args: Args) -> Outcome {
    let workload = workloads::load(&args.workload).map_err(Failure::input)?;
    if args.out.is_dir() {
        return Err(Failure::input(anyhow!("{} is a folder; name a file", args.out.display())));
    }
    let prover = Prover::new().backend(match args.backend {
        Backend::Cpu => extfield_prover::Backend::Cpu,
        Backend::Reference => extfield_prover::Backend::Reference,
    });
    let estimate = prover.estimate(&workload)?;
    let own = own_witness(&args, &workload)?;
    let (name, instructions) = (workload.name(), Isa::best().name());
    let mut result = json!({
        "workload": name,
        "backend": args.backend,
        "instructions": instructions,
        "expected": estimate,
    });
    let expectation = format!(
        "{name}: expect {} {:.1} s and {} MiB, with {instructions} kernels",
        if args.backend == Backend::Reference || workload.whir().is_none() {
            "more than"
        } else {
            "about"
        },
        estimate.seconds,
        estimate.memory_bytes >> 20,
    );
    let mut out = io::stdout().lock();
    if args.dry_run {
        return Ok(if args.json {
            writeln!(out, "{result:#}")
        } else {
            writeln!(out, "{expectation}")
        }?);
    }
    eprintln!("{expectation}");

    let start = Instant::now();
    let prover = prover.progress(progress::listener(name));
    let proof = match own {
        Some((schedule, witness)) => prover.open(schedule, &witness),
        None => prover.prove(&workload, args.seed),
    }?;
    drop(prover);
    let seconds = start.elapsed().as_secs_f64();
    extfield_prover::verify(&workload, &proof)
        .context("the new proof does not verify, so it was not written")?;
    files::write(&args.out, proof.encode())?;

    let [commitment, value] = [proof.commitment(), proof.value()].map(hex::encode_prefixed);
    let bytes = proof.bytes().len();
    if args.json {
        result["seconds"] = json!(seconds);
        result["proof_bytes"] = json!(bytes);
        result["commitment"] = json!(commitment);
        result["value"] = json!(value);
        result["security"] = security_json(&workload);
        return Ok(writeln!(out, "{result:#}")?);
    }
    writeln!(
        out,
        "proved {name} in {seconds:.2} s: {bytes} proof bytes, in {}",
        args.out.display()
    )?;
    writeln!(out, "commitment {commitment}\nvalue      {value}")?;
    Ok(writeln!(out, "security   {}", security_line(&workload))?)
}

/// The user's evaluations and point. The seed supplies whichever of them is not given.
fn own_witness<'a>(
    args: &Args,
    workload: &'a Workload,
) -> Outcome<Option<(&'a Schedule, Witness)>> {
    if args.evaluations.is_none() && args.point.is_none() {
        return Ok(None);
    }
    let only_whir = || Failure::input(anyhow!("--evaluations and --point need a WHIR workload"));
    let schedule = workload.whir().ok_or_else(only_whir)?;
    let (field, variables) = (schedule.field(), schedule.variables());
    let point = match &args.point {
        Some(path) => read_numbers(path, variables * field.degree(), field.prime())?,
        None => Witness::random_point(schedule, args.seed),
    };
    let evaluations = match &args.evaluations {
        Some(path) => read_numbers(path, 1 << variables, field.prime())?,
        None => Witness::random_evaluations(schedule, args.seed),
    };
    Ok(Some((schedule, Witness::new(schedule, evaluations, &point).map_err(Failure::input)?)))
}

/// Reads `count` numbers from a plain list, a CSV file without a header, or a JSON array.
fn read_numbers(path: &Path, count: usize, prime: u32) -> Outcome<Vec<u32>> {
    const BYTES_PER_NUMBER: u64 = 32;
    let text = files::read_text(path, (1 << 16) + BYTES_PER_NUMBER * count as u64)?;
    let path = path.display();
    let mut numbers = Vec::with_capacity(count);
    for (line, text) in (1..).zip(text.lines()) {
        let text = text.split('#').next().unwrap_or_default();
        let words = text.split(|c: char| c.is_whitespace() || ",;|[]\"".contains(c));
        for word in words.filter(|word| !word.is_empty()) {
            let number = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
                Some(digits) => u32::from_str_radix(digits, 16),
                None => word.parse(),
            };
            numbers.push(number.ok().filter(|&number| number < prime).ok_or_else(|| {
                Failure::input(anyhow!(
                    "{path}, line {line}: `{word:.40}` is not a whole number from 0 to {}; \
                     write numbers in decimal or 0x hex, and put # before a title or a header",
                    prime - 1
                ))
            })?);
        }
    }
    if numbers.len() != count {
        return Err(Failure::input(anyhow!(
            "{path} has {} numbers and the workload needs {count}; \
             every comma and space separates two numbers",
            numbers.len()
        )));
    }
    Ok(numbers)
}
