//! The `MULFIELD` opcode in the EVM.

use alloy_evm::{Evm, EvmEnv, EvmFactory};
use extfield_precompiles::mulfield::OPCODE;
use extfield_precompiles::{Backend, ExtfieldEvmFactory, Field, PrecompileSet};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use revm::bytecode::Bytecode;
use revm::bytecode::opcode::*;
use revm::context::result::{ExecutionResult, HaltReason};
use revm::context::{CfgEnv, TxEnv};
use revm::database::InMemoryDB;
use revm::inspector::NoOpInspector;
use revm::primitives::hardfork::SpecId;
use revm::primitives::{Address, U256, uint};
use revm::state::AccountInfo;

use crate::binary::schoolbook;

/// The test cases of Greg Hirsch's draft, at commit 9f1aa39: a, b and their product.
const DRAFT_CASES: [[U256; 3]; 8] = uint! {[
    [0_U256, 0xffffffffffffffffffffffffffffffff_U256, 0_U256],
    [1_U256, 0x0123456789abcdeffedcba9876543210_U256, 0x0123456789abcdeffedcba9876543210_U256],
    [0x8000000000000000_U256, 2_U256, 0x1b_U256],
    [0x10000000000000000_U256, 0x10000000000000000_U256, 0x20000000000000001_U256],
    [0x10000000000000000_U256, 0x20000000000000001_U256, 0x50000000000000002_U256],
    [
        0xdeadbeefcafebabe0123456789abcdef00000000000000000000000000000003_U256,
        0xffffffffffffffffffffffffffffffff00000000000000000000000000000005_U256,
        0xf_U256,
    ],
    [
        0x0123456789abcdef1122334455667788_U256,
        0xfedcba98765432108877665544332211_U256,
        0x6bfe016ed9bc44d6f9b43e74ddd05cd0_U256,
    ],
    [0x0123456789abcdef1122334455667788_U256, 0x4e2d41e3694f04a51009195a7455a396_U256, 1_U256],
]};

/// Runs code with this much gas for its execution, on both backends, with and without an inspector.
fn run(set: &PrecompileSet, spec: SpecId, code: &[u8], gas: u64) -> ExecutionResult {
    let (mut db, contract) = (InMemoryDB::default(), Address::repeat_byte(0xbb));
    let code = Bytecode::new_legacy(code.to_vec().into());
    db.insert_account_info(contract, AccountInfo::default().with_code(code));
    let env = EvmEnv::new(CfgEnv::new_with_spec(spec), Default::default());
    let tx = TxEnv { kind: contract.into(), gas_limit: 21_000 + gas, ..TxEnv::default() };
    let [portable, fastest] = [Backend::Portable, Backend::Avx512].map(|backend| {
        let factory = ExtfieldEvmFactory::new(set.clone()).on(backend);
        let plain = factory.create_evm(&mut db, env.clone()).transact(tx.clone()).unwrap().result;
        let mut inspected = factory.create_evm_with_inspector(&mut db, env.clone(), NoOpInspector);
        assert_eq!(inspected.transact(tx.clone()).unwrap().result, plain);
        plain
    });
    assert_eq!(portable, fastest);
    portable
}

/// The opcode's result, and the word that lay under its operands.
fn product(spec: SpecId, a: U256, b: U256) -> [U256; 2] {
    let code = [
        &[PUSH1, 7, PUSH32][..],
        &b.to_be_bytes::<32>(),
        &[PUSH32],
        &a.to_be_bytes::<32>(),
        &[OPCODE, PUSH0, MSTORE, PUSH1, 32, MSTORE, PUSH1, 64, PUSH0, RETURN],
    ];
    let output = run(&PrecompileSet::mulfield(), spec, &code.concat(), 1000).into_output().unwrap();
    [&output[..32], &output[32..]].map(U256::from_be_slice)
}

fn halt(set: &PrecompileSet, code: &[u8], gas: u64) -> Option<HaltReason> {
    let result = run(set, SpecId::OSAKA, code, gas);
    assert_eq!(result.gas().tx_gas_used(), 21_000 + gas);
    match result {
        ExecutionResult::Halt { reason, .. } => Some(reason),
        _ => None,
    }
}

#[test]
fn it_passes_the_drafts_cases_on_every_fork() {
    for spec in [SpecId::CANCUN, SpecId::PRAGUE, SpecId::OSAKA, SpecId::AMSTERDAM] {
        for [a, b, expected] in DRAFT_CASES {
            assert_eq!(product(spec, a, b), [expected, U256::from(7)]);
            assert_eq!(product(spec, b, a)[0], expected);
        }
    }
}

#[test]
fn it_multiplies_the_low_halves_of_any_words() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..50 {
        let [a, b] = [(); 2].map(|()| U256::from_limbs(rng.random()));
        let expected = schoolbook(Field::Mulfield, a.wrapping_to(), b.wrapping_to());
        assert_eq!(product(SpecId::OSAKA, a, b)[0], U256::from(expected));
    }
}

#[test]
fn it_costs_ten_gas_and_takes_them_before_its_operands() {
    let set = PrecompileSet::mulfield();
    assert_eq!(halt(&set, &[PUSH0, PUSH0, OPCODE], 2 + 2 + 10), None);
    assert!(matches!(halt(&set, &[PUSH0, PUSH0, OPCODE], 13), Some(HaltReason::OutOfGas(_))));
    assert_eq!(halt(&set, &[PUSH0, OPCODE], 12), Some(HaltReason::StackUnderflow));
    assert!(matches!(halt(&set, &[OPCODE], 9), Some(HaltReason::OutOfGas(_))));
}

#[test]
fn without_it_the_byte_is_undefined() {
    let halted = halt(&PrecompileSet::all(), &[PUSH0, PUSH0, OPCODE], 1000);
    assert_eq!(halted, Some(HaltReason::OpcodeNotFound));
}
