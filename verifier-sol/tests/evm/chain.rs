//! A contract on an EVM of its own.

use alloy_evm::{Evm, EvmEnv, EvmFactory};
use alloy_primitives::{Address, Bytes, TxKind, keccak256};
use extfield_precompiles::{ExtfieldEvmFactory, PrecompileSet};
use extfield_solc::Artifact;
use revm::context::result::ExecutionResult;
use revm::context::{BlockEnv, CfgEnv, TxEnv};
use revm::database::InMemoryDB;
use revm::primitives::hardfork::SpecId;

pub struct Contract {
    state: InMemoryDB,
    factory: ExtfieldEvmFactory,
    address: Address,
    nonce: u64,
    errors: Vec<String>,
}

/// Cancun has EIP-170's size limit, but no cap on a transaction's gas.
fn environment() -> EvmEnv {
    EvmEnv::new(CfgEnv::new_with_spec(SpecId::CANCUN), BlockEnv::default())
}

fn transaction(nonce: u64, kind: TxKind, data: &[u8]) -> TxEnv {
    TxEnv { nonce, kind, data: data.to_vec().into(), gas_limit: 30_000_000, ..TxEnv::default() }
}

impl Contract {
    pub fn deploy(artifact: &Artifact, set: &PrecompileSet) -> Self {
        let factory = ExtfieldEvmFactory::new(set.clone());
        let mut evm = factory.create_evm(InMemoryDB::default(), environment());
        let mut nonce = 0;
        let mut create = |initcode: &[u8]| {
            let created =
                evm.transact_commit(transaction(nonce, TxKind::Create, initcode)).unwrap();
            nonce += 1;
            created.created_address().unwrap_or_else(|| panic!("{created:?}"))
        };
        let tables =
            Vec::from_iter(artifact.tables().iter().flat_map(|table| create(table).into_word().0));
        let address = create(&[artifact.initcode(), &tables[..]].concat());
        let errors =
            artifact.abi().as_array().unwrap().iter().filter(|item| item["type"] == "error");
        let errors = errors.map(|item| item["name"].as_str().unwrap().to_owned()).collect();
        Self { state: evm.into_db(), factory, address, nonce, errors }
    }

    /// The output of a call, or the name of its error.
    pub fn call(&self, calldata: &[u8]) -> Result<Bytes, String> {
        let mut evm = self.factory.create_evm(self.state.clone(), environment());
        match evm.transact(transaction(self.nonce, self.address.into(), calldata)).unwrap().result {
            ExecutionResult::Success { output, .. } => Ok(output.into_data()),
            ExecutionResult::Revert { output, .. } => {
                let named = self
                    .errors
                    .iter()
                    .find(|name| keccak256(format!("{name}()"))[..4] == output[..]);
                Err(named.cloned().unwrap_or_else(|| output.to_string()))
            }
            ExecutionResult::Halt { reason, .. } => Err(format!("{reason:?}")),
        }
    }
}
