//! `extfield prove`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use alloy_primitives::hex;
use anyhow::{Context, anyhow};
use extfield_experiments::workloads;
use extfield_gpu::Accelerator;
use extfield_prover::engine::Isa;
use extfield_prover::whir::{Schedule, Witness};
use extfield_prover::{Estimate, Prover, Workload};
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
    #[arg(long, value_name = "FILE", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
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
    /// The plan that `--backend auto` follows [default: in your cache folder]
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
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
    /// Our prover, with its grinding, commitments and sumchecks on the GPU
    Gpu,
    /// The GPU or the CPU for each step, as `extfield plan` measured
    Auto,
}

pub fn run(args: Args) -> Outcome {
    let workload = workloads::load(&args.workload).map_err(Failure::input)?;
    if args.db.is_some() && args.backend != Backend::Auto {
        return Err(Failure::input(anyhow!("--db needs --backend auto")));
    }
    let prover = Prover::new().backend(match args.backend {
        Backend::Cpu | Backend::Gpu | Backend::Auto => extfield_prover::Backend::Cpu,
        Backend::Reference => extfield_prover::Backend::Reference,
    });
    let estimate = prover.estimate(&workload)?;
    let own = own_witness(&args, &workload)?;
    let name = workload.name();
    let mut result = json!({
        "workload": name,
        "backend": args.backend,
        "instructions": Isa::best().name(),
        "expected": estimate,
    });
    let expectation = expectation(&workload, args.backend, estimate);
    let mut out = io::stdout().lock();
    let Some(path) = args.out.as_deref().filter(|_| !args.dry_run) else {
        let text = if args.json { format!("{result:#}") } else { expectation };
        return Ok(writeln!(out, "{text}")?);
    };
    check_writable(path)
        .with_context(|| format!("cannot write {}", path.display()))
        .map_err(Failure::input)?;
    eprintln!("{expectation}");

    let start = Instant::now();
    let note = |note: String| eprintln!("note: {note}");
    let accelerator = match args.backend {
        Backend::Gpu => Some(Accelerator::gpu()?),
        Backend::Auto => Some(Accelerator::auto(args.db.as_deref(), note)),
        Backend::Cpu | Backend::Reference => None,
    };
    if let Some(gpu) = accelerator.as_ref().and_then(Accelerator::device) {
        eprintln!("device: {}", gpu.adapter());
        result["device"] = json!(gpu.adapter());
    }
    let prover = prover.progress(progress::listener(name));
    let make = |prover: &Prover| match &own {
        Some((schedule, witness)) => prover.open(schedule, witness),
        None => prover.prove(&workload, args.seed),
    };
    let proof = match &accelerator {
        Some(accelerator) => accelerator.prove(&workload, &prover, make, note),
        None => make(&prover),
    }?;
    // This clears the progress bar.
    drop(prover);
    let seconds = start.elapsed().as_secs_f64();
    extfield_prover::verify(&workload, &proof)
        .context("the new proof does not verify, so it was not written")?;
    files::write(path, proof.encode())?;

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
    writeln!(out, "proved {name} in {seconds:.2} s: {bytes} proof bytes, in {}", path.display())?;
    writeln!(out, "commitment {commitment}\nvalue      {value}")?;
    Ok(writeln!(out, "security   {}", security_line(&workload))?)
}

fn expectation(workload: &Workload, backend: Backend, estimate: Estimate) -> String {
    let place =
        if matches!(backend, Backend::Gpu | Backend::Auto) { "on the CPU alone, " } else { "" };
    let by_plonky3 = backend == Backend::Reference || workload.whir().is_none();
    format!(
        "{}: {place}expect {} {:.1} s and about {} MiB, with {} kernels",
        workload.name(),
        if by_plonky3 { "more than" } else { "about" },
        estimate.seconds,
        estimate.memory_bytes.div_ceil(1 << 20),
        Isa::best().name(),
    )
}

/// Finds a mistake in `--out` before a long proof, and leaves nothing behind.
fn check_writable(path: &Path) -> anyhow::Result<()> {
    anyhow::ensure!(!path.is_dir(), "it is a folder");
    let path = std::path::absolute(path)?;
    let folder = path.ancestors().skip(1).find(|folder| folder.exists());
    tempfile::tempfile_in(folder.context("it has no folder")?)?;
    Ok(())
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
    for (line, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.trim().starts_with('#')) {
        let words = text.split(|c: char| c.is_whitespace() || ",;|[]\"".contains(c));
        for word in words.filter(|word| !word.is_empty()) {
            let number = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
                Some(digits) => u32::from_str_radix(digits, 16),
                // Exponents stay refused: a spreadsheet that writes them has rounded the value.
                None => word.strip_suffix(".0").unwrap_or(word).parse(),
            };
            numbers.push(number.ok().filter(|&number| number < prime).ok_or_else(|| {
                Failure::input(anyhow!(
                    "{path}, line {line}: `{word:.40}` is not a whole number from 0 to {}; \
                     write every digit, in decimal or 0x hex, and start a title or a header with #",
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
