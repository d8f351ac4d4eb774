//! The committed artifacts, with which the built-in workloads need no compiler.

use extfield_solc::{Artifact, BuildError, Solc, Sources};
use include_dir::{Dir, include_dir};
use miniz_oxide::inflate::decompress_to_vec_zlib;

/// Compressed by the build script, and named by the hash of their inputs.
static PACKED: Dir<'_> = include_dir!("$OUT_DIR/artifacts");

/// The artifact of these very sources, if this crate embeds it.
pub fn built_in_artifact(sources: &Sources) -> Result<Option<Artifact>, BuildError> {
    let name = format!("{:x}", Artifact::hash_inputs(sources));
    let Some(file) = PACKED.get_file(&name) else { return Ok(None) };
    match decompress_to_vec_zlib(file.contents()) {
        Ok(json) => Artifact::decode(&name, &json).map(Some),
        Err(error) => Err(BuildError::Artifact { name, reason: error.to_string() }),
    }
}

/// The embedded artifact of these sources, or else a fresh one.
pub fn obtain_artifact(sources: &Sources, solc: &Solc) -> Result<Artifact, BuildError> {
    built_in_artifact(sources)?.map_or_else(|| solc.compile(sources), Ok)
}
