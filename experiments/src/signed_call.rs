//! The call that a committee signs, and the one that the built-in proofs attest.

use alloy_primitives::{Address, U256, address, keccak256};
use alloy_sol_types::{SolCall, SolValue, sol};
use extfield_circuits::xmss::{Committee, Message, ROWS_PER_MEMBER, Tally, TestSigner};
use extfield_prover::air::Instance;

use crate::parallel;

/// The first dev account, which deploys a verifier and then its `Committee`.
pub(crate) const DEPLOYER: Address = address!("f39Fd6e51aad88F6F4ce6aB8827279cffFb92266");
pub(crate) const CHAIN_ID: u64 = 31_337;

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

/// A payment to the deployer, so that one proof serves the verifier's row and the `Committee`'s.
pub(crate) fn example_call() -> Call {
    Call { to: DEPLOYER, value: 1, data: Vec::new(), slot: 1 }
}

/// A full committee, of which all sign the example's call.
pub(crate) fn example(height: usize, seed: u64) -> Instance {
    let (call, seats) = (example_call(), height / ROWS_PER_MEMBER);
    let message = call.message(CHAIN_ID, DEPLOYER.create(1));
    let signed = |&member: &usize| {
        let signer = TestSigner::new(seed << 32 | member as u64, call.slot..=call.slot);
        (signer.public_key(), signer.sign(&message, call.slot).expect("it has the slot"))
    };
    let signatures = parallel::map(&Vec::from_iter(0..seats), signed);
    let keys: Vec<_> = signatures.iter().map(|&(key, _)| key).collect();
    let committee = Committee::new(&keys).expect("seeds give distinct keys");
    let mut tally = Tally::new(&committee, message, call.slot);
    tally.add(&signatures);
    tally.instance(seats).expect("each member has a seat")
}
