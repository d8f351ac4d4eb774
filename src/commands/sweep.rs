//! `extfield sweep`: the WHIR schedules that trade proving time for transaction gas.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::value_parser;
use extfield_experiments::sweep::{Goal, Sweep};
use extfield_node::Hardfork;
use extfield_prover::Field;
use extfield_solc::Solc;

use super::report::positive;
use crate::failure::{Outcome, blame};
use crate::input::{Input, InstanceArgs};
use crate::output::progress::Bars;
use crate::output::{Folder, Output};

#[derive(clap::Args)]
pub struct Args {
    /// An AIR's workload, which then sets the size, the field and the security
    #[arg(long, value_name = "NAME|FILE", conflicts_with_all = ["variables", "level", "collision_bits", "field"])]
    workload: Option<String>,
    #[command(flatten)]
    instance: InstanceArgs,
    /// The polynomial has 2^N evaluations
    #[arg(long, value_name = "N", default_value_t = 22, value_parser = value_parser!(u8).range(7..=30))]
    variables: u8,
    /// Bits of security for each error term
    #[arg(long, value_name = "BITS", default_value_t = 100, value_parser = value_parser!(u8).range(20..=200))]
    level: u8,
    /// Bits of security against Merkle collisions, which set the digest length [default: --level,
    /// but from 80 to 128]
    #[arg(long, value_name = "BITS", value_parser = value_parser!(u8).range(64..=128))]
    collision_bits: Option<u8>,
    /// Reach the level on every security figure: per term, overall, collisions and binding
    #[arg(long, conflicts_with = "collision_bits")]
    strict: bool,
    #[arg(long, value_name = "FORK", default_value_t, help = format!(
        "The fork whose transaction gas is to be lowest: {}",
        Hardfork::choices(|_| true)
    ))]
    hardfork: Hardfork,
    /// A field to try; may be repeated [default: KoalaBear's extensions]
    #[arg(long, value_name = "NAME", value_parser = field)]
    field: Vec<Field>,
    /// The most bits of proof of work (grinding) that a schedule may ask of the prover
    #[arg(long, value_name = "BITS", default_value_t = 48, value_parser = value_parser!(u8).range(..=48))]
    max_pow_bits: u8,
    /// Predict for this many Keccak hashes a second, such as 5e9 [default: this machine's]
    #[arg(long, value_name = "RATE", value_parser = rate)]
    hash_rate: Option<f64>,
    /// The longest expected proving time on this machine
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = positive)]
    max_seconds: f64,
    /// Prove, compile and measure this many points, which needs solc
    #[arg(long, value_name = "N", default_value_t = 0)]
    confirm: usize,
    /// The folder for the plot, sweep.json and each point's workload file
    #[arg(long, value_name = "DIR", default_value = "sweep")]
    out: PathBuf,
    /// The compiler for --confirm [default: $EXTFIELD_SOLC, or solcjs]
    #[arg(long, value_name = "PROGRAM")]
    solc: Option<PathBuf>,
    /// Print sweep.json in place of the table
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, input: &Input, output: &Output) -> Outcome {
    let mut goal = Goal::default();
    (goal.variables, goal.level) = (args.variables.into(), args.level.into());
    goal.overall = args.strict;
    let collision_bits = args.collision_bits.unwrap_or(args.level.clamp(80, 128));
    goal.collision_bits = if args.strict { args.level } else { collision_bits }.into();
    if !args.field.is_empty() {
        goal.fields = args.field;
    }
    let workload = args.workload.map(|name| input.workload(&name)).transpose()?;
    let instance = args.instance.read(input, workload.as_slice())?;
    if let Some(workload) = &workload {
        goal = Goal::for_air(workload, instance).map_err(blame)?;
    }
    (goal.max_pow_bits, goal.max_seconds) = (args.max_pow_bits.into(), args.max_seconds);
    (goal.fork, goal.hash_rate) = (args.hardfork, args.hash_rate);
    let folder = Folder::open(output, &args.out, "sweep", is_result)?;
    let mut sweep = Sweep::search(&goal).map_err(blame)?;
    if args.confirm > 0 {
        let solc = Solc::new(args.solc.as_deref());
        sweep.confirm(args.confirm, &solc, &Bars::default()).map_err(blame)?;
    }

    let json = serde_json::to_string_pretty(&sweep)? + "\n";
    let points = sweep.workloads().map(|one| (format!("{}.toml", one.name()), one.to_toml()));
    let texts =
        points.chain([("sweep.svg".into(), sweep.plot()?), ("sweep.json".into(), json.clone())]);
    let written = texts.map(|(name, text)| (name, text.into_bytes())).chain(sweep.constraints());
    folder.write(&written.collect::<Vec<_>>())?;
    write!(io::stdout(), "{}", if args.json { json } else { sweep.table().to_string() })?;
    eprintln!("The plot and each point's workload file are in {}", args.out.display());
    Ok(())
}

fn is_result(name: &str) -> bool {
    let point = name.strip_suffix(".toml").and_then(|stem| stem.rsplit_once('-'));
    matches!(name, "sweep.json" | "sweep.svg")
        || matches!(point, Some(("software" | "precompiles", number)) if number.parse::<u8>().is_ok())
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.trim().parse().ok().filter(|rate| (1e3..=1e15).contains(rate));
    rate.ok_or("expected hashes a second from 1e3 to 1e15, such as 5e9, with no unit or comma")
}

fn field(name: &str) -> Result<Field, String> {
    Field::from_name(name).ok_or_else(|| {
        format!("the fields are {}", Field::all().map(Field::name).collect::<Vec<_>>().join(", "))
    })
}
