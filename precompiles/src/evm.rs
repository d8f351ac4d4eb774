//! Registration in alloy-evm, and through its `PrecompilesMap` in revm.

use alloc::string::{String, ToString};
use alloc::sync::Arc;

use alloy_evm::eth::EthEvmContext;
use alloy_evm::precompiles::{DynPrecompile, PrecompileInput, PrecompilesMap};
use alloy_evm::{Database, EthEvm, EthEvmFactory, Evm, EvmEnv, EvmFactory};
use revm::Inspector;
use revm::context::result::{EVMError, HaltReason};
use revm::context::{BlockEnv, DBErrorMarker, TxEnv};
use revm::handler::instructions::EthInstructions;
use revm::inspector::NoOpInspector;
use revm::interpreter::Host;
use revm::interpreter::interpreter::EthInterpreter;
use revm::precompile::{PrecompileHalt, PrecompileId, PrecompileOutput, u64_to_address};
use revm::primitives::Address;
use revm::primitives::hardfork::SpecId;

use crate::backend::Backend;
use crate::error::Error;
use crate::field::Field;
use crate::mulfield;
use crate::operation::Operation;
use crate::set::PrecompileSet;

/// Makes Ethereum EVMs that also have the precompiles of a set, and its opcode. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct ExtfieldEvmFactory {
    set: Arc<PrecompileSet>,
    precompiles: Arc<[(u16, Arc<str>)]>,
    backend: Backend,
}

impl ExtfieldEvmFactory {
    /// A factory for this set.
    pub fn new(set: PrecompileSet) -> Self {
        let named = |address| {
            let (operation, field) = Operation::at(address)?;
            Some((address, operation.precompile_name(field.unwrap_or(Field::KoalaBear)).into()))
        };
        let precompiles = set.addresses().into_iter().filter_map(named).collect();
        Self { set: Arc::new(set), precompiles, backend: Backend::Avx512 }
    }

    /// This factory, with EVMs that run on nothing faster than `backend`.
    #[doc(hidden)]
    #[must_use]
    pub fn on(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// The set that it registers.
    pub fn set(&self) -> &PrecompileSet {
        &self.set
    }

    /// The short form of `address`, if the set has a precompile there.
    pub fn resolve(&self, address: Address) -> Option<u16> {
        self.find(address).map(|entry| entry.0)
    }

    /// Adds the set to a table of precompiles. Its addresses are then warm.
    pub fn register(&self, precompiles: &mut PrecompilesMap) {
        // A stock chain keeps revm's static table.
        if self.precompiles.is_empty() {
            return;
        }
        let entry = |entry: &(u16, _)| (u64_to_address(entry.0.into()), self.make(entry));
        precompiles.extend_precompiles(self.precompiles.iter().map(entry));
    }

    /// Adds the set's opcode, if it has one, to a table of instructions.
    pub fn register_opcode<H: Host>(&self, instructions: &mut EthInstructions<EthInterpreter, H>) {
        if self.set.has_mulfield() {
            let instruction = mulfield::instruction(self.backend);
            instructions.insert_instruction(mulfield::OPCODE, instruction, mulfield::GAS);
        }
    }

    /// `evm` with the set's opcode. It does not tell whether it inspects, so `inspect` must.
    #[doc(hidden)]
    pub fn with_opcode<DB: Database, I>(
        &self,
        evm: EthEvm<DB, I, PrecompilesMap>,
        inspect: bool,
    ) -> EthEvm<DB, I, PrecompilesMap> {
        let mut inner = evm.into_inner();
        self.register_opcode(&mut inner.instruction);
        EthEvm::new(inner, inspect)
    }

    /// The set's precompile at `address`, for an EVM that looks them up one at a time.
    #[doc(hidden)]
    pub fn precompile(&self, address: Address) -> Option<DynPrecompile> {
        self.find(address).map(|entry| self.make(entry))
    }

    fn find(&self, address: Address) -> Option<&(u16, Arc<str>)> {
        let short = u16::from_be_bytes([address[18], address[19]]);
        let index = self.precompiles.binary_search_by_key(&short, |entry| entry.0).ok()?;
        (address == u64_to_address(short.into())).then(|| &self.precompiles[index])
    }

    fn make(&self, (address, name): &(u16, Arc<str>)) -> DynPrecompile {
        let (set, address, backend) = (Arc::clone(&self.set), *address, self.backend);
        // Bad input is a halt. An `Err` would be fatal to the whole block.
        let run = move |input: PrecompileInput<'_>| {
            Ok(match set.run_on(backend, address, input.data, input.gas) {
                Ok(out) => PrecompileOutput::new(out.gas, out.bytes.into(), input.reservoir),
                Err(error) => PrecompileOutput::halt(halt(error), input.reservoir),
            })
        };
        DynPrecompile::new(PrecompileId::custom(String::from(&**name)), run)
    }
}

fn halt(error: Error) -> PrecompileHalt {
    match error {
        Error::OutOfGas => PrecompileHalt::OutOfGas,
        _ => PrecompileHalt::other(error.to_string()),
    }
}

impl EvmFactory for ExtfieldEvmFactory {
    type Evm<DB: Database, I: Inspector<EthEvmContext<DB>>> = EthEvm<DB, I, PrecompilesMap>;
    type Context<DB: Database> = EthEvmContext<DB>;
    type Tx = TxEnv;
    type Error<DBError: DBErrorMarker> = EVMError<DBError>;
    type HaltReason = HaltReason;
    type Spec = SpecId;
    type BlockEnv = BlockEnv;
    type Precompiles = PrecompilesMap;

    fn create_evm<DB: Database>(&self, db: DB, env: EvmEnv) -> Self::Evm<DB, NoOpInspector> {
        let mut evm = EthEvmFactory::default().create_evm(db, env);
        self.register(evm.precompiles_mut());
        self.with_opcode(evm, false)
    }

    fn create_evm_with_inspector<DB: Database, I: Inspector<Self::Context<DB>>>(
        &self,
        db: DB,
        env: EvmEnv,
        inspector: I,
    ) -> Self::Evm<DB, I> {
        let mut evm = EthEvmFactory::default().create_evm_with_inspector(db, env, inspector);
        self.register(evm.precompiles_mut());
        self.with_opcode(evm, true)
    }
}
