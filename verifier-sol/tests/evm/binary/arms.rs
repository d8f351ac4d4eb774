//! The three builds of each test workload, and what their constructors demand.

use alloy_primitives::Bytes;
use alloy_sol_types::{SolError, sol};
use extfield_air::Constraints;
use extfield_binary::Basis;
use extfield_binary::whir::{Parameters, Schedule};
use extfield_precompiles::PrecompileSet;
use extfield_prover::{Workload, prove};
use extfield_solc::{Artifact, Sources};
use extfield_systems::{calldata, verifier_sources};
use revm::database::InMemoryDB;
use serde_json::{Value, json};

use super::small::{BASES, Counter, grinding, parameters, stark};
use crate::builds;
use crate::chain::Contract;
use crate::proofs::{accepted, refused};

sol! {
    error MissingOpcode();
    error OpcodeNotSwapped();
    error MissingPrecompile(address precompile);
}

pub const COUNTER_HEIGHT: usize = 256;

pub struct Arm {
    pub name: &'static str,
    pub basis: Basis,
    pub set: PrecompileSet,
}

pub fn arms() -> [Arm; 3] {
    [
        Arm { name: "software", basis: Basis::Ghash, set: PrecompileSet::none() },
        Arm { name: "precompiles", basis: Basis::Ghash, set: PrecompileSet::all() },
        Arm { name: "mulfield", basis: Basis::Mulfield, set: PrecompileSet::mulfield() },
    ]
}

/// Three oracles with work everywhere; one oracle with the longest final polynomial; no work, no
/// final variables and whole digests; and an AIR.
pub fn workloads(basis: Basis) -> [Workload; 4] {
    let opening = |name, parameters| Workload::new(name, Schedule::new(parameters).unwrap());
    let (single, plain) = (parameters(basis, 9, &[3], &[4]), parameters(basis, 7, &[7], &[7]));
    let counter = stark(Counter::constraints(), COUNTER_HEIGHT, basis);
    let all = [
        Workload::new("binary-ground", grinding(basis)),
        opening("binary-single", Parameters { security_level: 16, pow_bits: 2, ..single }),
        opening("binary-plain", Parameters { pow_bits: 0, digest_bytes: 32, ..plain }),
        Workload::new("binary-counter", counter.with_example(|_| Counter::trace(COUNTER_HEIGHT))),
    ];
    all.map(Result::unwrap)
}

impl Arm {
    pub fn sources(&self, workload: &Workload) -> Sources {
        verifier_sources(workload, &self.set).unwrap()
    }

    pub fn deploy(&self, sources: &Sources) -> Contract {
        Contract::deploy(&builds::artifact(sources), &self.set)
    }

    /// The kernels of an AIR's verifier, with the lookups that software has for long sums.
    pub fn kernels(&self) -> Sources {
        let wide = stark(wide(), 128, self.basis);
        let sources = self.sources(&Workload::new("binary-kernels", wide).unwrap());
        sources
            .with_file("BinaryKernels.sol", include_str!("../../BinaryKernels.sol"))
            .with_contract("BinaryKernels.sol", "BinaryKernels")
            .with_tables(Vec::new())
    }
}

/// The counter, with so many unused columns that their sum is a long one.
fn wide() -> Constraints {
    let mut file: Value = serde_json::from_slice(&Counter::constraints().encode()).unwrap();
    file["tables"][0]["width"] = json!(1200);
    Constraints::decode(file.to_string().as_bytes()).unwrap()
}

/// The opcode's sources, as solc alone would build them.
fn unswapped() -> Sources {
    let swapped = arms()[2].sources(&workloads(Basis::Mulfield)[1]);
    let (file, name) = swapped.contract();
    let empty = Sources::default().with_contract(file, name);
    swapped.files().iter().fold(empty, |sources, (path, text)| sources.with_file(path, text))
}

pub fn wanted() -> Vec<(String, Sources)> {
    let mut wanted = vec![("binary-single.unswapped".to_owned(), unswapped())];
    for arm in arms() {
        let verifier = |one: Workload| (format!("{}.{}", one.name(), arm.name), arm.sources(&one));
        wanted.extend(workloads(arm.basis).map(verifier));
        wanted.push((format!("binary-kernels.{}", arm.name), arm.kernels()));
    }
    wanted
}

fn refusal(artifact: &Artifact, set: &PrecompileSet) -> Option<Bytes> {
    Contract::deploy_on(InMemoryDB::default(), artifact, set).err()
}

#[test]
fn each_build_demands_just_what_it_calls() {
    for arm in arms() {
        for workload in workloads(arm.basis) {
            let (verifier, label) = (arm.deploy(&arm.sources(&workload)), workload.name());
            let call = calldata(&prove(&workload, 0).unwrap());
            assert_eq!(verifier.demanded, verifier.precompiles_called(&call), "{label}");
            assert_eq!(verifier.demanded.is_empty(), arm.name != "precompiles", "{label}");
            let on_stock_chain = verifier.after_fork(&PrecompileSet::none()).call(&call);
            match arm.name {
                "software" => assert_eq!(on_stock_chain, accepted()),
                "precompiles" => assert_eq!(on_stock_chain, refused("PrecompileFailed")),
                _ => assert_eq!(on_stock_chain, refused("OpcodeNotFound")),
            }
        }
    }
}

#[test]
fn a_chain_without_the_arithmetic_is_told_so_by_the_constructor() {
    let [_, precompiles, opcode] = arms();
    for (ours, theirs) in workloads(Basis::Ghash).iter().zip(&workloads(Basis::Mulfield)) {
        let error = refusal(&builds::artifact(&precompiles.sources(ours)), &opcode.set).unwrap();
        assert!(MissingPrecompile::abi_decode(&error).is_ok(), "{error}");
        let error = refusal(&builds::artifact(&opcode.sources(theirs)), &PrecompileSet::all());
        assert_eq!(error.unwrap()[..], MissingOpcode::SELECTOR);
    }
}

#[test]
fn a_division_in_place_of_the_opcode_does_not_deploy() {
    let error = refusal(&builds::artifact(&unswapped()), &arms()[2].set);
    assert_eq!(error.unwrap()[..], OpcodeNotSwapped::SELECTOR);
}

#[test]
fn a_build_in_the_wrong_basis_is_refused_with_the_remedy() {
    let [software, precompiles, opcode] = arms();
    let [ghash, mulfield] = BASES.map(|basis| workloads(basis)[0].clone());
    let fault = |workload, arm: &Arm| verifier_sources(workload, &arm.set).unwrap_err().to_string();
    assert!(fault(&ghash, &opcode).contains("set `basis = \"mulfield\"`"));
    assert!(fault(&mulfield, &software).contains("set `basis = \"ghash\"`"));
    assert!(verifier_sources(&mulfield, &precompiles.set).is_ok());
}
