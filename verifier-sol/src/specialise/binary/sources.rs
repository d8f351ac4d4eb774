//! The sources of the two verifiers, with the constants of a workload.

use alloy_primitives::hex;
use extfield_precompiles::{Operation, PrecompileSet};
use extfield_solc::Sources;
use minijinja::{Value, context};

use super::arithmetic::{Arithmetic, MULTILINEAR};
use super::checks::Checks;
use super::program::{Kind, Program};
use super::shape::{BinaryAir, BinaryOpening};
use crate::error::SourceError;
use crate::specialise::memory::Map;
use crate::specialise::render::render_files;
use crate::specialise::tables::Tables;
use crate::specialise::{proof, whir};

/// The version of the transcript and of the proof's bytes.
const FORMAT_VERSION: u8 = 2;
/// `Domain.sol` looks up so many bits of an index at a time.
const WINDOW_BITS: usize = 6;
/// From so many terms on, `Planes.sol` evaluates a polynomial for less than Horner's rule in software.
const LONG_SUM: usize = 1152;
/// A bound on an AIR's verifier beside its program. The software build is the longest.
const CODE_BYTES: usize = 22_500;

/// What both verifiers are made of.
const PARTS: &[&str] = &[
    "field/Memory.sol.j2",
    "proof/Arguments.sol",
    "proof/Merkle.sol.j2",
    "proof/Protocol.sol.j2",
    "proof/Queries.sol",
    "binary/Requirements.sol.j2",
    "binary/field",
    "binary/proof",
    "binary/whir",
];

/// The verifier of an opening over GF(2^128), with what `set` serves and the rest in software.
pub fn opening_sources(
    name: &str,
    opening: &BinaryOpening,
    set: &PrecompileSet,
) -> Result<Sources, SourceError> {
    let caller = Caller {
        parts: &["IWhirVerifier.sol", "binary/BinaryWhirVerifier.sol"],
        contract: "BinaryWhirVerifier",
        scales: false,
        longest_sum: 0,
        constants: context! {},
    };
    sources(name, opening, set, caller)
}

/// The verifier of an AIR over bits, with what `set` serves and the rest in software.
pub fn air_sources(
    name: &str,
    air: &BinaryAir,
    set: &PrecompileSet,
) -> Result<Sources, SourceError> {
    let BinaryAir { opening, table, log_height, round_degree, kappa } = air;
    let checks = Checks::of(table, *log_height, opening.oracles[0].variables + kappa.len())?;
    let program = Program::compile(&checks.circuit.gates, &checks.outputs)?;
    let tables = Tables::new(program.bytes(), CODE_BYTES);

    let inputs = &checks.inputs;
    let slots = [
        ("PUBLIC", inputs.public.start),
        ("ALPHA", inputs.alpha),
        ("TAU", inputs.tau.start),
        ("ROW", inputs.row.start),
        ("VALUES", inputs.values.start),
        ("GAMMA", inputs.gamma),
        ("POINT", inputs.point.start),
        ("RESULTS", inputs.point.end),
    ];
    let steps = |kind| program.steps.iter().filter(move |step| step.kind == kind);
    let listing = Kind::ALL.map(|kind| {
        let items: usize = steps(kind).map(|step| step.count).sum();
        format!("{}: {} steps, of {items} items in all", kind.name(), steps(kind).count())
    });
    let air = context! {
        log_height => *log_height,
        round_degree => *round_degree,
        public_values => table.public_values,
        column_values => inputs.values.len(),
        inputs => Value::from_iter(slots.map(|(name, slot)| context! { name, slot })),
        outputs => Value::from_iter(checks.outputs.map(|wire| program.slot(wire))),
        slots => program.slots,
        kinds => Value::from_iter(Kind::ALL.map(Kind::name)),
        kappa => lines(kappa),
        listing => Value::from_iter(listing),
        ..tables.context()
    };
    let caller = Caller {
        parts: &[
            "air/Program.sol.j2",
            "binary/air",
            "binary/IBinaryAirVerifier.sol",
            "binary/BinaryAirVerifier.sol.j2",
        ],
        contract: "BinaryAirVerifier",
        scales: steps(Kind::Scale).next().is_some(),
        longest_sum: steps(Kind::Evaluate)
            .fold(inputs.values.len(), |most, step| most.max(step.count)),
        constants: context! { air },
    };
    Ok(sources(name, opening, set, caller)?.with_tables(tables.initcodes()))
}

/// A protocol that ends with WHIR.
struct Caller {
    parts: &'static [&'static str],
    contract: &'static str,
    /// Whether it calls `Products.scale`.
    scales: bool,
    /// The most terms that it gives `Products.evaluate`.
    longest_sum: usize,
    constants: Value,
}

fn sources(
    name: &str,
    opening: &BinaryOpening,
    set: &PrecompileSet,
    caller: Caller,
) -> Result<Sources, SourceError> {
    let (arithmetic, oracles) = (Arithmetic::new(opening.field, set)?, opening.oracles);
    whir::check_queries(oracles)?;
    let reached = |operation, flags| match operation {
        Operation::InvBatch => oracles.len() > 1,
        Operation::MatVec => flags == MULTILINEAR || caller.scales,
        Operation::TensorProd => oracles.iter().any(|oracle| oracle.ood_samples > 0),
        _ => true,
    };
    let arithmetic_constants = arithmetic.context(reached);

    let deepest = oracles.iter().map(|oracle| oracle.depth).fold(1, usize::max);
    let windows = deepest.div_ceil(WINDOW_BITS);
    let gray = (1_usize..1 << WINDOW_BITS)
        .map(|i| context! { bit => i.trailing_zeros(), entry => i ^ (i >> 1) });
    let rows = oracles.iter().map(|oracle| {
        context! {
            variables => oracle.variables,
            fold => oracle.fold,
            depth => oracle.depth,
            samples => oracle.ood_samples,
            queries => oracle.queries,
            sumcheck_work => oracle.sumcheck_pow_bits,
            query_work => oracle.query_pow_bits,
        }
    });
    let mut memory = Map::new(0);
    let constants = context! {
        digest => proof::digest(&mut memory, opening.digest_bytes, deepest),
        memory => memory.context()?,
        format => context! { version => FORMAT_VERSION, derives_first_entry => false },
        long_sums => (caller.longest_sum >= LONG_SUM && arithmetic.sums_in_software()).then_some(LONG_SUM),
        gray => gray.collect::<Value>(),
        whir => context! {
            name,
            parameter_digest => hex::encode_prefixed(opening.parameter_digest),
            variables => oracles[0].variables,
            final_variables => opening.final_variables,
            oracles => rows.collect::<Value>(),
            windows,
            cantor => lines(&[&[0], &opening.cantor[..windows * WINDOW_BITS]].concat()),
        },
        ..minijinja::value::merge_maps([arithmetic_constants, caller.constants])
    };
    let sources = render_files(&[PARTS, caller.parts].concat(), "binary/", &constants)?;
    let sources = sources.with_contract(format!("{}.sol", caller.contract), caller.contract);
    Ok(if arithmetic.has_opcode() { sources.with_mulfield() } else { sources })
}

/// The elements in hex, three to a line.
fn lines(elements: &[u128]) -> Value {
    let line = |three: &[u128]| String::from_iter(three.iter().map(|one| format!("{one:032x}")));
    elements.chunks(3).map(line).collect()
}
