//! `extfield aggregate`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, anyhow};
use extfield_circuits::xmss::{Message, Tally};
use extfield_experiments::signatures;
use extfield_measure::printable;
use extfield_prover::Prover;
use serde_json::json;

use crate::failure::{Failure, Outcome};
use crate::input::{Input, keys, workload};
use crate::output::{Output, Searches, statement};

#[derive(clap::Args)]
pub struct Args {
    /// Text files with a public key and its signature on each line, in hex
    #[arg(value_name = "SIGNATURES", required = true)]
    signatures: Vec<PathBuf>,
    /// The file that `extfield committee` wrote
    #[arg(long, value_name = "FILE")]
    committee: PathBuf,
    /// The 32 bytes that were signed, such as the Committee contract's `message`
    #[arg(long, value_name = "HEX")]
    message: Message,
    /// The slot in which they were signed
    #[arg(long, value_name = "N")]
    slot: u32,
    /// The fewest signers that will do; the proof counts all that there are
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    threshold: u32,
    /// Where to write the proof, as JSON
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The verifier's workload [default: the smallest built-in one that the committee fits]
    #[arg(long, value_name = "NAME|FILE")]
    workload: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, input: &Input, output: &Output) -> Outcome {
    let start = Instant::now();
    let committee = keys::committee(input, &args.committee)?;
    let (members, threshold) = (committee.keys().len(), args.threshold);
    if threshold as usize > members {
        return Err(Failure::input(anyhow!(
            "--threshold is {threshold}, and the committee has {members} members"
        )));
    }
    let workload = match &args.workload {
        Some(name) => input.workload(name)?,
        None => signatures::serving(members).next().expect("the largest serves all"),
    };
    let (name, seats) = (workload.name(), workload::seats(&workload)?);
    if seats < members {
        return Err(Failure::input(anyhow!(
            "{name} serves {seats} members, and the committee has {members}"
        )));
    }
    args.signatures.iter().for_each(|path| input.note(path));
    output.check_writable(&args.out)?;
    let searches = Searches::beside(&args.out, input, output)?;

    let (mut tally, mut refused) = (Tally::new(&committee, args.message, args.slot), Vec::new());
    for path in &args.signatures {
        for (place, reason) in count(&mut tally, keys::signatures(input, path)?) {
            eprintln!("{}", printable(&format!("{place}: {reason}")));
            refused.push(json!({ "place": place, "reason": reason }));
        }
    }
    let signers = tally.statement().signers;
    let signed = format!("{signers} of {members} members signed");
    if signers < threshold {
        return Err(anyhow!("{signed}, and the threshold is {threshold}; no proof was made").into());
    }

    let (prover, stark) = (Prover::new(), workload.air().expect("it has seats"));
    let expected = prover.estimate(&workload)?;
    let (seconds, mib) = (expected.seconds, expected.memory_bytes.div_ceil(1 << 20));
    eprintln!("{signed}. Proving {name}: expect about {seconds:.0} s and {mib} MiB");
    let instance = tally.instance(seats).expect("each member has a seat");
    let proof = searches.during(name, prover, |prover| {
        let proof = prover.prove_air(stark, &instance)?;
        extfield_prover::verify(&workload, &proof)
            .context("the new proof does not verify, so it was not written")?;
        output.write(&args.out, proof.encode())?;
        Ok(proof)
    })?;

    let (mut out, seconds) = (io::stdout().lock(), start.elapsed().as_secs_f64());
    if args.json {
        let mut result = json!({ "workload": name, "seconds": seconds, "refused": refused });
        statement::describe(&workload, &proof, &mut result);
        return Ok(writeln!(out, "{result:#}")?);
    }
    let (bytes, path) = (proof.bytes().len(), args.out.display());
    writeln!(out, "proved {name} in {seconds:.2} s: {bytes} proof bytes, in {path}")?;
    Ok(writeln!(out, "{}security   {}", statement::lines(&workload, &proof), workload.security())?)
}

/// Adds a file's entries, and gives the place and the fault of each that does not count.
fn count(tally: &mut Tally, entries: Vec<keys::Entry>) -> Vec<(String, String)> {
    let pairs: Vec<_> = entries.iter().filter_map(|(_, pair)| pair.clone().ok()).collect();
    let mut verdicts = tally.add(&pairs).into_iter();
    let fault = |(place, pair): keys::Entry| match pair {
        Ok((key, _)) => {
            verdicts.next()?.err().map(|refusal| (place, format!("{refusal} (key {key})")))
        }
        Err(fault) => Some((place, fault)),
    };
    entries.into_iter().filter_map(fault).collect()
}
