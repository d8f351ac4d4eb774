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
        let text = |bytes: &[u8]| Value::String(hex::encode_prefixed(bytes));
        Ok(match part.unwrap_or("proof") {
            "commitment" => text(&proof.commitment()),
            "point" => text(proof.point()),
            "value" => text(&proof.value()),
            "values" => proof.values().iter().map(|value| text(value)).collect(),
            "public_values" => proof.public_values().unwrap_or_default().into(),
            "proof" => text(proof.bytes()),
            other => {
                return Err(Error::Input(format!(
                    "a proof has no part {other:?}; the parts are commitment, point, value, \
                     values, public_values and proof"
                )));
            }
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
