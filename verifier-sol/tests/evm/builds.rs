//! Every contract that the tests run. `EXTFIELD_RECOMPILE=1` compiles the stale ones first.

use std::env;
use std::sync::LazyLock;

use extfield_precompiles::{Field, Operation, PrecompileSet};
use extfield_prover::Workload;
use extfield_solc::Sources;
use extfield_solc::{Artifact, Solc, Store};
use extfield_systems::verifier_sources;

use crate::chain::Contract;

const WORKLOADS: [&str; 6] = [
    include_str!("../workloads/small.toml"),
    include_str!("../workloads/wide.toml"),
    include_str!("../workloads/single.toml"),
    include_str!("../workloads/ground.toml"),
    include_str!("../workloads/babybear.toml"),
    include_str!("../workloads/long-nonce.toml"),
];

static STORE: LazyLock<Store> = LazyLock::new(|| {
    let store = Store::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/artifacts"));
    if env::var_os("EXTFIELD_RECOMPILE").is_some() {
        let wanted = wanted();
        store.retain(&wanted).unwrap();
        let compiled =
            store.fill(&wanted, &Solc::new(None), |label| eprintln!("compiling {label}"));
        compiled.unwrap_or_else(|error| panic!("{error}"));
    }
    store
});

fn wanted() -> Vec<(String, Sources)> {
    let mut wanted = Vec::new();
    for (name, set) in sets() {
        let whir = workloads().into_iter().chain(crate::nonces::workloads());
        let whir = whir.chain([crate::commitment::forgeable()]);
        for workload in whir.chain(crate::circle::workloads()) {
            let sources =
                verifier_sources(&workload, &set).unwrap_or_else(|error| panic!("{error}"));
            wanted.push((format!("{}.{name}", workload.name()), sources));
        }
        for field in Field::PRIME.iter().copied() {
            wanted.push((format!("libraries-{field}.{name}"), library_sources(field, &set)));
        }
    }
    wanted.extend(crate::circle::partial_builds());
    wanted.extend(crate::gf128::wanted());
    wanted.extend(crate::kernels::wanted());
    wanted.extend(crate::air::wanted());
    wanted.extend(crate::binary::wanted());
    wanted.extend(crate::programs::wanted());
    wanted
}

pub fn workloads() -> Vec<Workload> {
    WORKLOADS.map(|text| Workload::from_toml(text).unwrap()).into()
}

/// Between them, these take every kernel of every function.
pub fn sets() -> [(&'static str, PrecompileSet); 3] {
    let older = [Operation::Mul, Operation::MulBatch, Operation::LinProd];
    let newer = older.into_iter().fold(PrecompileSet::all(), |set, older| set.without(older));
    [
        ("software", PrecompileSet::none()),
        ("published", PrecompileSet::published()),
        ("newer", newer),
    ]
}

pub fn library_sources(field: Field, set: &PrecompileSet) -> Sources {
    let libraries = extfield_verifier_sol::library_sources(field, set).unwrap();
    libraries
        .with_file("Libraries.sol", include_str!("../Libraries.sol"))
        .with_contract("Libraries.sol", "Libraries")
}

pub fn artifact(sources: &Sources) -> Artifact {
    STORE
        .get(sources)
        .unwrap()
        .expect("a stale artifact: run the tests once with EXTFIELD_RECOMPILE=1")
}

pub fn libraries(field: Field, set: &PrecompileSet) -> Contract {
    Contract::deploy(&artifact(&library_sources(field, set)), set)
}

/// The verifier of a workload in each build, on a chain with that build's precompiles.
pub fn verifiers(workload: &Workload) -> Vec<(&'static str, Contract)> {
    let deploy =
        |set| Contract::deploy(&artifact(&verifier_sources(workload, &set).unwrap()), &set);
    sets().map(|(name, set)| (name, deploy(set))).into()
}

#[test]
fn no_artifact_is_stale() {
    for (label, sources) in wanted() {
        assert_eq!(artifact(&sources).inputs(), Artifact::hash_inputs(&sources), "{label}");
    }
}
