//! `extfield plan`.

use std::io::{self, Write};
use std::path::PathBuf;

use comfy_table::{CellAlignment, Table, presets};
use extfield_gpu::Gpu;
use extfield_gpu::plan::{Machine, Plan, Race, Step};
use serde_json::json;

use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::output::progress;

/// The largest step on a real GPU, and where the CPU does all the work.
const LOG_SIZE_ON_GPU: u8 = 30;
const LOG_SIZE_WITHOUT: u8 = 16;

#[derive(clap::Args)]
pub struct Args {
    /// Race the steps of this built-in workload or workload file; may be repeated
    #[arg(long, value_name = "NAME|FILE", default_values = ["whir-ext5", "circle-stark"])]
    workload: Vec<String>,
    /// Cut each step down to 2^N values [default: 30 on a real GPU, else 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(8..=32))]
    max_log_size: Option<u8>,
    /// The plan file [default: extfield/plan.sqlite in your cache folder]
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    /// Show the plan as it stands, and race nothing
    #[arg(long, conflicts_with_all = ["workload", "max_log_size"])]
    show: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, input: &Input) -> Outcome {
    let workloads = args.workload.iter().map(|name| input.workload(name));
    let workloads = workloads.collect::<Outcome<Vec<_>>>()?;
    let path = Plan::path(args.db.as_deref()).map_err(Failure::input)?;
    let plan = (!args.show || path.exists()).then(|| Plan::open(&path));
    let mut plan = plan.transpose().map_err(Failure::input)?;
    let gpu = Gpu::open().inspect_err(|error| eprintln!("note: {error}")).ok();
    let (adapter, machine) = (gpu.as_ref().map(Gpu::adapter), Machine::new(gpu.as_ref()));

    if let Some(plan) = plan.as_mut().filter(|_| !args.show) {
        let real = adapter.is_some_and(|adapter| !adapter.software);
        let usual = if real { LOG_SIZE_ON_GPU } else { LOG_SIZE_WITHOUT };
        let steps = Step::all(&workloads, args.max_log_size.unwrap_or(usual).into());
        let report = progress::listener("plan");
        for (done, step) in steps.iter().enumerate() {
            report("racing", done as f64 / steps.len() as f64);
            plan.record(&machine, &step.key(), &step.race(gpu.as_ref())?)?;
        }
    }

    let races = plan.map(|plan| plan.races(&machine)).transpose().map_err(Failure::input)?;
    let (races, mut out) = (races.unwrap_or_default(), io::stdout().lock());
    if args.json {
        let (file, software) = (path.to_string_lossy(), adapter.map(|adapter| adapter.software));
        let result =
            json!({"file": file, "machine": machine, "software": software, "races": races});
        return Ok(writeln!(out, "{result:#}")?);
    }
    let device = adapter.map_or("none".into(), ToString::to_string);
    writeln!(out, "GPU   {device}\nCPU   {}\nplan  {}\n", machine.processor, path.display())?;
    if races.is_empty() {
        return Ok(writeln!(out, "Nothing has raced on this device; run `extfield plan`.")?);
    }
    writeln!(out, "{}\n", table(&races).trim_fmt())?;
    Ok(match races.iter().filter(|race| race.stale.is_some()).count() {
        0 => writeln!(out, "{} steps, none stale.", races.len()),
        stale => writeln!(out, "{} steps, {stale} stale: race them again.", races.len()),
    }?)
}

fn table(races: &[Race]) -> Table {
    let milliseconds =
        |time: Option<f64>| time.map_or(String::new(), |s| format!("{:.3}", 1e3 * s));
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["step", "candidate", "median ms", "p95 ms", "live ms", "result"]);
    for race in races {
        let mut step = race.key.to_string();
        for entry in &race.entries {
            let result = match (&entry.fault, entry.winner, race.stale) {
                (Some(fault), ..) => format!("out: {fault}"),
                (None, true, Some(why)) => format!("winner, stale ({why})"),
                (None, true, None) => "winner".into(),
                (None, false, _) => String::new(),
            };
            let live = race.live_seconds.filter(|_| entry.winner);
            let [median, p95, live] =
                [entry.median_seconds, entry.p95_seconds, live].map(milliseconds);
            let step = std::mem::take(&mut step);
            table.add_row([step, entry.candidate.clone(), median, p95, live, result]);
        }
    }
    for column in table.column_iter_mut().skip(2).take(3) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table
}
