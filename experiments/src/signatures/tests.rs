//! The contracts, on a node of Osaka.

use alloy_primitives::{Address, B256, Bytes, U256, bytes, keccak256};
use alloy_sol_types::{SolCall, SolValue, sol};
use extfield_circuits::xmss::{Root, Statement};
use extfield_measure::Contract;
use extfield_node::{Config, Hardfork, Node, Rules};
use extfield_precompiles::PrecompileSet;
use extfield_rpc::{Client, ClientError};
use extfield_solc::Sources;
use extfield_systems::verifier_sources;
use extfield_verifier_sol::{built_in_artifact, committee_sources, rival_sources};
use serde_json::{Value, json};

use super::sizes::serving;
use super::{committee, rivals};
use crate::signed_call::{CHAIN_ID, Call, DEPLOYER, example_call};
use crate::workloads::committed_proofs;

sol! {
    function message(address to, uint256 value, bytes data, uint32 slot) returns (bytes32);
    function replace(address verifier, bytes32 root, uint32 threshold);
}

/// A verifier whose proof is the hash of the 19 public values, so that a test can make many.
const MOCK_CODE: Bytes = bytes!("61026060645f376102605f206102e435145f5260205ff3");
const MOCK: Address = Address::repeat_byte(0x77);
const PAYEE: Address = Address::repeat_byte(0x88);

fn node(chain_id: u64) -> (Node, Client) {
    let rules = Rules::new(Hardfork::Osaka, PrecompileSet::none()).with_chain_id(chain_id);
    let node = Node::start(Config::new(rules)).unwrap();
    let client = node.client();
    client.request::<Value>("anvil_setCode", json!([MOCK, MOCK_CODE])).unwrap();
    (node, client)
}

fn contract(sources: &Sources) -> Contract {
    Contract::from(&built_in_artifact(sources).unwrap().expect("run `cargo xtask`"))
}

fn deploy(client: &Client, sources: &Sources) -> Address {
    contract(sources).deploy(|code| client.deploy(code).map(|(address, _)| address)).unwrap()
}

fn account(client: &Client, members: (Address, Root, u32)) -> Address {
    committee::deploy(client, &contract(&committee_sources()), members).unwrap()
}

fn root(byte: u8) -> Root {
    B256::repeat_byte(byte).to_string().parse().unwrap()
}

fn payment(slot: u32) -> Call {
    Call { to: PAYEE, value: 2, data: vec![1, 2, 3], slot }
}

fn mock_proved(call: &Call, account: Address, root: Root, signers: u32) -> Vec<u8> {
    let message = call.message(CHAIN_ID, account);
    let values = Statement { message, slot: call.slot, root, signers }.public_values();
    let words = values.iter().flat_map(SolValue::abi_encode);
    call.execute(signers, &keccak256(Vec::from_iter(words))[..])
}

fn refusal(client: &Client, to: Address, calldata: &[u8]) -> Value {
    match client.call(to, calldata) {
        Err(ClientError::Rpc { data: Some(data), .. }) => data,
        other => panic!("it should have reverted: {other:?}"),
    }
}

fn error(name: &str) -> Value {
    json!(Bytes::copy_from_slice(&keccak256(format!("{name}()"))[..4]))
}

fn balance(client: &Client, of: Address) -> u64 {
    client.request::<U256>("eth_getBalance", json!([of, "latest"])).unwrap().to()
}

#[test]
fn a_real_proof_serves_one_call_of_one_contract_on_one_chain() {
    let workload = serving(1).next().unwrap();
    let proof = &committed_proofs(&workload)[0];
    let Statement { root, signers, .. } = committee::statement(proof).unwrap();
    let sources = verifier_sources(&workload, &PrecompileSet::none()).unwrap();
    let calldata = example_call().execute(signers, proof.bytes());

    let (_node, client) = &node(CHAIN_ID + 1);
    refusal(client, account(client, (deploy(client, &sources), root, 1)), &calldata);

    let (_node, client) = &node(CHAIN_ID);
    let verifier = deploy(client, &sources);
    let [ours, twin] = [(); 2].map(|()| account(client, (verifier, root, 1)));
    refusal(client, twin, &calldata);
    for other in [
        Call { to: PAYEE, ..example_call() },
        Call { value: 2, ..example_call() },
        Call { data: vec![0], ..example_call() },
        Call { slot: 2, ..example_call() },
    ] {
        refusal(client, ours, &other.execute(signers, proof.bytes()));
    }
    refusal(client, ours, &example_call().execute(signers + 1, proof.bytes()));

    assert!(client.send(ours, &calldata).unwrap().success);
    assert_eq!(balance(client, ours), 0xff);
    assert_eq!(refusal(client, ours, &calldata), error("SlotPassed"));
}

#[test]
fn slots_only_rise_and_the_threshold_holds() {
    let (_node, client) = &node(CHAIN_ID);
    let at = account(client, (MOCK, root(1), 3));
    let pay = |slot, signers| mock_proved(&payment(slot), at, root(1), signers);

    let Call { to, value, data, slot } = payment(70_001);
    let asked = messageCall { to, value: U256::from(value), data: data.into(), slot };
    let message = client.call(at, &asked.abi_encode()).unwrap();
    assert_eq!(message[..], payment(slot).message(CHAIN_ID, at).to_bytes());

    assert_eq!(refusal(client, at, &pay(0, 2)), error("TooFewSigners"));
    assert_eq!(refusal(client, at, &mock_proved(&payment(0), at, root(2), 3)), error("WrongProof"));
    for (slot, signers) in [(0, 3), (70_001, 4), (u32::MAX, 3)] {
        assert!(client.send(at, &pay(slot, signers)).unwrap().success);
        for passed in [0, slot] {
            assert_eq!(refusal(client, at, &pay(passed, 3)), error("SlotPassed"));
        }
    }
    assert_eq!(balance(client, PAYEE), 6);
}

#[test]
fn a_call_that_fails_leaves_its_slot_open() {
    let (_node, client) = &node(CHAIN_ID);
    let at = account(client, (MOCK, root(1), 1));
    let calldata = mock_proved(&Call { value: 0x101, ..payment(5) }, at, root(1), 1);
    assert!(!client.send_with_gas(at, &calldata, 1_000_000).unwrap().success);
    client.request::<Value>("anvil_setBalance", json!([at, "0x101"])).unwrap();
    assert!(client.send(at, &calldata).unwrap().success);
}

#[test]
fn a_call_cannot_use_its_own_slot_again() {
    let (_node, client) = &node(CHAIN_ID);
    let at = account(client, (MOCK, root(1), 1));
    let inner = mock_proved(&payment(5), at, root(1), 1);
    let outer = mock_proved(&Call { to: at, value: 0, data: inner, slot: 5 }, at, root(1), 1);
    assert_eq!(refusal(client, at, &outer), error("SlotPassed"));
}

#[test]
fn only_the_committee_replaces_itself() {
    let (_node, client) = &node(CHAIN_ID);
    let at = account(client, (MOCK, root(1), 1));
    let replace = |verifier, byte, threshold| {
        replaceCall { verifier, root: B256::repeat_byte(byte), threshold }.abi_encode()
    };
    let signed = |data| mock_proved(&Call { to: at, value: 0, data, slot: 3 }, at, root(1), 1);

    assert_eq!(refusal(client, at, &replace(MOCK, 2, 2)), error("NotTheCommittee"));
    for (data, fault) in [
        (replace(DEPLOYER, 2, 2), "NoVerifier"),
        (replace(MOCK, 0, 2), "WrongRoot"),
        (replace(MOCK, 0x7f, 2), "WrongRoot"),
        (replace(MOCK, 2, 0), "WrongThreshold"),
        (replace(MOCK, 2, 1025), "WrongThreshold"),
    ] {
        assert_eq!(refusal(client, at, &signed(data)), error(fault));
    }
    assert!(client.send(at, &signed(replace(MOCK, 2, 2))).unwrap().success);
    for (slot, members, signers, fault) in
        [(4, 1, 2, "WrongProof"), (4, 2, 1, "TooFewSigners"), (3, 2, 2, "SlotPassed")]
    {
        let calldata = mock_proved(&payment(slot), at, root(members), signers);
        assert_eq!(refusal(client, at, &calldata), error(fault));
    }
    assert!(client.send(at, &mock_proved(&payment(4), at, root(2), 2)).unwrap().success);
}

#[test]
fn the_ecdsa_rival_counts_only_good_signatures() {
    let (_node, client) = &node(CHAIN_ID);
    let at = deploy(client, &rival_sources()[0]);
    let accepts = |change: &dyn Fn(&mut rivals::Ecdsa::verifyCall)| {
        let mut call = rivals::ecdsa(B256::repeat_byte(1), 3);
        change(&mut call);
        client.call(at, &call.abi_encode()).unwrap()[31] == 1
    };
    let absent = [B256::ZERO, rivals::key(1).address().into_word()];
    assert!(accepts(&|_| {}));
    assert!(accepts(&|call| (call.members[1], call.threshold) = (absent, U256::from(2))));
    assert!(!accepts(&|call| call.members[1] = absent));
    assert!(!accepts(&|call| call.members[1] = call.members[0]));
    assert!(!accepts(&|call| call.members[1][0] = B256::repeat_byte(0xff)));
    assert!(!accepts(&|call| call.message[0] ^= 1));
}

#[test]
fn the_bls_rival_hashes_as_the_consensus_layer_does_and_checks_the_pairing() {
    let (_node, client) = &node(CHAIN_ID);
    let (at, message) = (deploy(client, &rival_sources()[1]), B256::repeat_byte(1));
    let point = client.call(at, &rivals::Bls::hashToCurveCall { message }.abi_encode()).unwrap();
    // The real part of x, from py_ecc's `hash_to_G2`.
    assert_eq!(
        point[80..128],
        bytes!(
            "03eebb663a58a47bd3348f573d40c04cc82db73a70f588c45b84b683f1dfb8a3c1dde4567dc7d24a5ac646be05d16747"
        )[..]
    );

    let good = rivals::bls(client, at, message, 3).unwrap();
    let fewer = rivals::bls(client, at, message, 2).unwrap().signature;
    let accepts = |call: rivals::Bls::verifyCall| client.call(at, &call.abi_encode()).unwrap()[31];
    assert_eq!(accepts(good.clone()), 1);
    assert_eq!(accepts(rivals::Bls::verifyCall { signature: fewer, ..good }), 0);
    assert_eq!(accepts(rivals::Bls::verifyCall { message: B256::ZERO, ..good }), 0);
    let (key, signature) = Default::default();
    assert_eq!(accepts(rivals::Bls::verifyCall { message, key, signature }), 0);
}
