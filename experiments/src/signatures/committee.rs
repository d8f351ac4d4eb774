//! The `Committee` contract, as its users call it.

use alloy_primitives::{Address, B256};
use alloy_sol_types::SolValue;
use extfield_circuits::xmss::{Root, Statement};
use extfield_measure::Contract;
use extfield_prover::Proof;
use extfield_rpc::Client;
use serde_json::{Value, json};

use crate::Error;

pub(crate) fn statement(proof: &Proof) -> Option<Statement> {
    Statement::from_public_values(&proof.statement().public_values()?)
}

/// Deploys the contract, and gives it some wei.
pub(crate) fn deploy(
    client: &Client,
    contract: &Contract,
    (verifier, root, threshold): (Address, Root, u32),
) -> Result<Address, Error> {
    let arguments = (verifier, B256::from(root.to_bytes()), threshold).abi_encode();
    let (address, _) = client
        .deploy(&[contract.initcode(), &arguments[..]].concat())
        .map_err(Error::deployment)?;
    client.request::<Value>("anvil_setBalance", json!([address, "0x100"])).map_err(Error::node)?;
    Ok(address)
}
