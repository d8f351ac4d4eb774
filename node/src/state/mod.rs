//! The world state: immutable, and as cheap to copy as a pointer.

mod draft;
mod trie;

use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, KECCAK256_EMPTY, U256, keccak256};
use alloy_rlp::{RlpDecodable, RlpEncodable};
use alloy_trie::TrieAccount;
use revm::bytecode::Bytecode;

pub use self::draft::{BlockHashes, Draft};
use self::trie::{Trie, Value};

#[derive(Clone, Debug, Default)]
pub struct State(Trie<Arc<Account>>);

#[derive(Clone, Debug, Default)]
pub struct Account {
    pub nonce: u64,
    pub balance: U256,
    code: Option<Arc<Code>>,
    storage: Trie<U256>,
}

#[derive(Debug)]
struct Code {
    hash: B256,
    analysed: Bytecode,
}

/// What became of one account. The journal stores these.
#[derive(Clone, Debug, RlpEncodable, RlpDecodable)]
pub struct Change {
    pub address: Address,
    /// The account loses its code and storage first.
    pub wipe: bool,
    pub nonce: u64,
    pub balance: U256,
    pub sets_code: bool,
    pub code: Bytes,
    pub storage: Vec<Slot>,
}

#[derive(Clone, Debug, RlpEncodable, RlpDecodable)]
pub struct Slot {
    pub key: U256,
    pub value: U256,
}

impl State {
    pub fn root(&self) -> B256 {
        self.0.root()
    }

    pub fn account(&self, address: Address) -> Option<&Account> {
        self.0.get(&keccak256(address)).map(Arc::as_ref)
    }

    pub fn nonce(&self, address: Address) -> u64 {
        self.account(address).map_or(0, |account| account.nonce)
    }

    pub fn balance(&self, address: Address) -> U256 {
        self.account(address).map_or(U256::ZERO, |account| account.balance)
    }

    pub fn code(&self, address: Address) -> Bytes {
        self.account(address).map(|account| account.code().original_bytes()).unwrap_or_default()
    }

    pub fn storage(&self, address: Address, key: U256) -> U256 {
        let value = self.account(address).and_then(|account| account.storage.get(&slot_path(key)));
        value.copied().unwrap_or_default()
    }

    /// The change that leaves an account as it is, for the caller to alter.
    pub fn unchanged(&self, address: Address) -> Change {
        Change {
            address,
            wipe: false,
            nonce: self.nonce(address),
            balance: self.balance(address),
            sets_code: false,
            code: Bytes::new(),
            storage: Vec::new(),
        }
    }

    pub fn apply(&mut self, change: &Change) {
        let path = keccak256(change.address);
        let kept = self.0.get(&path).filter(|_| !change.wipe);
        let mut account = kept.map(|account| Account::clone(account)).unwrap_or_default();
        account.nonce = change.nonce;
        account.balance = change.balance;
        if change.sets_code {
            account.code = (!change.code.is_empty()).then(|| Arc::new(Code::new(&change.code)));
        }
        for slot in &change.storage {
            if slot.value.is_zero() {
                account.storage.remove(&slot_path(slot.key));
            } else {
                account.storage.insert(slot_path(slot.key), slot.value);
            }
        }
        if account.is_empty() {
            self.0.remove(&path);
        } else {
            self.0.insert(path, Arc::new(account));
        }
    }
}

impl Change {
    pub fn set_code(&mut self, code: Bytes) {
        (self.sets_code, self.code) = (true, code);
    }
}

impl Account {
    pub fn code(&self) -> Bytecode {
        self.code.as_ref().map(|code| code.analysed.clone()).unwrap_or_default()
    }

    pub fn code_hash(&self) -> B256 {
        self.code.as_ref().map_or(KECCAK256_EMPTY, |code| code.hash)
    }

    /// EIP-161's test, except that storage keeps an account alive: a test may set the storage of
    /// an address before its code.
    fn is_empty(&self) -> bool {
        self.nonce == 0 && self.balance.is_zero() && self.code.is_none() && self.storage.is_empty()
    }
}

impl Code {
    fn new(bytes: &Bytes) -> Self {
        // Bytes that only start like an EIP-7702 delegation are plain code, which halts at once.
        let analysed = Bytecode::new_raw_checked(bytes.clone())
            .unwrap_or_else(|_| Bytecode::new_legacy(bytes.clone()));
        Self { hash: keccak256(bytes), analysed }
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
            code_hash: self.code_hash(),
        })
    }
}

fn slot_path(key: U256) -> B256 {
    keccak256(B256::from(key))
}
