//! Has `extfield-geth` import the blocks, and reads its timings.

use std::io::{BufRead, BufReader, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use alloy_primitives::hex;
use extfield_precompiles::PrecompileSet;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::blocks::{Block, Plan};
use super::options::Options;
use super::timing::{Listener, Sample};
use crate::Error;

/// The blocks as go-ethereum imported them.
#[derive(Debug, Serialize)]
pub(super) struct Imports {
    pub client: String,
    pub blocks: Vec<Block>,
}

#[derive(Deserialize)]
struct Timing {
    client: String,
    code: usize,
    gas_used: u64,
    seconds: f64,
}

fn unusable(program: &Path, cause: impl std::fmt::Display) -> Error {
    let program = program.display();
    Error::Input(format!("cannot run {program}: {cause}; `go build` in geth/ makes extfield-geth"))
}

/// Fails now if [`measure`] would fail for want of the program.
pub(super) fn check(program: &Path) -> Result<(), Error> {
    let help = Command::new(program).arg("--help").output().map_err(|e| unusable(program, e))?;
    let fits = String::from_utf8_lossy(&help.stderr).contains("-time-blocks");
    fits.then_some(()).ok_or_else(|| unusable(program, "it is another program"))
}

/// Each list of timings nominates a worst call of each operation, and the slowest block counts.
pub(super) fn measure(
    program: &Path,
    named: (&'static str, &PrecompileSet),
    timings: &[&[Sample]],
    options: &Options,
    progress: Listener<'_>,
) -> Result<Imports, Error> {
    let (stock, mut client) = (PrecompileSet::none(), String::new());
    let mut plan = Plan::new(&stock, &[named], timings, options);
    let codes = Vec::from_iter(plan.fillings.iter().map(|one| hex::encode_prefixed(&one.code)));
    let mut request = tempfile::tempfile()?;
    let asked = json!({
        "version": 1, "set": named.1.to_toml(), "codes": codes,
        "transactions": plan.transactions, "gas": plan.gas, "passes": plan.passes,
    });
    serde_json::to_writer(&request, &asked).map_err(std::io::Error::from)?;
    request.rewind()?;

    let mut command = Command::new(program);
    let geth = command.arg("--time-blocks").stdin(request).stdout(Stdio::piped()).spawn();
    let mut geth = geth.map_err(|error| unusable(program, error))?;
    let (mut done, total) = (0, plan.passes * codes.len());
    for line in BufReader::new(geth.stdout.take().expect("it is piped")).lines() {
        let timing = serde_json::from_str::<Timing>(&line?).ok();
        let Some(timing) = timing.filter(|timing| timing.code < codes.len()) else { break };
        plan.fillings[timing.code].block.record(timing.gas_used, timing.seconds);
        (client, done) = (timing.client, done + 1);
        progress("blocks in geth", done as f64 / total as f64);
    }
    if !geth.wait()?.success() || done != total {
        return Err(Error::Check(format!("geth timed only {done} of {total} blocks")));
    }
    Ok(Imports { client, blocks: plan.finish() })
}
