//! Anvil's state file: JSON with the last state, and with blocks and receipts.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::io::{self, Read, Write};
use std::sync::Arc;

use alloy_consensus::{Header, ReceiptEnvelope, Signed, Transaction as _, TxEnvelope};
use alloy_primitives::{Address, B256, Bytes, U256};
use flate2::read::GzDecoder;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::handle::Chain;
use super::history::Entry;
use super::made_with::MadeWith;
use crate::block::{Block, Included, without_blobs};
use crate::change::Change;
use crate::error::{ChainError, Result, within};
use crate::geth_json::{self, Object, number, plain};
use crate::limits;

const GZIP: &[u8] = &[0x1f, 0x8b];

/// A state file that has been read.
#[derive(Clone)]
pub struct StateFile {
    accounts: Vec<Change>,
    /// Those that lead to the best one, oldest first.
    blocks: Vec<Block>,
    /// Anvil's files have none, and nor have our oldest.
    pub made_with: Option<MadeWith>,
}

#[derive(Deserialize)]
struct FileBlock {
    header: Header,
    transactions: Vec<FileTransaction>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an Ethereum transaction")]
enum FileTransaction {
    Wrapped { transaction: TxEnvelope },
    Plain(TxEnvelope),
}

#[derive(Deserialize)]
struct Outcome {
    info: Info,
    receipt: ReceiptEnvelope,
    block_hash: B256,
}

#[derive(Deserialize)]
struct Info {
    transaction_hash: B256,
    transaction_index: usize,
    from: Address,
}

/// Whether the bytes are JSON, or gzipped as `anvil_dumpState` gives them.
pub fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(GZIP) || bytes.trim_ascii_start().starts_with(b"{")
}

impl StateFile {
    /// Reads the file's text.
    pub fn from_json(json: &str) -> Result<Self> {
        Self::read(json).map_err(ChainError::invalid)
    }

    /// Reads the parameter of `anvil_loadState`.
    pub(super) fn from_request(bytes: &[u8]) -> Result<Self> {
        let mut unpacked = Vec::new();
        let json = if bytes.starts_with(GZIP) {
            let mut reader = GzDecoder::new(bytes).take(limits::UNPACKED_BYTES + 1);
            reader.read_to_end(&mut unpacked).map_err(refuse)?;
            within("its unpacked size in bytes", unpacked.len() as u64, limits::UNPACKED_BYTES)
                .map_err(refuse)?;
            &unpacked
        } else {
            bytes
        };
        Self::read(str::from_utf8(json).map_err(refuse)?).map_err(refuse)
    }

    fn read(json: &str) -> Result<Self, String> {
        let file = Object::parse(json)?;
        Ok(Self {
            accounts: file.require("accounts", geth_json::accounts)?,
            blocks: best_chain(
                file.get("best_block_number", number)?,
                file.get("blocks", plain)?.unwrap_or_default(),
                file.get("transactions", plain)?.unwrap_or_default(),
            )?,
            made_with: file.get("extfield", MadeWith::read)?,
        })
    }
}

pub fn refuse(why: impl Display) -> ChainError {
    ChainError::invalid(format!("cannot load the state: {why}"))
}

/// The blocks that lead to number `best`, or else to the highest, oldest first.
fn best_chain(
    best: Option<u64>,
    blocks: Vec<FileBlock>,
    outcomes: Vec<Outcome>,
) -> Result<Vec<Block>, String> {
    let best = best.or(blocks.iter().map(|block| block.header.number).max());
    if let Some(best) = best.filter(|&best| blocks.iter().all(|block| block.header.number != best))
        && !outcomes.is_empty()
    {
        return Err(format!("its best_block_number is {best}, and it has no such block"));
    }
    let outcomes = outcomes.into_iter().map(|it| ((it.block_hash, it.info.transaction_index), it));
    let mut outcomes = HashMap::<_, _>::from_iter(outcomes);

    // Each start of Anvil adds a genesis block, so the file may have blocks that lead nowhere.
    let hashed = Vec::from_iter(blocks.into_iter().map(|block| (block.header.hash_slow(), block)));
    let best = hashed.iter().filter(|(_, block)| Some(block.header.number) == best);
    let mut next = best.max_by_key(|(_, block)| block.header.timestamp).map(|(hash, _)| *hash);
    let (mut by_hash, mut blocks) = (HashMap::<_, _>::from_iter(hashed), Vec::new());
    while let Some((hash, FileBlock { header, transactions })) =
        next.and_then(|hash| by_hash.remove_entry(&hash))
    {
        let include = |(index, transaction)| {
            let (FileTransaction::Wrapped { transaction: envelope }
            | FileTransaction::Plain(envelope)) = transaction;
            let missing =
                || format!("transaction {index} of block {} has no receipt", header.number);
            let Outcome { info, receipt, .. } =
                outcomes.remove(&(hash, index)).ok_or_else(missing)?;
            // Anvil gives an impersonated sender's transaction a hash of its own.
            let signature = *envelope.signature();
            let signed = Signed::new_unchecked(
                envelope.into_typed_transaction(),
                signature,
                info.transaction_hash,
            );
            let envelope = TxEnvelope::from(signed);
            Ok(Included { sender: info.from, envelope: without_blobs(envelope), receipt })
        };
        let transactions =
            transactions.into_iter().enumerate().map(include).collect::<Result<_, String>>()?;
        next = Some(header.parent_hash);
        blocks.push(Block { hash, header, transactions, changes: Vec::new() });
    }
    blocks.reverse();
    Ok(blocks)
}

/// The journal after a load. As in Anvil, the file's accounts go on top of those that there are.
pub fn merge(journal: &[Entry], file: StateFile) -> Result<Vec<Entry>> {
    let StateFile { accounts, mut blocks, .. } = file;
    let mut entries = Vec::new();
    if let Some(fork @ Entry::Fork(pinned)) = journal.first() {
        blocks.retain(|block| block.number() > pinned.number());
        if blocks.first().is_some_and(|block| block.header.parent_hash != pinned.hash) {
            return Err(refuse(format!(
                "its blocks do not follow the fork's block {}",
                pinned.number()
            )));
        }
        entries.push(fork.clone());
    }
    let Some(mut last) = blocks.pop() else {
        let edits = accounts.into_iter().map(|change| Entry::Edit(change.into()));
        return Ok(journal.iter().cloned().chain(edits).collect());
    };
    last.changes = journal.iter().flat_map(Entry::changes).cloned().chain(accounts).collect();
    entries.extend(blocks.into_iter().map(|block| Entry::Past(block.into())));
    entries.push(Entry::Loaded(last.into()));
    entries.extend(journal.iter().rfind(|entry| matches!(entry, Entry::ChainId(_))).cloned());
    Ok(entries)
}

#[derive(Default, Serialize)]
struct Record {
    nonce: u64,
    balance: U256,
    code: Option<Bytes>,
    storage: BTreeMap<B256, B256>,
}

#[derive(Serialize)]
struct Written<B, T> {
    block: revm::context::BlockEnv,
    best_block_number: u64,
    accounts: BTreeMap<Address, Record>,
    blocks: B,
    transactions: T,
    /// Anvil passes over a key that it does not know.
    extfield: MadeWith,
}

/// An array whose items are made one at a time.
struct Each<I>(I);

impl<I: Iterator<Item = Value> + Clone> Serialize for Each<I> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

impl Chain {
    /// On a fork, the file has only the accounts that have changed.
    pub fn write_state(&self, out: &mut dyn Write) -> io::Result<()> {
        let (journal, head) = {
            let history = self.history.read();
            (history.journal().to_vec(), history.head())
        };
        let mut accounts = BTreeMap::<Address, Record>::new();
        for change in journal.iter().flat_map(Entry::changes) {
            let record = accounts.entry(change.address).or_default();
            if change.wipe {
                record.storage.clear();
            }
            (record.nonce, record.balance) = (change.nonce, change.balance);
            record.storage.extend(
                change.storage.iter().map(|slot| (B256::from(slot.key), B256::from(slot.value))),
            );
        }
        for (&address, record) in &mut accounts {
            record.code = Some(head.state.code(address).map_err(io::Error::other)?);
        }
        let blocks = journal
            .iter()
            .filter(|entry| !matches!(entry, Entry::Fork(_)))
            .filter_map(Entry::block);
        let outcomes = blocks
            .clone()
            .flat_map(|block| (0..block.transactions.len()).map(|index| outcome(block, index)));
        let file = Written {
            block: self.rules.env(&head.block.header, &head.state).block_env,
            best_block_number: head.block.number(),
            accounts,
            blocks: Each(blocks.map(|block| {
                let transactions =
                    Vec::from_iter(block.transactions.iter().map(|included| &included.envelope));
                json!({ "header": block.header, "transactions": transactions, "ommers": [] })
            })),
            transactions: Each(outcomes),
            extfield: MadeWith::new(&self.rules, &head.state),
        };
        Ok(serde_json::to_writer(out, &file)?)
    }
}

fn outcome(block: &Arc<Block>, index: usize) -> Value {
    let included = &block.transactions[index];
    let info = json!({
        "transaction_hash": included.hash(),
        "transaction_index": index,
        "from": included.sender,
        "to": included.envelope.to(),
        "contract_address": included.contract_address(),
        "traces": [],
        "exit": if included.receipt.is_success() { "Stop" } else { "Revert" },
        "out": null,
        "nonce": included.envelope.nonce(),
        "gas_used": block.gas_used_by(index),
    });
    json!({ "info": info, "receipt": included.receipt, "block_hash": block.hash, "block_number": block.number() })
}
