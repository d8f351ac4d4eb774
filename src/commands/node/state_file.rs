//! Anvil's flags for a state file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use extfield_node::{Node, STATE_FILE_BYTES};

use crate::failure::Outcome;
use crate::files;

#[derive(clap::Args)]
#[command(next_help_heading = "State files, in Anvil's format")]
#[command(group = clap::ArgGroup::new("written").args(["state", "dump_state"]))]
pub struct StateFlags {
    /// Start from this file
    #[arg(long, value_name = "FILE")]
    load_state: Option<PathBuf>,
    /// Write this file when the node stops
    #[arg(long, value_name = "FILE")]
    dump_state: Option<PathBuf>,
    /// Both; the file need not exist yet
    #[arg(long, value_name = "FILE", conflicts_with = "load_state")]
    state: Option<PathBuf>,
    /// Also write it at this interval
    #[arg(long, short, value_name = "SECONDS", requires = "written", value_parser = super::flags::interval)]
    pub state_interval: Option<Duration>,
}

/// A folder stands for `state.json` in it.
fn file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("state.json") } else { path.to_owned() }
}

impl StateFlags {
    fn target(&self) -> Option<PathBuf> {
        self.state.as_deref().or(self.dump_state.as_deref()).map(file)
    }

    /// The file to start from. It also finds out now if the one at the end cannot be written.
    pub fn read(&self) -> Outcome<Option<Vec<u8>>> {
        self.target().map_or(Ok(()), |path| files::check_writable(&path))?;
        let resumed = self.state.as_deref().map(file).filter(|path| path.exists());
        resumed
            .or(self.load_state.as_deref().map(file))
            .map(|path| files::read(&path, STATE_FILE_BYTES))
            .transpose()
    }

    pub fn write(&self, node: &Node) -> Outcome {
        let (Some(path), mut json) = (self.target(), Vec::new()) else { return Ok(()) };
        node.write_state(&mut json).with_context(|| format!("cannot write {}", path.display()))?;
        files::replace(&path, json)
    }
}
