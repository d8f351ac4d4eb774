//! The database that the EVM reads and writes: a private copy of a state.

use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_evm::overrides::OverrideBlockHashes;
use alloy_primitives::map::AddressMap;
use alloy_primitives::{Address, B256, KECCAK256_EMPTY, U256};
use parking_lot::RwLock;
use revm::bytecode::Bytecode;
use revm::database_interface::bal::BalState;
use revm::state::{Account, AccountInfo};
use revm::{Database, DatabaseCommit, DatabaseRef};

use super::world::State;
use crate::change::{Change, Slot};
use crate::error::StateError;

/// Block hashes, from the number `first` on. The list only grows: a revert starts a new one.
#[derive(Clone, Debug, Default)]
pub struct BlockHashes {
    pub first: u64,
    pub list: Arc<RwLock<Vec<B256>>>,
}

/// What an inspector of the node's EVM sees.
pub type Context = alloy_evm::eth::EthEvmContext<Draft>;

/// A state with the changes made to it so far.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(crate) state: State,
    pub(crate) changes: Vec<Change>,
    /// Records the EIP-7928 access list, if a block has asked for one.
    pub(crate) accesses: BalState,
    /// Set while storage is only overwritten, which spares a fork three requests for each block.
    pub(crate) overwrites: bool,
    hashes: BlockHashes,
    overridden_hashes: BTreeMap<u64, B256>,
}

impl Draft {
    pub(crate) fn new(state: State, hashes: BlockHashes) -> Self {
        let (changes, overridden_hashes) = Default::default();
        Self {
            state,
            changes,
            accesses: BalState::new(),
            overwrites: false,
            hashes,
            overridden_hashes,
        }
    }

    /// The same world, with no record of how it came about.
    pub(crate) fn restart(&self) -> Self {
        let overridden_hashes = self.overridden_hashes.clone();
        Self { overridden_hashes, ..Self::new(self.state.clone(), self.hashes.clone()) }
    }

    /// The change that `account` makes, if it makes one.
    fn change(&self, address: Address, account: &Account) -> Option<Change> {
        // The EVM has read it, so this read does not fail.
        let old = self.state.account(address).ok().flatten();
        let old = old.as_ref();
        let emptied = AccountInfo::default();
        let destroyed = account.is_selfdestructed();
        let info = if destroyed { &emptied } else { &account.info };
        let wipe =
            (old.is_some() || self.state.remote().is_some()) && (destroyed || account.is_created());

        let kept_code = old.filter(|_| !wipe).map_or(KECCAK256_EMPTY, |old| old.code_hash);
        let sets_code = info.code_hash != kept_code;
        let code = info.code.as_ref().filter(|_| sets_code).map(Bytecode::original_bytes);
        let storage: Vec<_> = account
            .changed_storage_slots()
            .filter(|_| !destroyed)
            .map(|(&key, slot)| Slot { key, value: slot.present_value })
            .collect();

        let (nonce, balance) = (info.nonce, info.balance);
        let same = old.map_or((0, U256::ZERO), |old| (old.nonce, old.balance)) == (nonce, balance);
        (wipe || sets_code || !storage.is_empty() || !same).then(|| {
            let code = code.unwrap_or_default();
            Change { address, wipe, nonce, balance, sets_code, code, storage }
        })
    }
}

impl DatabaseCommit for Draft {
    fn commit(&mut self, accounts: AddressMap<Account>) {
        self.accesses.commit(&accounts);
        for (&address, account) in accounts.iter().filter(|(_, account)| account.is_touched()) {
            if let Some(change) = self.change(address, account) {
                self.state.apply(&change);
                self.changes.push(change);
            }
        }
    }
}

impl DatabaseRef for Draft {
    type Error = StateError;

    fn basic_ref(&self, address: Address) -> Result<Option<AccountInfo>, StateError> {
        self.state.account(address)
    }

    /// Every account comes with its code, so the only hash ever asked for is that of no code.
    fn code_by_hash_ref(&self, _: B256) -> Result<Bytecode, StateError> {
        Ok(Bytecode::default())
    }

    fn storage_ref(&self, address: Address, key: U256) -> Result<U256, StateError> {
        // No timestamp or hash has this value, so the write counts as a change.
        if self.overwrites { Ok(U256::MAX) } else { self.state.storage(address, key) }
    }

    fn block_hash_ref(&self, number: u64) -> Result<B256, StateError> {
        let BlockHashes { first, list } = &self.hashes;
        let mined = || list.read().get(usize::try_from(number.checked_sub(*first)?).ok()?).copied();
        let known = self.overridden_hashes.get(&number).copied().or_else(mined);
        known.map_or_else(|| self.state.base.block_hash(number), Ok)
    }
}

impl Database for Draft {
    type Error = StateError;

    fn basic(&mut self, address: Address) -> Result<Option<AccountInfo>, StateError> {
        self.basic_ref(address)
    }

    fn code_by_hash(&mut self, hash: B256) -> Result<Bytecode, StateError> {
        self.code_by_hash_ref(hash)
    }

    fn storage(&mut self, address: Address, key: U256) -> Result<U256, StateError> {
        self.storage_ref(address, key)
    }

    fn block_hash(&mut self, number: u64) -> Result<B256, StateError> {
        self.block_hash_ref(number)
    }
}

impl OverrideBlockHashes for Draft {
    fn override_block_hashes(&mut self, hashes: BTreeMap<u64, B256>) {
        self.overridden_hashes.extend(hashes);
    }
}
