//! The files that contracts and scenarios name.

use std::path::Path;
use std::sync::Arc;

use alloy_primitives::hex;
use extfield_experiments::{Arithmetic, input, verifier, workloads};
use extfield_measure::{CalldataForm, Contract, Error, Reader, References};
use extfield_solc::Solc;
use extfield_verifier_sol::obtain_artifact;
use serde_json::Value;

use super::calldata;

#[derive(Clone, Debug)]
pub struct Input;

impl Reader for Input {
    fn text(&self, path: &Path, limit: u64) -> Result<String, Error> {
        input::read_text(path, limit).map_err(Error::input)
    }
}

impl References for Input {
    fn reader(&self) -> Arc<dyn Reader> {
        Arc::new(self.clone())
    }

    fn calldata(&self, path: &Path, form: Option<CalldataForm>) -> Result<Vec<u8>, Error> {
        calldata::read(path, form)
    }

    fn part(&self, path: &Path, part: Option<&str>) -> Result<Value, Error> {
        let proof = input::read_proof(path).map_err(Error::input)?;
        let mut parts = proof.statement().parts();
        parts.insert("proof".to_owned(), hex::encode_prefixed(proof.bytes()).into());
        let part = part.unwrap_or("proof");
        parts.remove(part).ok_or_else(|| {
            let names = Vec::from_iter(parts.keys().map(String::as_str)).join(", ");
            Error::Input(format!("this proof has no part {part:?}; its parts are {names}"))
        })
    }

    fn built(
        &self,
        workload: &str,
        arithmetic: Option<&str>,
        solc: &Solc,
    ) -> Result<Contract, Error> {
        let workload = workloads::load(workload).map_err(Error::input)?;
        let arithmetic = arithmetic.map_or(Ok(Arithmetic::precompiles()), Arithmetic::load);
        let sources = verifier(&workload, arithmetic.map_err(Error::input)?.set());
        Ok(Contract::from(&obtain_artifact(&sources.map_err(Error::input)?, solc)?))
    }
}
