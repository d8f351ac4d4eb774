//! `extfield price`.

use crate::failure::Outcome;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Ok(())
}
