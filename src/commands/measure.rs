//! `extfield measure`: the gas table and the profile of the user's own contracts.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use alloy_primitives::B256;
use anyhow::{Context, anyhow};
use extfield_measure::{
    CalldataForm, Comparison, Contract, Error, External, Measurement, References, Scenario,
    printable,
};
use extfield_node::Hardfork;
use extfield_rpc::Endpoint;
use extfield_solc::Solc;
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome, blame};
use crate::input::Input;
use crate::output::Output;

/// Deployed code as hex, with room for any layout.
const MAX_HEX_BYTES: u64 = 4 << 20;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true).args(["contract", "scenario", "tx"]))]
#[command(after_help = "Give --contract, --scenario or --tx twice to compare two builds.")]
pub struct Args {
    /// Initcode as hex; a Foundry, Hardhat or solc artifact; or a Solidity file
    #[arg(long, value_name = "FILE", requires = "calldata")]
    contract: Vec<PathBuf>,
    /// Deployments and calls: a scenario file, or a broadcast file of `forge script`
    #[arg(long, value_name = "FILE", conflicts_with = "rpc_url")]
    scenario: Vec<PathBuf>,
    /// A transaction that the node at --rpc-url has mined
    #[arg(long, value_name = "HASH", requires = "rpc_url")]
    tx: Vec<B256>,
    /// The call's data: hex, raw bytes or a proof file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scenario", "tx"])]
    calldata: Vec<PathBuf>,
    /// The form of --calldata and --constructor-args [default: text is hex, and binary is raw]
    #[arg(long, value_name = "FORM", ignore_case = true, conflicts_with_all = ["scenario", "tx"])]
    calldata_format: Option<Form>,
    /// The contract to take from a file that holds several
    #[arg(long, conflicts_with_all = ["scenario", "tx"])]
    name: Vec<String>,
    /// The hex is deployed code, not initcode
    #[arg(long, conflicts_with_all = ["name", "constructor_args", "scenario", "tx"])]
    deployed: bool,
    /// The constructor's ABI-encoded arguments, as hex or raw bytes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scenario", "tx"])]
    constructor_args: Vec<PathBuf>,
    /// Measure this step of the scenario, counted from 1 [default: the last]
    #[arg(long, value_name = "N", conflicts_with_all = ["contract", "tx"])]
    step: Vec<usize>,
    /// Also name the functions of this project, artifact or Solidity file; may be repeated
    #[arg(long, value_name = "PATH")]
    sources: Vec<PathBuf>,
    /// The precompiles of the nodes: all, eip (also called minimal), published, none or a file
    #[arg(long, value_name = "NAME|FILE", default_value = "all")]
    precompiles: String,
    /// Give the nodes the proposed opcode MULFIELD (0x1f), a product in GF(2^128)
    #[arg(long)]
    mulfield: bool,
    #[arg(long, value_name = "FORK", default_value_t, help = format!(
        "The fork of the profile and the execution gas: {}",
        Hardfork::choices(|fork| !fork.has_state_gas())
    ))]
    hardfork: Hardfork,
    /// The node of --tx. With --contract, also deploy and send the call there, from its first
    /// unlocked account
    #[arg(long, value_name = "URL")]
    rpc_url: Option<Endpoint>,
    /// How many functions and opcodes to list
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    /// Write a flame graph, as SVG; one for each build
    #[arg(long, value_name = "FILE")]
    flame_graph: Vec<PathBuf>,
    /// The compiler for a Solidity file [default: $EXTFIELD_SOLC, or solcjs]
    #[arg(long, value_name = "PROGRAM")]
    solc: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// Text: hex, or a proof file
    Hex,
    /// The bytes themselves
    Raw,
}

/// One side of a comparison, or all that is measured.
struct Build {
    title: String,
    scenario: Scenario,
    /// What --contract and --calldata gave.
    lone: Option<(Contract, Vec<u8>)>,
}

pub fn run(args: Args, input: &Input, output: &Output) -> Outcome {
    let set = input.arithmetic(&args.precompiles)?.set().clone();
    let set = if args.mulfield { set.with_mulfield() } else { set };
    let builds =
        (0..args.builds()?).map(|index| args.build(input, index)).collect::<Outcome<Vec<_>>>()?;
    args.flame_graph.iter().try_for_each(|path| output.check_writable(path))?;
    let measure = |Build { scenario, lone, .. }: &Build| {
        let measured = match Measurement::of(scenario, &set, args.hardfork) {
            Err(error @ Error::Deployment(_)) if !args.deployed => Err(anyhow!(
                "{error}. If the file holds deployed code, pass --deployed. If the constructor \
                 takes arguments, pass --constructor-args"
            ))?,
            measured => measured.map_err(blame)?,
        };
        Ok(match args.rpc_url.as_ref().zip(lone.as_ref()) {
            Some((url, (contract, calldata))) => measured.sent_to(url, contract, calldata)?,
            None => measured,
        })
    };
    let measured = builds.iter().map(measure).collect::<Outcome<Vec<_>>>()?;
    for (path, measured) in args.flame_graph.iter().zip(&measured) {
        output.write(path, measured.profile.flame_graph("Execution gas")?)?;
    }
    print(&args, &builds, &measured)?;
    for (build, measured) in builds.iter().zip(&measured) {
        if let Some(failure) = &measured.profile.failure {
            let whose =
                if builds.len() > 1 { format!(" of {}", build.title) } else { String::new() };
            return Err(anyhow!("the call{whose} {failure}").into());
        }
        if let Some(failure) = measured.external.as_ref().and_then(External::failure) {
            return Err(
                anyhow!("{} failed on the node at --rpc-url: {failure}", build.title).into()
            );
        }
    }
    Ok(())
}

fn print(args: &Args, builds: &[Build], measured: &[Measurement]) -> Outcome {
    let comparison = (measured.len() == 2)
        .then(|| Comparison([0, 1].map(|index| (builds[index].title.clone(), &measured[index]))));
    let mut out = io::stdout().lock();
    if args.json {
        let describe = |measured: &Measurement| {
            let mut json = json!(measured);
            json["failure"] = measured.profile.failure.clone().into();
            json["output"] = measured.profile.output.to_string().into();
            json
        };
        let json = match comparison {
            Some(two) => {
                json!({ "builds": Value::from_iter(measured.iter().map(describe)), "saving": two.saving() })
            }
            None => describe(&measured[0]),
        };
        return Ok(writeln!(out, "{json:#}")?);
    }
    for (build, measured) in builds.iter().zip(measured) {
        if comparison.is_some() {
            writeln!(out, "== {}\n", printable(&build.title))?;
        }
        measured.tables(args.top).iter().try_for_each(|table| writeln!(out, "{table}"))?;
    }
    Ok(comparison.iter().try_for_each(|two| write!(out, "{}", two.table()))?)
}

/// A flag that is given once holds for both builds.
fn pick<T>(given: &[T], index: usize) -> Option<&T> {
    given.get(index).or(given.first())
}

impl Args {
    fn builds(&self) -> Outcome<usize> {
        let Self { contract, scenario, tx, calldata, name, constructor_args, step, .. } = self;
        let counts = [
            contract.len(),
            scenario.len(),
            tx.len(),
            calldata.len(),
            name.len(),
            constructor_args.len(),
            step.len(),
        ];
        match counts.into_iter().max().unwrap_or_default() {
            3.. => {
                Err(Failure::input(anyhow!("a flag is given three times; two builds are the most")))
            }
            count if ![0, count].contains(&self.flame_graph.len()) => {
                Err(Failure::input(anyhow!("give one --flame-graph for each build")))
            }
            count => Ok(count),
        }
    }

    fn build(&self, input: &Input, index: usize) -> Outcome<Build> {
        let (solc, reader) = (Solc::new(self.solc.as_deref()), input.reader());
        let (mut title, mut lone) = (String::new(), None);
        let scenario = if let Some(path) = pick(&self.scenario, index) {
            let step = pick(&self.step, index).copied();
            title = format!(
                "{}{}",
                path.display(),
                step.map(|n| format!(", step {n}")).unwrap_or_default()
            );
            Scenario::read(path, step, &solc, input)
        } else if let Some((path, data)) =
            pick(&self.contract, index).zip(pick(&self.calldata, index))
        {
            let form = self.calldata_format.map(|form| match form {
                Form::Hex => CalldataForm::Hex,
                Form::Raw => CalldataForm::Raw,
            });
            let read = |path: &Path| input.calldata(path, form);
            let (calldata, name) = (read(data)?, pick(&self.name, index));
            let arguments =
                pick(&self.constructor_args, index).map(|path| read(path)).transpose()?;
            let contract = self
                .contract(input, path, name, &solc)?
                .with_arguments(&arguments.unwrap_or_default());
            title = format!(
                "{}{}",
                path.display(),
                name.map(|name| format!(", {name}")).unwrap_or_default()
            );
            let (contract, calldata) = lone.insert((contract, calldata));
            Scenario::single(contract, calldata)
                .map_err(|error| Error::Input(format!("{title}: {error}")))
        } else {
            let (hash, url) =
                pick(&self.tx, index).zip(self.rpc_url.as_ref()).expect("clap requires them");
            title += &hash.to_string();
            Scenario::mined(url, *hash, &reader)
        };
        let scenario = scenario.and_then(|first| {
            self.sources
                .iter()
                .try_fold(first, |so_far, path| so_far.with_sources(path, &solc, &reader))
        });
        Ok(Build { title, scenario: scenario.map_err(blame)?, lone })
    }

    fn contract(
        &self,
        input: &Input,
        path: &Path,
        name: Option<&String>,
        solc: &Solc,
    ) -> Outcome<Contract> {
        if !self.deployed {
            return Contract::read(path, name.map(String::as_str), solc, &input.reader())
                .map_err(blame);
        }
        let contract = Contract::parse_deployed(&input.text(path, MAX_HEX_BYTES)?);
        contract.with_context(|| path.display().to_string()).map_err(Failure::input)
    }
}
