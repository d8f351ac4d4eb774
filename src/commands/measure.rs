//! `extfield measure`: the gas table and the profile of the user's own contract.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use extfield_experiments::{Arithmetic, Contract, Error, Measurement, parse_calldata};
use extfield_node::Hardfork;
use extfield_verifier_sol::build::{Solc, read_sources};

use super::report::blame;
use crate::failure::{Failure, Outcome};
use crate::files;

/// Hardhat's build-info files are the largest.
const MAX_CONTRACT_BYTES: u64 = 128 << 20;
/// Twice what 2^24 gas pays for, since hex doubles it.
const MAX_CALLDATA_BYTES: u64 = 4 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Initcode as hex; a Foundry, Hardhat or solc artifact; or a Solidity file
    #[arg(long, value_name = "FILE")]
    contract: PathBuf,
    /// The call's data, as hex or binary
    #[arg(long, value_name = "FILE")]
    calldata: PathBuf,
    /// The contract to take from a file that holds several
    #[arg(long)]
    name: Option<String>,
    /// The hex is deployed code, not initcode
    #[arg(long, conflicts_with_all = ["name", "constructor_args"])]
    deployed: bool,
    /// The constructor's ABI-encoded arguments, as hex or binary
    #[arg(long, value_name = "FILE")]
    constructor_args: Option<PathBuf>,
    /// What the nodes register: all, minimal, eip, published, none or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "all")]
    precompiles: String,
    #[arg(long, value_name = "FORK", default_value_t, help = format!(
        "The fork of the profile and the execution gas: {}",
        Hardfork::choices(|fork| !fork.has_state_gas())
    ))]
    hardfork: Hardfork,
    /// Also deploy and send the call on this node, from its first unlocked account
    #[arg(long, value_name = "URL")]
    rpc_url: Option<String>,
    /// How many functions and opcodes to list
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    /// Write a flame graph, as SVG
    #[arg(long, value_name = "FILE")]
    flame_graph: Option<PathBuf>,
    /// The compiler for a Solidity file [default: $EXTFIELD_SOLC, or solcjs]
    #[arg(long, value_name = "PROGRAM")]
    solc: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let arithmetic = Arithmetic::load(&args.precompiles).map_err(Failure::input)?;
    let calldata = read_bytes(&args.calldata)?;
    let mut contract = read_contract(&args)?;
    if let Some(path) = &args.constructor_args {
        contract = contract.with_arguments(&read_bytes(path)?);
    }
    let mut measured = match Measurement::run(&contract, &calldata, arithmetic.set(), args.hardfork)
    {
        Err(error @ Error::Deployment(_)) if !args.deployed => Err(anyhow!(
            "{error}. For deployed code pass --deployed; for a constructor's arguments, \
             --constructor-args"
        ))?,
        measured => measured.map_err(blame)?,
    };
    if let Some(url) = &args.rpc_url {
        measured = measured.sent_to(url, &contract, &calldata)?;
    }

    if let Some(path) = &args.flame_graph {
        files::write(path, measured.profile.flame_graph("Execution gas")?)?;
    }
    let mut out = io::stdout().lock();
    if args.json {
        let mut json = serde_json::to_value(&measured)?;
        json["failure"] = measured.profile.failure.clone().into();
        json["output"] = measured.profile.output.to_string().into();
        writeln!(out, "{json:#}")?;
    } else {
        for table in measured.tables(args.top) {
            writeln!(out, "{table}")?;
        }
    }
    match &measured.profile.failure {
        Some(failure) => Err(anyhow!("the call {failure}").into()),
        None => Ok(()),
    }
}

fn read_contract(args: &Args) -> Outcome<Contract> {
    let path = &args.contract;
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sol")) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let sources = read_sources(path, args.name.as_deref().unwrap_or(&stem));
        let sources = sources.map_err(Failure::input)?;
        return Ok(Contract::from(&Solc::new(args.solc.as_deref()).compile(&sources)?));
    }
    let text = files::read_text(path, MAX_CONTRACT_BYTES)?;
    let contract = match args.deployed {
        true => Contract::parse_deployed(&text),
        false => Contract::parse(&text, args.name.as_deref()),
    };
    contract.with_context(|| path.display().to_string()).map_err(Failure::input)
}

fn read_bytes(path: &Path) -> Outcome<Vec<u8>> {
    let bytes = parse_calldata(&files::read(path, MAX_CALLDATA_BYTES)?);
    bytes.with_context(|| path.display().to_string()).map_err(Failure::input)
}
