//! The execution-specs checklist for a new precompile, through the EVM, for every address.

use alloy_evm::{Evm, EvmEnv, EvmFactory};
use extfield_precompiles::vectors::{random_input, worst_shape};
use extfield_precompiles::{ExtfieldEvmFactory, Field, Operation, PrecompileSet, Shape};
use revm::bytecode::Bytecode;
use revm::bytecode::opcode::*;
use revm::context::result::ResultAndState;
use revm::context::{CfgEnv, TxEnv};
use revm::database::InMemoryDB;
use revm::inspector::NoOpInspector;
use revm::precompile::u64_to_address;
use revm::primitives::hardfork::SpecId;
use revm::primitives::{Address, TxKind, U256};
use revm::state::AccountInfo;

const SENDER: Address = Address::repeat_byte(0xaa);
const CONTRACT: Address = Address::repeat_byte(0xbb);
const DELEGATOR: Address = Address::repeat_byte(0xcc);
const TX_GAS: u64 = 1 << 24;
const PLENTY: u64 = 8_000_000;

struct Chain {
    factory: ExtfieldEvmFactory,
    db: InMemoryDB,
    spec: SpecId,
}

/// What a contract sees of its call.
#[derive(Debug, PartialEq)]
struct Seen {
    success: bool,
    /// The gas between two `GAS` instructions around the call.
    gas: u64,
    output: Vec<u8>,
}

fn address(shape: &Shape) -> Address {
    u64_to_address(shape.address().into())
}

fn push(bytes: &[u8]) -> Vec<u8> {
    [&[PUSH0 + bytes.len() as u8], bytes].concat()
}

/// Code that calls `to` with what is in memory, then returns the gas, the status and the output.
fn call_and_report(opcode: u8, to: Address, size: usize, gas: u64, value: u8) -> Vec<u8> {
    let value = if matches!(opcode, CALL | CALLCODE) { push(&[value]) } else { Vec::new() };
    [
        &[GAS, PUSH0, PUSH0][..],
        &push(&size.to_be_bytes()),
        &[PUSH0],
        &value,
        &push(to.as_slice()),
        &push(&gas.to_be_bytes()),
        &[opcode, SWAP1, GAS, SWAP1, SUB, PUSH0, MSTORE, PUSH1, 32, MSTORE],
        &[RETURNDATASIZE, PUSH0, PUSH1, 64, RETURNDATACOPY],
        &[RETURNDATASIZE, PUSH1, 64, ADD, PUSH0, RETURN],
    ]
    .concat()
}

impl Seen {
    fn new(report: &[u8]) -> Self {
        let gas = U256::from_be_slice(&report[..32]).to();
        Self { gas, success: report[63] == 1, output: report[64..].to_vec() }
    }
}

impl Chain {
    fn new(set: PrecompileSet) -> Self {
        let mut db = InMemoryDB::default();
        db.insert_account_info(SENDER, AccountInfo::from_balance(U256::from(1000)));
        Self { factory: ExtfieldEvmFactory::new(set), db, spec: SpecId::OSAKA }
    }

    fn set_code(&mut self, at: Address, code: Bytecode) {
        self.db.insert_account_info(at, AccountInfo::from_balance(U256::from(9)).with_code(code));
    }

    /// Runs a transaction with and without an inspector.
    fn transact(&mut self, kind: TxKind, data: &[u8]) -> ResultAndState {
        let env = EvmEnv::new(CfgEnv::new_with_spec(self.spec), Default::default());
        let data = data.to_vec().into();
        let tx = TxEnv { caller: SENDER, kind, data, gas_limit: TX_GAS, ..TxEnv::default() };
        let plain =
            self.factory.create_evm(&mut self.db, env.clone()).transact(tx.clone()).unwrap();
        let mut inspected =
            self.factory.create_evm_with_inspector(&mut self.db, env, NoOpInspector);
        assert_eq!(inspected.transact(tx).unwrap().result, plain.result);
        plain
    }

    fn run(&mut self, code: &[u8], input: &[u8]) -> ResultAndState {
        let code = [&[CALLDATASIZE, PUSH0, PUSH0, CALLDATACOPY], code].concat();
        self.set_code(CONTRACT, Bytecode::new_legacy(code.into()));
        self.transact(CONTRACT.into(), input)
    }

    /// Calls from a contract. The gas is net of a call to a warm account with no code.
    fn call(&mut self, opcode: u8, to: Address, input: &[u8], gas: u64) -> Seen {
        let [mut seen, idle] = [to, SENDER].map(|to| {
            let code = call_and_report(opcode, to, input.len(), gas, 0);
            Seen::new(self.run(&code, input).result.output().unwrap())
        });
        seen.gas -= idle.gas;
        seen
    }

    /// What the set itself makes of an input, as a contract must see it.
    fn expected(&self, shape: &Shape, input: &[u8], gas: u64) -> Seen {
        match self.factory.set().run(shape.address(), input, gas) {
            Ok(output) => Seen { success: true, gas: output.gas, output: output.bytes },
            Err(_) => Seen { success: false, gas, output: Vec::new() },
        }
    }

    fn assert_burns(&mut self, shape: &Shape, input: &[u8], gas: u64) {
        let burnt = Seen { success: false, gas, output: Vec::new() };
        assert_eq!(self.call(STATICCALL, address(shape), input, gas), burnt, "{shape:?}");
    }
}

/// A small call to each address, and to each generic one also in a binary field, with its input.
fn calls() -> impl Iterator<Item = (Shape, Vec<u8>)> {
    PrecompileSet::all().addresses().into_iter().flat_map(|address| {
        let (operation, field) = Operation::at(address).unwrap();
        let fields = field.map_or(vec![Field::KoalaBearExt5, Field::Ghash], |field| vec![field]);
        fields.into_iter().map(move |field| {
            let shape = Shape::new(operation, field, 0, 1, operation.has_rows().into()).unwrap();
            (shape, random_input(&shape, 7))
        })
    })
}

#[test]
fn every_call_opcode_reaches_a_warm_precompile_on_every_fork() {
    let mut chain = Chain::new(PrecompileSet::all());
    for spec in (SpecId::CANCUN as u8..).map_while(SpecId::try_from_u8) {
        chain.spec = spec;
        for (shape, input) in calls() {
            let expected = chain.expected(&shape, &input, PLENTY);
            assert!(expected.success);
            for opcode in [CALL, CALLCODE, DELEGATECALL, STATICCALL] {
                assert_eq!(chain.call(opcode, address(&shape), &input, PLENTY), expected);
            }
        }
    }
}

#[test]
fn before_the_fork_an_address_is_cold_and_empty() {
    let mut chain = Chain::new(PrecompileSet::none());
    for (shape, input) in calls() {
        let cold = Seen { success: true, gas: 2500, output: Vec::new() };
        assert_eq!(chain.call(STATICCALL, address(&shape), &input, PLENTY), cold);
    }
}

#[test]
fn a_transaction_and_initcode_reach_a_precompile() {
    let mut chain = Chain::new(PrecompileSet::all());
    for (shape, input) in calls() {
        let expected = chain.expected(&shape, &input, PLENTY).output;
        let direct = chain.transact(address(&shape).into(), &input).result;
        assert_eq!(direct.output().unwrap()[..], expected);
        let refused = chain.transact(address(&shape).into(), &input[1..]).result;
        assert!(refused.is_halt() && refused.tx_gas_used() == TX_GAS);

        // The input follows the code, and the report becomes the new contract's code.
        let size = push(&input.len().to_be_bytes());
        let copy = [&size[..], &[DUP1, CODESIZE, SUB, PUSH0, CODECOPY]].concat();
        let call = call_and_report(STATICCALL, address(&shape), input.len(), PLENTY, 0);
        let created = chain.transact(TxKind::Create, &[copy, call, input].concat()).result;
        assert_eq!(Seen::new(created.output().unwrap()).output, expected);
    }
}

#[test]
fn value_arrives_only_if_the_call_succeeds() {
    let mut chain = Chain::new(PrecompileSet::all());
    for (shape, input) in calls() {
        for (input, balance) in [(&input[..], 5), (&input[1..], 0)] {
            let code = call_and_report(CALL, address(&shape), input.len(), PLENTY, 5);
            let outcome = chain.run(&code, input);
            assert_eq!(Seen::new(outcome.result.output().unwrap()).success, balance != 0);
            assert_eq!(outcome.state[&address(&shape)].info.balance, U256::from(balance));
        }
    }
}

#[test]
fn a_delegation_to_a_precompile_runs_nothing() {
    let mut chain = Chain::new(PrecompileSet::all());
    for (shape, input) in calls() {
        chain.set_code(DELEGATOR, Bytecode::new_eip7702(address(&shape)));
        let seen = chain.call(CALL, DELEGATOR, &input, 0);
        assert!(seen.success && seen.output.is_empty());
    }
}

#[test]
fn exact_gas_suffices_and_one_less_is_burnt() {
    let mut chain = Chain::new(PrecompileSet::all());
    for (shape, input) in calls() {
        let expected = chain.expected(&shape, &input, PLENTY);
        assert_eq!(chain.call(STATICCALL, address(&shape), &input, expected.gas), expected);
        chain.assert_burns(&shape, &input, expected.gas - 1);
        chain.assert_burns(&shape, &input, 0);
    }
}

#[test]
fn short_padded_and_corrupted_input_burns_the_gas() {
    let mut chain = Chain::new(PrecompileSet::all());
    for (shape, input) in calls() {
        chain.assert_burns(&shape, &input[..input.len() - 1], PLENTY);
        chain.assert_burns(&shape, &[&input[..], &[0]].concat(), PLENTY);
        chain.assert_burns(&shape, &vec![0xff; input.len()], PLENTY);
        if !shape.field().is_binary() {
            chain.assert_burns(&shape, &shape.encode(|c| c[0] = shape.field().prime()), PLENTY);
        }
    }
}

#[test]
fn empty_zero_and_boundary_input() {
    let mut chain = Chain::new(PrecompileSet::all());
    for (shape, input) in calls() {
        let operation = shape.operation();
        for (input, valid) in [
            (Vec::new(), operation.name().ends_with("BATCH") && !operation.is_generic()),
            (vec![0; input.len()], !operation.is_generic()),
            (shape.encode(|_| ()), operation != Operation::InvBatch),
            (shape.encode(|c| c.fill(shape.field().greatest_lane())), true),
        ] {
            let seen = chain.call(STATICCALL, address(&shape), &input, PLENTY);
            assert_eq!(seen.success, valid, "{shape:?}");
            assert_eq!(seen, chain.expected(&shape, &input, PLENTY));
        }
    }
}

#[test]
fn each_maximum_works_and_one_more_does_not() {
    let mut chain = Chain::new(PrecompileSet::all());
    let generic = Operation::ALL.iter().filter(|operation| operation.is_generic());
    for (operation, field) in generic.flat_map(|&o| [(o, Field::KoalaBear), (o, Field::Mulfield)]) {
        for &flags in operation.flags().iter().filter(|&&flags| operation.takes(flags, field)) {
            let n = worst_shape(operation, field, flags).unwrap().n();
            let shape = |n, m| Shape::new(operation, field, flags, n, m).unwrap();
            // The greatest call, and what it takes to make it one item or one row longer.
            let mut limits = vec![(shape(n, 0), shape(n - 1, 0))];
            if operation.has_rows() {
                let cells = worst_shape(operation, field, flags).unwrap();
                limits.push((shape(1, 1024), shape(1, 1023)));
                limits.push((cells, shape(n, cells.m() - 1)));
            }
            for (greatest, less) in limits {
                let mut input = greatest.encode(|c| c[0] = 1);
                let seen = chain.call(STATICCALL, address(&greatest), &input, PLENTY);
                assert!(
                    seen.success && seen.output.len() == greatest.output_size(),
                    "{greatest:?}"
                );
                input.extend_from_within(less.input_size()..);
                input[2..4].copy_from_slice(&((2 * greatest.n() - less.n()) as u16).to_be_bytes());
                chain.assert_burns(&greatest, &input, 100_000);
            }
        }
    }
}

#[test]
fn a_transaction_full_of_calls_runs_to_its_end() {
    let mut chain = Chain::new(PrecompileSet::eip());
    for (shape, input) in calls().filter(|(shape, _)| PrecompileSet::eip().gas(shape).is_ok()) {
        // Counts the calls that succeed, until 4096 gas is left.
        let code = [
            &[PUSH0, JUMPDEST, PUSH0, PUSH0, CALLDATASIZE, PUSH0][..],
            &push(address(&shape).as_slice()),
            &[GAS, STATICCALL, ADD, PUSH2, 16, 0, GAS, GT, PUSH1, 5, JUMPI],
            &[PUSH0, MSTORE, PUSH1, 32, PUSH0, RETURN],
        ];
        let result = chain.run(&code.concat(), &input).result;
        let count: u64 = U256::from_be_slice(result.output().unwrap()).to();
        let price = chain.factory.set().gas(&shape).unwrap();
        assert!(count * (price + 150) > TX_GAS - 30_000 && count * (price + 100) < TX_GAS);
    }
}
