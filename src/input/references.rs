//! The files that contracts and scenarios name.

use std::path::Path;
use std::sync::Arc;

use alloy_primitives::hex;
use extfield_experiments::{Arithmetic, verifier};
use extfield_measure::{CalldataForm, Contract, Error, Reader, References};
use extfield_solc::Solc;
use extfield_verifier_sol::obtain_artifact;
use serde_json::Value;

use super::files::Input;
use crate::failure::Failure;

fn unusable(failure: Failure) -> Error {
    Error::Input(failure.message())
}

impl Reader for Input {
    fn text(&self, path: &Path, limit: u64) -> Result<String, Error> {
        Input::text(self, path, limit).map_err(unusable)
    }
}

impl References for Input {
    fn reader(&self) -> Arc<dyn Reader> {
        Arc::new(self.clone())
    }

    fn calldata(&self, path: &Path, form: Option<CalldataForm>) -> Result<Vec<u8>, Error> {
        Input::calldata(self, path, form).map_err(unusable)
    }

    fn part(&self, path: &Path, part: Option<&str>) -> Result<Value, Error> {
        let proof = self.proof(path).map_err(unusable)?;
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
        let workload = self.workload(workload).map_err(unusable)?;
        let arithmetic =
            arithmetic.map_or(Ok(Arithmetic::precompiles()), |name| self.arithmetic(name));
        let sources = verifier(&workload, arithmetic.map_err(unusable)?.set());
        Ok(Contract::from(&obtain_artifact(&sources.map_err(Error::input)?, solc)?))
    }
}
