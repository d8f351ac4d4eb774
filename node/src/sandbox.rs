//! The node's EVM and block executor without the node, for profiles, prices and state tests.

use alloy_consensus::{Header, TxEip1559};
use alloy_evm::{Evm as _, EvmEnv};
use alloy_primitives::{Address, Bytes, TxKind, U256};
use alloy_rpc_types_eth::TransactionRequest;
use revm::Inspector;
use revm::context::TxEnv;
use revm::context::result::ExecutionResult;
use revm::inspector::NoOpInspector;
use revm::state::EvmState;

use crate::block::Transaction;
use crate::chain::{Builder, Chain, Mining};
use crate::change::Change;
use crate::error::{ChainError, Result};
use crate::options::Options;
use crate::rules::Rules;
use crate::simulate::{Overrides, Simulation};
use crate::state::{BlockHashes, Context, Draft, State};

/// A chain in this process, driven by the first dev account.
pub struct Sandbox {
    chain: Chain,
    sender: Address,
}

/// Signed transactions for [`Sandbox::run_block`].
pub struct PreparedBlock {
    header: Header,
    transactions: Vec<Transaction>,
}

/// What a block did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlockRun {
    /// The sum of the receipts' gas.
    pub gas_used: u64,
    /// Whether each transaction succeeded.
    pub successes: Vec<bool>,
}

impl Sandbox {
    /// A chain at genesis.
    pub fn new(rules: Rules) -> Self {
        let chain = Chain::open(rules, Options::default(), None, Mining::Auto, None);
        let chain = chain.expect("only a database or a fork can fail");
        Self { sender: chain.options.keys.first(), chain }
    }

    /// Puts runtime code at an address, whatever its size.
    pub fn set_code(&mut self, address: Address, runtime: Bytes) {
        let edit = self.chain.edit(address, |change| change.set_code(runtime));
        edit.expect("only a database can fail");
    }

    /// Mines a deployment.
    pub fn deploy(&mut self, initcode: &[u8]) -> Result<Address> {
        let simulation = self.simulation(TxKind::Create, initcode)?;
        simulation.call()?;
        let nonce = self.chain.next_nonce(self.sender)?;
        let (input, gas) = (initcode.to_vec().into(), simulation.most_gas());
        self.chain.submit(self.sign(nonce, TxKind::Create, input, gas))?;
        Ok(self.sender.create(nonce))
    }

    /// Runs a transaction with the most gas allowed, and discards its changes.
    pub fn call(&self, to: Address, data: &[u8]) -> Result<ExecutionResult> {
        self.simulation(to.into(), data)?.execute()
    }

    /// Like [`Self::call`], under an inspector.
    pub fn inspect(
        &self,
        to: Address,
        data: &[u8],
        inspector: &mut dyn Inspector<Context>,
    ) -> Result<ExecutionResult> {
        Ok(self.simulation(to.into(), data)?.inspect(inspector)?.result)
    }

    /// Signs calls, given as target, calldata and gas limit, for the next block.
    pub fn prepare_block(&self, calls: &[(Address, Bytes, u64)]) -> PreparedBlock {
        let transactions = (self.chain.next_nonce(self.sender).expect("only a fork can fail")..)
            .zip(calls)
            .map(|(nonce, (to, input, gas))| self.sign(nonce, (*to).into(), input.clone(), *gas))
            .collect();
        PreparedBlock { header: self.chain.next_header(), transactions }
    }

    /// Executes and seals a block, roots included, and discards it.
    pub fn run_block(&self, block: &PreparedBlock) -> Result<BlockRun> {
        let draft = self.chain.head().draft();
        let mut builder = Builder::new(&self.chain.rules, draft, block.header.clone())?;
        for transaction in &block.transactions {
            builder.push(transaction)?;
        }
        let mined = builder.seal()?.block.transactions;
        Ok(BlockRun {
            gas_used: mined.last().map_or(0, |last| last.receipt.cumulative_gas_used()),
            successes: mined.iter().map(|included| included.receipt.is_success()).collect(),
        })
    }

    fn simulation(&self, to: TxKind, data: &[u8]) -> Result<Simulation<'_>, ChainError> {
        let rules = &self.chain.rules;
        let request = TransactionRequest {
            from: Some(self.sender),
            to: Some(to),
            gas: Some(rules.most_transaction_gas(rules.gas_limit())),
            input: data.to_vec().into(),
            ..TransactionRequest::default()
        };
        Simulation::new(rules, &self.chain.head(), request, Overrides::default())
    }

    fn sign(&self, nonce: u64, to: TxKind, input: Bytes, gas_limit: u64) -> Transaction {
        let chain_id = self.chain.rules.chain_id();
        let max_fee_per_gas = self.chain.next_base_fee().into();
        let transaction = TxEip1559 {
            chain_id,
            nonce,
            gas_limit,
            max_fee_per_gas,
            to,
            input,
            ..TxEip1559::default()
        };
        self.chain.options.keys.sign(self.sender, transaction.into())
    }
}

/// Runs one transaction in a world of just these accounts, given as address, nonce, balance and code.
/// It gives each account that the transaction read or changed. `env` must be of the rules' fork.
pub fn transact(
    rules: &Rules,
    accounts: Vec<(Address, u64, U256, Bytes)>,
    env: EvmEnv,
    tx: TxEnv,
) -> Result<EvmState> {
    let mut state = State::default();
    for (address, nonce, balance, code) in accounts {
        state.apply(&Change {
            address,
            nonce,
            balance,
            sets_code: true,
            code,
            ..Change::default()
        });
    }
    let (draft, mut idle) = (Draft::new(state, BlockHashes::default()), NoOpInspector);
    let mut evm = rules.call_evm(draft, env, &mut idle);
    evm.disable_inspector();
    Ok(evm.transact_raw(tx)?.state)
}
