//! The one EVM set-up behind calls, estimates, traces and mining.

use std::sync::Arc;

use alloy_consensus::Header;
use alloy_evm::eth::EthEvmBuilder;
use alloy_evm::precompiles::PrecompilesMap;
use alloy_evm::{EthEvm, EvmEnv, EvmFactory, FromRecoveredTx};
use alloy_primitives::map::AddressSet;
use alloy_primitives::{Address, Bytes, TxKind, U256};
use extfield_precompiles::{Backend, ExtfieldEvmFactory, Field, PrecompileSet};
use revm::context::result::{ExecutionResult, HaltReason, InvalidTransaction};
use revm::context::{BlockEnv, Cfg, CfgEnv, JournalTr, TxEnv};
use revm::context_interface::block::BlobExcessGasAndPrice;
use revm::context_interface::cfg::gas_params::Eip2780TxInfo;
use revm::handler::validation;
use revm::precompile::{PrecompileSpecId, Precompiles, u64_to_address};
use revm::{Inspector, MainContext};

use crate::block::Transaction;
use crate::error::{ChainError, Result};
use crate::hardfork::Hardfork;
use crate::state::{Context, Draft, State};

pub(crate) type Evm<I> = EthEvm<Draft, I, PrecompilesMap>;

/// All that decides how a chain executes: its fork, precompiles, id and limits.
#[derive(Clone, Debug)]
pub struct Rules {
    hardfork: Hardfork,
    factory: ExtfieldEvmFactory,
    /// The addresses of all precompiles, Ethereum's and ours.
    warm: Arc<AddressSet>,
    cfg: CfgEnv,
    gas_limit: u64,
}

/// What a transaction pays before it executes anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IntrinsicGas {
    /// The part that does not depend on the calldata.
    pub base: u64,
    /// The ordinary price of the calldata.
    pub calldata: u64,
    /// The least that the whole transaction can cost. Zero before Prague.
    pub floor: u64,
}

impl Rules {
    /// Chain 31337, with mainnet's limits on code size and gas.
    ///
    /// An Amsterdam block holds 200M gas, as the state gas of the largest contract passes 100M.
    pub fn new(hardfork: Hardfork, precompiles: PrecompileSet) -> Self {
        let mut cfg = CfgEnv::new_with_spec(hardfork.spec_id()).with_chain_id(31_337);
        // A contract can be impersonated, and a dev account can be given code.
        cfg.disable_eip3607 = true;
        cfg.max_blobs_per_tx = Some(hardfork.blobs().max_blobs_per_tx);
        let gas_limit = hardfork.block_gas_limit();
        let warm = warm_addresses(hardfork, &precompiles);
        Self { hardfork, factory: ExtfieldEvmFactory::new(precompiles), warm, cfg, gas_limit }
    }

    /// Sets the chain id.
    pub fn with_chain_id(mut self, chain_id: u64) -> Self {
        self.cfg.chain_id = chain_id;
        self
    }

    /// Sets the limit on a contract's code. Initcode may be twice as long.
    pub fn with_code_size_limit(mut self, bytes: usize) -> Self {
        self.cfg.limit_contract_code_size = Some(bytes);
        self
    }

    /// Sets the block gas limit, to 21,000 at least.
    pub fn with_gas_limit(mut self, gas: u64) -> Self {
        self.gas_limit = gas.max(21_000);
        self
    }

    /// Adds the [`MULFIELD`](extfield_precompiles::mulfield) opcode.
    pub fn with_mulfield(mut self) -> Self {
        self.factory = ExtfieldEvmFactory::new(self.precompiles().clone().with_mulfield());
        self
    }

    /// Runs the field arithmetic on nothing faster than `backend`. No result changes.
    #[doc(hidden)]
    pub fn on(self, backend: Backend) -> Self {
        Self { factory: self.factory.on(backend), ..self }
    }

    /// The fork.
    pub fn hardfork(&self) -> Hardfork {
        self.hardfork
    }

    /// The precompiles that the chain adds to Ethereum's, and whether it has `MULFIELD`.
    pub fn precompiles(&self) -> &PrecompileSet {
        self.factory.set()
    }

    /// The chain id.
    pub fn chain_id(&self) -> u64 {
        self.cfg.chain_id
    }

    /// The limit on a contract's code, in bytes.
    pub fn code_size_limit(&self) -> usize {
        self.cfg.max_code_size()
    }

    pub(crate) fn chosen_code_size_limit(&self) -> Option<usize> {
        self.cfg.limit_contract_code_size
    }

    /// The block gas limit.
    pub fn gas_limit(&self) -> u64 {
        self.gas_limit
    }

    /// The intrinsic gas of a transaction that calls a contract with `calldata` and no value.
    pub fn intrinsic_gas(&self, calldata: &[u8]) -> IntrinsicGas {
        let (kind, data) = (TxKind::Call(Address::repeat_byte(0xcc)), calldata.to_vec().into());
        self.intrinsic_gas_of(&TxEnv { kind, data, ..TxEnv::default() })
    }

    pub(crate) fn intrinsic_gas_of(&self, tx: &TxEnv) -> IntrinsicGas {
        let price = |tx| self.cfg.gas_params.initial_tx_gas_for_tx(tx, self.eip2780(tx));
        let bare = TxEnv { data: Bytes::new(), ..tx.clone() };
        let (whole, base) = (price(tx), price(&bare).initial_regular_gas());
        IntrinsicGas {
            base,
            calldata: whole.initial_regular_gas() - base,
            floor: whole.floor_gas(),
        }
    }

    fn eip2780(&self, tx: &TxEnv) -> Option<Eip2780TxInfo> {
        let is_self_transfer = tx.kind.to() == Some(&tx.caller);
        let info = Eip2780TxInfo { value: tx.value, is_self_transfer };
        self.cfg.enable_amsterdam_eip2780.then_some(info)
    }

    /// The highest gas limit that a transaction can have in a block of `block_gas`. Amsterdam caps
    /// execution as Osaka does, and the gas above that, up to 2^32 - 1, pays for state.
    pub(crate) fn most_transaction_gas(&self, block_gas: u64) -> u64 {
        if self.cfg.enable_amsterdam_eip8037 {
            block_gas.min(u32::MAX.into())
        } else {
            block_gas.min(self.cfg.tx_gas_limit_cap())
        }
    }

    pub(crate) fn chain_id_in(&self, state: &State) -> u64 {
        state.chain_id.unwrap_or(self.chain_id())
    }

    pub(crate) fn blob_fee(&self, header: &Header) -> u128 {
        self.hardfork.blobs().calc_blob_fee(header.excess_blob_gas.unwrap_or_default())
    }

    pub(crate) fn env(&self, header: &Header, state: &State) -> EvmEnv {
        let excess_blob_gas = header.excess_blob_gas.unwrap_or_default();
        let blobs = BlobExcessGasAndPrice { excess_blob_gas, blob_gasprice: self.blob_fee(header) };
        let block = BlockEnv {
            number: U256::from(header.number),
            beneficiary: header.beneficiary,
            timestamp: U256::from(header.timestamp),
            gas_limit: header.gas_limit,
            basefee: header.base_fee_per_gas.unwrap_or_default(),
            prevrandao: Some(header.mix_hash),
            slot_num: header.slot_number.unwrap_or_default(),
            blob_excess_gas_and_price: Some(blobs),
            ..BlockEnv::default()
        };
        EvmEnv::new(self.cfg.clone().with_chain_id(self.chain_id_in(state)), block)
    }

    /// An EVM for blocks. Its table holds every precompile, so that a simulation can move one.
    pub(crate) fn evm<I: Inspector<Context>>(
        &self,
        db: Draft,
        env: EvmEnv,
        inspector: I,
    ) -> Evm<I> {
        self.factory.create_evm_with_inspector(db, env, inspector)
    }

    /// An EVM for calls. A table of precompiles takes longer to build than a small call does to run,
    /// so this one has revm's ready table, and looks ours up when they are called.
    ///
    /// The inspector is `dyn`, since each other type would compile revm's handler once more.
    pub(crate) fn call_evm<'a>(
        &self,
        db: Draft,
        env: EvmEnv,
        inspector: &'a mut dyn Inspector<Context>,
    ) -> Evm<&'a mut dyn Inspector<Context>> {
        let (mut table, ours) =
            (PrecompilesMap::from_static(stock(self.hardfork)), self.factory.clone());
        table.set_precompile_lookup(move |address: &Address| ours.precompile(*address));
        let mut evm =
            EthEvmBuilder::new(db, env).activate_inspector(inspector).precompiles(table).build();
        // revm would warm only those in the table, but it keeps a list that is there already.
        evm.ctx_mut().journaled_state.warm_precompiles(&self.warm);
        self.factory.with_opcode(evm, true)
    }

    /// Every check of a transaction that needs no account.
    pub(crate) fn validate(&self, transaction: &Transaction, env: EvmEnv) -> Result<()> {
        let (EvmEnv { cfg_env: cfg, block_env }, tx) = (env, tx_env(transaction));
        let (gas_limit, cap) = (tx.gas_limit, self.most_transaction_gas(u64::MAX));
        if gas_limit > cap && gas_limit <= block_env.gas_limit {
            return Err(InvalidTransaction::TxGasLimitGreaterThanCap { gas_limit, cap }.into());
        }
        let mut context = revm::Context::mainnet().with_cfg(cfg).with_block(block_env).with_tx(tx);
        validation::validate_tx_env(&mut context, self.cfg.spec)?;
        validation::validate_initial_tx_gas_with_gas_params(
            &context.tx,
            self.cfg.spec,
            &self.cfg.gas_params,
            false,
            self.cfg.enable_amsterdam_eip8037,
            self.cfg.tx_gas_limit_cap(),
            self.eip2780(&context.tx),
        )?;
        Ok(())
    }

    /// What a call to `to` returned, or why it failed.
    pub(crate) fn output(
        &self,
        result: ExecutionResult,
        to: Option<Address>,
        input: &[u8],
    ) -> Result<Bytes> {
        let (reason, gas) = match result {
            ExecutionResult::Success { output, .. } => return Ok(output.into_data()),
            ExecutionResult::Revert { output, .. } => return Err(ChainError::Reverted(output)),
            ExecutionResult::Halt { reason, gas, .. } => (reason, gas.total_gas_spent()),
        };
        let explained = match reason {
            HaltReason::PrecompileError => to.and_then(|to| self.precompile_fault(to, input, gas)),
            HaltReason::CreateContractSizeLimit => Some(format!(
                "max code size exceeded: the limit is {} bytes; --code-size-limit raises it",
                self.code_size_limit()
            )),
            _ => None,
        };
        Err(ChainError::Halted(explained.unwrap_or_else(|| reason.to_string())))
    }

    /// Why the precompile at `address` refuses `input`. The EVM keeps only the fact that it did, so
    /// this runs it again.
    pub(crate) fn precompile_fault(
        &self,
        address: Address,
        input: &[u8],
        gas: u64,
    ) -> Option<String> {
        let reason = match self.factory.resolve(address) {
            Some(ours) => self.precompiles().run(ours, input, gas).err()?.to_string(),
            None => stock(self.hardfork)
                .get(&address)?
                .execute(input, gas, 0)
                .ok()?
                .halt_reason()?
                .to_string(),
        };
        Some(format!("precompile failed: {reason}"))
    }

    /// The short address, if one of our precompiles is at `address`.
    pub(crate) fn resolve(&self, address: Address) -> Option<u16> {
        self.factory.resolve(address)
    }

    /// What a stored chain must have been made with, by the name of its flag. Stored chains hold
    /// the values in this order.
    pub(crate) fn settings(&self) -> [(&'static str, String); 5] {
        [
            ("chain-id", self.chain_id().to_string()),
            ("hardfork", self.hardfork.to_string()),
            ("code-size-limit", self.code_size_limit().to_string()),
            ("gas-limit", self.gas_limit.to_string()),
            ("precompiles", self.precompiles().to_toml()),
        ]
    }

    /// Whether a stored set is ours, or is ours as it was before there were binary fields.
    fn agrees_with(&self, stored: &PrecompileSet) -> bool {
        stored == self.precompiles() || *stored == self.precompiles().in_fields(Field::PRIME)
    }

    /// Takes the precompiles of stored settings if they agree with ours, or with `any` whatever they
    /// are. A damaged set, or one that lacks an opcode of ours, is left for the check to refuse.
    pub(crate) fn adopt_precompiles(&mut self, stored: &[String], any: bool) {
        if let Some(Ok(set)) = stored.last().map(|set| PrecompileSet::from_toml(set))
            && (any || self.agrees_with(&set))
            && (set.has_mulfield() || !self.precompiles().has_mulfield())
        {
            self.warm = warm_addresses(self.hardfork, &set);
            self.factory = ExtfieldEvmFactory::new(set);
        }
    }

    pub(crate) fn check_settings(&self, stored: &[String]) -> Result<(), String> {
        let [plain @ .., _] = self.settings();
        let Some((set, stored)) = stored.split_last().filter(|(_, rest)| rest.len() == plain.len())
        else {
            return Err("its settings are damaged".into());
        };
        if let Some(((flag, ours), theirs)) = plain.iter().zip(stored).find(|((_, a), b)| a != *b) {
            return Err(format!("it was made with --{flag} {}, not {ours}", theirs.escape_debug()));
        }
        // Sets are compared by meaning, so that a new layout of the TOML outdates no file.
        match PrecompileSet::from_toml(set) {
            Ok(set) if self.agrees_with(&set) => Ok(()),
            Ok(set) if set.has_mulfield() && !self.precompiles().has_mulfield() => {
                Err("it was made with --mulfield; add that flag".into())
            }
            Ok(set) if !set.has_mulfield() && self.precompiles().has_mulfield() => {
                Err("it was made without --mulfield; leave out that flag, or start a new chain"
                    .into())
            }
            _ => Err("it was made with other --precompiles, or other prices; with a --db file, \
                      leave out --precompiles to use the file's own"
                .into()),
        }
    }
}

/// Ethereum's own precompiles.
pub(crate) fn stock(fork: Hardfork) -> &'static Precompiles {
    Precompiles::new(PrecompileSpecId::from_spec_id(fork.spec_id()))
}

fn warm_addresses(fork: Hardfork, set: &PrecompileSet) -> Arc<AddressSet> {
    let ours = set.addresses().into_iter().map(|short| u64_to_address(short.into()));
    Arc::new(stock(fork).addresses().copied().chain(ours).collect())
}

pub(crate) fn tx_env(transaction: &Transaction) -> TxEnv {
    TxEnv::from_recovered_tx(transaction.inner(), transaction.signer())
}
