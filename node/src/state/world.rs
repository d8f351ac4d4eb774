//! The accounts of one moment.

use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, KECCAK256_EMPTY, U256, keccak256};
use alloy_trie::TrieAccount;
use revm::state::AccountInfo;

use super::base::Base;
use super::trie::{Trie, Value};
use crate::change::Change;
use crate::code::Code;
use crate::error::StateError;
use crate::fork::Remote;

#[derive(Clone, Debug, Default)]
pub struct State {
    /// On a fork, only what has changed, with zeros that hide what is beneath.
    pub(super) accounts: Trie<Arc<Account>>,
    pub(super) base: Base,
    /// In place of that of the rules. It lives here, so that a block is traced with the id that it had.
    pub chain_id: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Account {
    pub nonce: u64,
    pub balance: U256,
    pub code: Option<Arc<Code>>,
    pub storage: Trie<U256>,
    inherits_code: bool,
    inherits_storage: bool,
}

impl State {
    pub fn forked(remote: Remote) -> Self {
        Self { base: Base::Fork { remote: remote.into(), waits: true }, ..Self::default() }
    }

    /// A state that refuses every read.
    pub fn lost() -> Self {
        Self { base: Base::Lost, ..Self::default() }
    }

    pub fn is_lost(&self) -> bool {
        matches!(self.base, Base::Lost)
    }

    pub fn remote(&self) -> Option<&Arc<Remote>> {
        if let Base::Fork { remote, .. } = &self.base { Some(remote) } else { None }
    }

    /// From now on, a read that would need the upstream fails with [`StateError::WouldWait`].
    pub fn never_wait(&mut self) {
        if let Base::Fork { waits, .. } = &mut self.base {
            *waits = false;
        }
    }

    /// On a fork, it covers only what has changed.
    pub fn root(&self) -> B256 {
        self.accounts.root()
    }

    pub(super) fn local(&self, address: Address) -> Option<&Account> {
        self.accounts.get(&keccak256(address)).map(Arc::as_ref)
    }

    /// It comes with its code.
    pub fn account(&self, address: Address) -> Result<Option<AccountInfo>, StateError> {
        let Some(account) = self.local(address) else { return self.base.account(address) };
        let mut info = match &account.code {
            Some(code) => AccountInfo::new(U256::ZERO, 0, code.hash, code.analysed.clone()),
            None if account.inherits_code => self.base.account(address)?.unwrap_or_default(),
            None => AccountInfo::default(),
        };
        (info.nonce, info.balance) = (account.nonce, account.balance);
        Ok((!info.is_empty() || !account.storage.is_empty()).then_some(info))
    }

    fn funds(&self, address: Address) -> Result<(u64, U256), StateError> {
        Ok(match self.local(address) {
            Some(account) => (account.nonce, account.balance),
            None => self
                .base
                .account(address)?
                .map(|info| (info.nonce, info.balance))
                .unwrap_or_default(),
        })
    }

    pub fn nonce(&self, address: Address) -> Result<u64, StateError> {
        Ok(self.funds(address)?.0)
    }

    pub fn balance(&self, address: Address) -> Result<U256, StateError> {
        Ok(self.funds(address)?.1)
    }

    pub fn code(&self, address: Address) -> Result<Bytes, StateError> {
        let code = self.account(address)?.and_then(|info| info.code);
        Ok(code.map(|code| code.original_bytes()).unwrap_or_default())
    }

    pub fn storage(&self, address: Address, key: U256) -> Result<U256, StateError> {
        let account = self.local(address);
        match account.and_then(|account| account.storage.get(&slot_path(key))) {
            Some(&value) => Ok(value),
            None if account.is_some_and(|account| !account.inherits_storage) => Ok(U256::ZERO),
            None => self.base.storage(address, key),
        }
    }

    /// The change that leaves an account as it is, for the caller to alter.
    pub fn unchanged(&self, address: Address) -> Result<Change, StateError> {
        let (nonce, balance) = self.funds(address)?;
        Ok(Change { address, nonce, balance, ..Change::default() })
    }

    pub fn apply(&mut self, change: &Change) {
        let (path, is_fork) = (keccak256(change.address), self.remote().is_some());
        let mut account = match self.accounts.get(&path) {
            _ if change.wipe => Account::default(),
            Some(kept) => Account::clone(kept),
            None => {
                Account { inherits_code: is_fork, inherits_storage: is_fork, ..Account::default() }
            }
        };
        account.nonce = change.nonce;
        account.balance = change.balance;
        if change.sets_code {
            account.inherits_code = false;
            account.code = (!change.code.is_empty()).then(|| Arc::new(Code::new(&change.code)));
        }
        for slot in &change.storage {
            if slot.value.is_zero() && !account.inherits_storage {
                account.storage.remove(&slot_path(slot.key));
            } else {
                account.storage.insert(slot_path(slot.key), slot.value);
            }
        }
        if account.is_empty() && !is_fork {
            self.accounts.remove(&path);
        } else {
            self.accounts.insert(path, Arc::new(account));
        }
    }
}

impl Account {
    /// EIP-161's test, except that storage keeps an account alive: a test may set the storage of
    /// an address before its code.
    fn is_empty(&self) -> bool {
        self.nonce == 0 && self.balance.is_zero() && self.code.is_none() && self.storage.is_empty()
    }
}

impl Value for U256 {
    fn rlp(&self) -> Vec<u8> {
        alloy_rlp::encode(self)
    }
}

impl Value for Arc<Account> {
    fn rlp(&self) -> Vec<u8> {
        alloy_rlp::encode(TrieAccount {
            nonce: self.nonce,
            balance: self.balance,
            storage_root: self.storage.root(),
            code_hash: self.code.as_ref().map_or(KECCAK256_EMPTY, |code| code.hash),
        })
    }
}

pub(super) fn slot_path(key: U256) -> B256 {
    keccak256(B256::from(key))
}
