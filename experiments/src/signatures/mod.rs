//! The workloads that prove a committee's signatures, and the call that their examples sign.

pub(crate) mod committee;
pub(crate) mod rivals;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use alloy_primitives::{Address, address};
use extfield_circuits::xmss::{self, Committee, ROWS_PER_MEMBER, Tally, TestSigner};
use extfield_prover::Workload;
use extfield_prover::air::{Constraints, Instance};
use rayon::prelude::*;

use self::committee::Call;
use crate::workloads::BUILT_IN;

/// The first dev account, which deploys a verifier and then its `Committee`.
const DEPLOYER: Address = address!("f39Fd6e51aad88F6F4ce6aB8827279cffFb92266");
const CHAIN_ID: u64 = 31_337;

/// The most members that a workload serves, if it is one of signatures.
pub fn seats(workload: &Workload) -> Option<usize> {
    static CONSTRAINTS: LazyLock<Constraints> = LazyLock::new(xmss::constraints);
    let stark = workload.air().filter(|stark| *stark.constraints() == *CONSTRAINTS)?;
    Some(stark.heights().next()? / ROWS_PER_MEMBER)
}

/// The built-in workloads that serve so many members, the cheapest first.
pub fn serving(members: usize) -> impl Iterator<Item = Workload> {
    let entries = BUILT_IN.iter().filter(|entry| entry.name.starts_with("xmss-"));
    entries.map(|entry| entry.workload()).filter(move |workload| seats(workload) >= Some(members))
}

/// A payment to the deployer, so that one proof serves the verifier's row and the `Committee`'s.
pub(crate) fn example_call() -> Call {
    Call { to: DEPLOYER, value: 1, data: Vec::new(), slot: 1 }
}

/// A full committee, of which all sign the example's call.
pub(crate) fn example(height: usize, seed: u64) -> Instance {
    let (call, seats) = (example_call(), height / ROWS_PER_MEMBER);
    let message = call.message(CHAIN_ID, DEPLOYER.create(1));
    let signed = |member: usize| {
        let signer = TestSigner::new(seed << 32 | member as u64, call.slot..=call.slot);
        (signer.public_key(), signer.sign(&message, call.slot).expect("it has the slot"))
    };
    let signatures: Vec<_> = (0..seats).into_par_iter().map(signed).collect();
    let keys: Vec<_> = signatures.iter().map(|&(key, _)| key).collect();
    let committee = Committee::new(&keys).expect("seeds give distinct keys");
    let mut tally = Tally::new(&committee, message, call.slot);
    tally.add(&signatures);
    tally.instance(seats).expect("each member has a seat")
}
