//! Rebuilds what is committed but derived: proofs, artifacts, rendered Solidity and the docs' tables.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use extfield_precompiles::{Operation, PrecompileSet};
use extfield_prover::{Field, Proof, ProofVersion, Workload};
use extfield_verifier_sol::Sources;
use extfield_verifier_sol::build::{
    Solc, Store, application_sources, committee_sources, costs_sources, groth16_sources,
    rival_sources, unpacker_sources,
};

use crate::report::ablation::{STEPS, Variants};
use crate::report::builds::{Builds, verifier};
use crate::report::rows::arms;
use crate::report::{Case, break_even, costs, openings, selection};
use crate::workloads::{BUILT_IN, BuiltIn};
use crate::{Error, Progress, Report, ReportOptions, rendered};

/// Brings the checkout at `root` up to date, and tells `log` what it does.
///
/// With `everything`, artifacts that seem fresh are compiled again too.
pub fn refresh(
    root: &Path,
    everything: bool,
    progress: &dyn Progress,
    log: impl Fn(String) + Sync,
) -> Result<(), Error> {
    let (store, solc) = (Store::new(root.join("verifier-sol/artifacts")), Solc::new(None));
    let wanted = wanted_sources()?;
    if everything {
        solc.check()?;
        store.retain(&[])?;
        Store::new(root.join("verifier-sol/tests/artifacts")).retain(&[])?;
    }
    rendered::refresh(root, everything, &log)?;
    log("checking the tests' contracts".to_owned());
    refresh_test_contracts(root)?;
    store.fill(&wanted, &solc, |label| log(format!("compiling {label}")))?;
    store.retain(&wanted)?;

    let case = |entry: &BuiltIn| {
        let (workload, folder) = (&entry.workload(), root.join("experiments/proofs"));
        let proofs = (0..entry.proofs).map(|seed| {
            proof(&folder.join(entry.proof_file(seed)), workload, || progress.prove(workload, seed))
        });
        let many = entry.many_points.then(|| {
            proof(&folder.join(entry.many_points_file()), workload, || {
                log(format!("proving {} at many points", entry.name));
                openings::prove(workload)
            })
        });
        Ok(Case::new(workload, &proofs.collect::<Result<Vec<_>, _>>()?, many.transpose()?))
    };
    let cases = BUILT_IN.iter().map(case).collect::<Result<Vec<_>, Error>>()?;
    let builds = Builds::new(solc, Some(store));
    let report = Report::measure(&builds, &cases, &ReportOptions::default(), progress)?;

    // The binary has the new artifacts only after its next build.
    for (name, text) in report.files()? {
        let path = root.join("target/report").join(name);
        fs::create_dir_all(path.parent().expect("it lies in a folder"))?;
        fs::write(path, text)?;
    }
    fs::write(root.join("docs/bill.svg"), report.fork_chart("whir-tiny")?)?;
    fs::write(root.join("docs/signatures.svg"), report.signature_chart()?)?;
    fs::write(root.join("docs/break-even.svg"), break_even::chart(&report.break_even)?)?;
    let docs = fs::read_dir(root.join("docs"))?.map(|entry| entry.map(|entry| entry.path()));
    let others = ["README.md", "EIP-draft.md"].map(|name| Ok(root.join(name)));
    for path in docs.chain(others) {
        let path = path?;
        if path.is_file() && path.extension().is_some_and(|extension| extension == "md") {
            let page = fs::read_to_string(&path)?;
            let updated = report.update_page(&page)?;
            if updated != page {
                log(format!("updating {}", path.display()));
                fs::write(path, updated)?;
            }
        }
    }
    Ok(())
}

/// Fits the sweep's gas model to the verifier as it now is.
pub fn refit(root: &Path, fields: &[Field], progress: &dyn Progress) -> Result<(), Error> {
    let model = crate::sweep::fit::fit(fields, &Solc::new(None), progress)?;
    Ok(fs::write(root.join("experiments/src/sweep/gas-model.json"), model)?)
}

/// Only the tests know their contracts, so one of them compiles those that are stale.
fn refresh_test_contracts(root: &Path) -> Result<(), Error> {
    let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["test", "--quiet", "--release", "--workspace", "--test", "evm"])
        .args(["--", "--nocapture", "builds::"])
        .env("EXTFIELD_RECOMPILE", "1")
        .current_dir(root)
        .status()?;
    let failed = || Error::Check("the tests' contracts could not be compiled".to_owned());
    status.success().then_some(()).ok_or_else(failed)
}

/// The committed proof, made anew if it is missing or no longer verifies.
fn proof(
    path: &Path,
    workload: &Workload,
    make: impl Fn() -> Result<Proof, Error>,
) -> Result<Proof, Error> {
    let committed = fs::read(path).ok().and_then(|file| Proof::decode(&file).ok());
    if let Some(proof) = committed.filter(|p| extfield_prover::verify_exact(workload, p).is_ok()) {
        return Ok(proof);
    }
    let proof = make()?;
    fs::write(path, proof.encode())?;
    Ok(proof)
}

/// Everything that the default report compiles, and its verifiers in format 1, with a label for its file.
fn wanted_sources() -> Result<Vec<(String, Sources)>, Error> {
    let mut wanted = vec![("costs".to_owned(), costs_sources(costs::FIELD).map_err(Error::input)?)];
    let contracts =
        [committee_sources(), application_sources(), groth16_sources(), unpacker_sources()]
            .into_iter()
            .chain(rival_sources());
    wanted.extend(contracts.map(|sources| (sources.contract().1.to_lowercase(), sources)));
    for (index, entry) in BUILT_IN.iter().enumerate() {
        let (name, workload) = (entry.name, entry.workload());
        for arm in arms(&workload)? {
            wanted.push((format!("{name}.{}", arm.name()), verifier(&workload, arm.set())?));
            // The first release gave these without a compiler.
            let old = workload.with_proof_version(ProofVersion::V1).ok();
            if let Some(old) = old.filter(|old| *old != workload) {
                wanted
                    .push((format!("{name}.format-1.{}", arm.name()), verifier(&old, arm.set())?));
            }
        }
        wanted.push((format!("{name}.all"), verifier(&workload, &PrecompileSet::all())?));
        let label = |operation: Operation| operation.name().to_lowercase().replace('_', "-");
        for (operation, set) in selection::all_but().into_iter().filter(|_| entry.necessity) {
            wanted
                .push((format!("{name}.all-but-{}", label(operation)), verifier(&workload, &set)?));
        }
        for (step, (_, operations)) in STEPS.iter().enumerate().filter(|_| entry.ablation) {
            let operation = label(operations[0]);
            for (variant, set) in Variants::of(step, index == 0).labelled() {
                wanted.push((format!("{name}.{variant}-{operation}"), verifier(&workload, &set)?));
            }
        }
    }
    Ok(wanted)
}

#[cfg(test)]
pub(crate) mod tests {
    use extfield_verifier_sol::build::Artifact;

    use super::*;
    use crate::workloads::{committed_many_points, committed_proofs};

    pub(crate) const REMEDY: &str = "run `cargo xtask`";

    #[test]
    fn no_artifact_is_stale() {
        for (label, sources) in wanted_sources().unwrap() {
            let inputs = extfield_verifier_sol::built_in_artifact(&sources)
                .unwrap()
                .map(|artifact| artifact.inputs());
            assert_eq!(inputs, Some(Artifact::hash_inputs(&sources)), "{label} is stale: {REMEDY}");
        }
    }

    #[test]
    fn plonky3_accepts_every_committed_proof() {
        for entry in BUILT_IN {
            let workload = entry.workload();
            assert_eq!(workload.name(), entry.name);
            let proofs = committed_proofs(&workload);
            assert_eq!(proofs.len() as u64, entry.proofs, "{} lacks a proof: {REMEDY}", entry.name);
            let many = committed_many_points(&workload);
            assert_eq!(many.is_some(), entry.many_points, "{}: {REMEDY}", entry.name);
            for proof in proofs.into_iter().chain(many) {
                extfield_prover::verify_exact(&workload, &proof).unwrap();
            }
        }
    }
}
