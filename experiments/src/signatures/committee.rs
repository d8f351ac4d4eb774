//! The `Committee` contract, as its users call it.

use alloy_primitives::{Address, B256, U256, keccak256};
use alloy_sol_types::{SolCall, SolValue, sol};
use extfield_circuits::xmss::{Message, Root, Statement};
use extfield_node::Client;
use extfield_prover::Proof;
use serde_json::{Value, json};

use crate::{Contract, Error};

sol! {
    function execute(address to, uint256 value, bytes data, uint32 slot, uint32 signers, bytes proof) returns (bytes);
}

/// What members sign.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub to: Address,
    pub value: u64,
    pub data: Vec<u8>,
    pub slot: u32,
}

impl Call {
    /// What the contract's `message` gives.
    pub fn message(&self, chain_id: u64, committee: Address) -> Message {
        let Self { to, value, data, slot } = self;
        let domain = keccak256("extfield/committee/1");
        let fields = (domain, chain_id, committee, *slot, *to, *value, keccak256(data));
        Message::from_hash(keccak256(fields.abi_encode()).0)
    }

    /// The calldata of `execute`.
    pub fn execute(&self, signers: u32, proof: &[u8]) -> Vec<u8> {
        let Self { to, value, data, slot } = self.clone();
        let (value, proof) = (U256::from(value), proof.to_vec().into());
        executeCall { to, value, data: data.into(), slot, signers, proof }.abi_encode()
    }
}

pub(crate) fn statement(proof: &Proof) -> Option<Statement> {
    Statement::from_public_values(proof.public_values()?)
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
