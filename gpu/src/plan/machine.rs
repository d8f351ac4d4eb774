//! The machine that a race's result holds for.

use extfield_prover::engine::{Isa, keccak};
use serde::Serialize;

use crate::{Gpu, shader};

/// What the steps compute. A change to any of them must change this text.
const PROTOCOL: &str = "transcript 1; binary trees of big-endian rows in bit-reversed order";

/// All that a race's result depends on, other than its step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Machine {
    /// The card, or `none`.
    pub device: String,
    /// Its driver, with the operating system.
    pub driver: String,
    /// The instructions and the threads that the CPU's candidates ran with.
    pub processor: String,
    /// Of every kernel's source.
    pub shader_hash: String,
    /// Of what the steps compute, and of this release's version.
    pub protocol_hash: String,
}

impl Machine {
    /// This machine and this build.
    pub fn new(gpu: Option<&Gpu>) -> Self {
        let hash = |parts: &[&str]| const_hex::encode(&keccak(parts.concat().as_bytes())[..8]);
        let adapter = gpu.map(Gpu::adapter);
        let driver = adapter.map_or("no driver", |adapter| &adapter.driver);
        Self {
            device: adapter.map_or("none", |adapter| &adapter.name).into(),
            driver: format!("{driver}, {}", std::env::consts::OS),
            processor: format!("{} threads, {}", rayon::current_num_threads(), Isa::best().name()),
            shader_hash: hash(shader::SOURCES),
            protocol_hash: hash(&[PROTOCOL, env!("CARGO_PKG_VERSION")]),
        }
    }
}
