//! Finds or compiles each build of a verifier, and has it verify proofs on a node.

use std::collections::HashMap;
use std::sync::Mutex;

use alloy_primitives::B256;
use extfield_node::Hardfork;
use extfield_precompiles::PrecompileSet;
use extfield_prover::Workload;
use extfield_verifier_sol::Sources;
use extfield_verifier_sol::build::{Artifact, Solc, Store};

use crate::measure::{intrinsic_gas, transact};
use crate::{Contract, Error};

/// Where bytecode comes from: embedded artifacts, then a folder of them, then the compiler.
pub(crate) struct Builds {
    solc: Solc,
    store: Option<Store>,
    compiled: Mutex<HashMap<B256, Artifact>>,
}

impl Builds {
    pub fn new(solc: Solc, store: Option<Store>) -> Self {
        Self { solc, store, compiled: Mutex::default() }
    }

    fn find(&self, sources: &Sources) -> Result<Option<Artifact>, Error> {
        let compiled = self.compiled.lock().expect("no panic under the lock");
        let mut found = compiled.get(&Artifact::hash_inputs(sources)).cloned();
        drop(compiled);
        if found.is_none() {
            found = extfield_verifier_sol::built_in_artifact(sources)?;
        }
        match (found, &self.store) {
            (None, Some(store)) => Ok(store.get(sources)?),
            (found, _) => Ok(found),
        }
    }

    /// Fails now if [`Self::contract`] would fail for want of a compiler.
    pub fn check(&self, sources: &Sources) -> Result<(), Error> {
        match self.find(sources)? {
            Some(_) => Ok(()),
            None => Ok(self.solc.check()?),
        }
    }

    pub fn contract(&self, sources: &Sources) -> Result<Contract, Error> {
        if let Some(artifact) = self.find(sources)? {
            return Ok(Contract::from(&artifact));
        }
        let artifact = self.solc.compile(sources)?;
        let contract = Contract::from(&artifact);
        self.compiled.lock().expect("no panic under the lock").insert(artifact.inputs(), artifact);
        Ok(contract)
    }

    /// The execution gas of each call, from Cancun receipts, which have no floor to hide it.
    pub fn execution_gas(
        &self,
        workload: &Workload,
        set: &PrecompileSet,
        calls: &[&[u8]],
    ) -> Result<Vec<u64>, Error> {
        let contract = self.contract(&verifier(workload, set)?)?;
        let receipts = transact(Hardfork::Cancun, set, &contract, calls)?;
        if !receipts.iter().all(|paid| paid.success) {
            let served: Vec<_> = set.operations().map(|operation| operation.name()).collect();
            let name = workload.name();
            return Err(Error::Check(format!("{name} with {served:?} refused an honest proof")));
        }
        Ok(receipts.iter().zip(calls).map(|(paid, call)| execution_gas(paid.gas, call)).collect())
    }
}

/// What a Cancun receipt charges beyond the base cost and the calldata.
pub(crate) fn execution_gas(receipt_gas: u64, calldata: &[u8]) -> u64 {
    let (base, calldata) = intrinsic_gas(calldata);
    receipt_gas - base - calldata
}

pub(crate) fn verifier(workload: &Workload, set: &PrecompileSet) -> Result<Sources, Error> {
    extfield_verifier_sol::verifier_sources(workload, set)
        .map_err(|error| Error::Input(format!("workload {}: {error}", workload.name())))
}
