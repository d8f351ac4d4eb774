//! Renders the one Solidity source for a field, a schedule and a set of precompiles.

mod air;
mod circle;
mod field;
mod lanes;
mod linear;
mod memory;
mod operations;
mod proof;
mod whir;
mod yul;

use extfield_precompiles::{Field, PrecompileSet};
use extfield_prover::{ProofVersion, Workload};
use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value, context};

pub use self::air::{air_gas, air_program};
use self::memory::Map;
use crate::Sources;

static SOLIDITY: Dir = include_dir!("$CARGO_MANIFEST_DIR/sol");

/// The files and folders of the field libraries.
const LIBRARIES: &[&str] = &["Operations.sol.j2", "field"];

/// Why there is no Solidity for a workload.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// The workload is beyond what the verifier serves.
    #[error("the Solidity verifier cannot serve this workload: {0}")]
    Unsupported(String),
    /// A fault in this crate's templates.
    #[error("cannot render the Solidity source: {0}")]
    Template(String),
}

impl Sources {
    /// The field libraries alone, calling what `set` serves and doing the rest in software.
    pub fn libraries(field: Field, set: &PrecompileSet) -> Result<Self, SourceError> {
        render(&[], field, set, Map::new(0), context! {})
    }

    /// The verifier of a workload, calling what `set` serves and doing the rest in software.
    pub fn verifier(workload: &Workload, set: &PrecompileSet) -> Result<Self, SourceError> {
        macro_rules! systems {
            ($($protocol:literal => $folder:ident::$system:ident,)*) => {$(
                if let Some(system) = workload.system::<extfield_prover::$folder::$system>() {
                    return $folder::sources(workload.name(), system, set);
                }
            )*};
        }
        extfield_prover::proof_systems!(systems);
        unreachable!("every workload is of a system in the table")
    }
}

/// What the templates know of the proof format.
fn format(version: ProofVersion, derives_first_entry: bool, wide_nonces: bool) -> Value {
    context! { version => version.number(), derives_first_entry, wide_nonces }
}

/// The libraries and `parts`. A `.sol.j2` file is a template, and a `.sol` file is taken as it is.
fn render(
    parts: &[&str],
    field: Field,
    set: &PrecompileSet,
    memory: Map,
    constants: Value,
) -> Result<Sources, SourceError> {
    let fault = |error: minijinja::Error| SourceError::Template(format!("{error:#}"));
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true)
        .build();
    let mut templates = Environment::new();
    templates.set_syntax(syntax.map_err(fault)?);
    templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    templates.set_loader(|path| {
        Ok(SOLIDITY.get_file(path).and_then(|file| file.contents_utf8()).map(String::from))
    });
    templates.add_function("bits", yul::bits);
    templates.add_function("coefficient", yul::coefficient);
    templates.add_function("plus", yul::plus);
    let constants = context! {
        field => field::context(field),
        operations => operations::context(field, set),
        serves => operations::lookup(field, set),
        memory => memory.context()?,
        ..constants
    };

    let files = LIBRARIES.iter().chain(parts).flat_map(|part| {
        SOLIDITY
            .get_file(part)
            .into_iter()
            .chain(SOLIDITY.get_dir(part).into_iter().flat_map(Dir::files))
    });
    let mut sources = Sources::default();
    for file in files {
        let path = file.path().to_string_lossy();
        if let Some(stem) = path.strip_suffix(".sol.j2") {
            let text =
                templates.get_template(&path).and_then(|template| template.render(&constants));
            let text = text.map_err(fault)?;
            // A file that this build does not need renders to nothing.
            if !text.is_empty() {
                sources = sources.with_file(format!("{stem}.sol"), text);
            }
        } else if path.ends_with(".sol") {
            sources = sources.with_file(path, String::from_utf8_lossy(file.contents()));
        }
    }
    Ok(sources)
}
