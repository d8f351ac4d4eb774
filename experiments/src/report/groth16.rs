//! The alternative in use today: wrap the proof in a Groth16 proof, and check that.

use alloy_primitives::{Address, B256, U256, b256, keccak256, uint};
use alloy_sol_types::{SolCall, SolValue, sol};
use extfield_node::{Config, Hardfork, Node, Rules};
use extfield_precompiles::PrecompileSet;
use extfield_rpc::Client;
use extfield_verifier_sol::groth16_sources;

use super::builds::Builds;
use super::signatures::Rival;
use crate::Error;
use crate::signatures::rivals::words;

sol!(function verify(uint256[8] proof, uint256[2] inputs) returns (bool););

/// The order of BN254's groups.
const ORDER: U256 = uint!(0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001_U256);
/// EIP-197's generator of the second group.
const G2: [B256; 4] = [
    b256!("198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2"),
    b256!("1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed"),
    b256!("090689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b"),
    b256!("12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa"),
];

/// The key's logarithms are all one, so A's is the sum of the others.
fn prove(client: &Client) -> Result<verifyCall, Error> {
    let [c, first, second] = [0, 1, 2].map(|i| U256::from_be_bytes(keccak256([i]).0) % ORDER);
    let a = (U256::from(2) + c + first + second) % ORDER;
    let point = |scalar: U256| {
        let product = client.call(Address::with_last_byte(7), &(1, 2, scalar).abi_encode());
        product.map(|point| words::<2>(&point)).map_err(Error::node)
    };
    let proof = [&point(ORDER - a)?[..], &G2, &point(c)?].concat();
    Ok(verifyCall { proof: std::array::from_fn(|i| proof[i].into()), inputs: [first, second] })
}

/// Under Osaka. The contract must refuse the proof for another input.
pub(super) fn measure(builds: &Builds) -> Result<Rival, Error> {
    let rules = Rules::new(Hardfork::Osaka, PrecompileSet::none());
    let node = Node::start(Config::new(rules)).map_err(Error::node)?;
    let (client, contract) = (node.client(), builds.contract(&groth16_sources())?);
    let (address, _) = client.deploy(contract.initcode()).map_err(Error::deployment)?;
    let mut call = prove(&client)?;
    let calldata = call.abi_encode();
    call.inputs[1] += U256::ONE;
    for (data, valid) in [(&calldata, true), (&call.abi_encode(), false)] {
        if client.call(address, data).map_err(Error::node)? != valid.abi_encode() {
            return Err(Error::Check("the Groth16 contract gave a wrong answer".to_owned()));
        }
    }
    let tx_gas = client.send(address, &calldata).map_err(Error::node)?.gas_used;
    Ok(Rival { tx_gas, replay: "replay/groth16".to_owned(), contract, calldata })
}
