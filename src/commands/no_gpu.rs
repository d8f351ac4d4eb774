//! What stands for `extfield plan` and the GPU's back ends in a build without them.

use anyhow::anyhow;

use crate::failure::{Failure, Outcome};
use crate::input::Input;

#[derive(clap::Args)]
pub struct Args {
    #[arg(hide = true, allow_hyphen_values = true)]
    flags: Vec<String>,
}

pub fn run(_: Args, _: &Input) -> Outcome {
    Err(refusal())
}

pub fn refusal() -> Failure {
    Failure::input(anyhow!(
        "this extfield was built without the GPU prover; to get it, run \
         `cargo install --locked --features gpu --path .` in the source folder"
    ))
}
