//! Every block with its state, and the journal from which both can be rebuilt.

use std::sync::Arc;

use alloy_primitives::B256;
use alloy_primitives::map::B256Map;
use alloy_rlp::{Decodable, Encodable};
use parking_lot::RwLock;

use super::block::{self, Block};
use crate::state::{BlockHashes, Change, Draft, State};

/// One step in the life of the chain.
#[derive(Clone, Debug)]
pub enum Entry {
    Block(Arc<Block>),
    /// A change made by a test method. It joins the state of the block that was then the head.
    Edit(Arc<Change>),
}

impl Entry {
    pub fn encode(&self) -> Vec<u8> {
        let (tag, body): (u8, &dyn Encodable) = match self {
            Self::Block(block) => (0, &**block),
            Self::Edit(change) => (1, &**change),
        };
        let mut bytes = vec![tag];
        body.encode(&mut bytes);
        bytes
    }

    fn decode(bytes: &[u8]) -> alloy_rlp::Result<Self> {
        match bytes.split_first() {
            Some((0, mut body)) => Ok(Self::Block(Block::decode(&mut body)?.into())),
            Some((1, mut body)) => Ok(Self::Edit(Change::decode(&mut body)?.into())),
            _ => Err(alloy_rlp::Error::Custom("unknown kind of entry")),
        }
    }
}

/// A block and the state after it. Holding one locks nothing.
#[derive(Clone)]
pub struct View {
    pub block: Arc<Block>,
    pub state: State,
    pub(super) hashes: BlockHashes,
}

impl View {
    pub fn draft(&self) -> Draft {
        Draft::new(self.state.clone(), self.hashes.clone())
    }
}

/// A moment to which the history can be cut back.
#[derive(Clone)]
pub struct Mark {
    pub entries: usize,
    blocks: usize,
    state: State,
}

/// Empty only while it is being built.
#[derive(Default)]
pub struct History {
    journal: Vec<Entry>,
    blocks: Vec<(Arc<Block>, State)>,
    hashes: BlockHashes,
    numbers: B256Map<usize>,
    /// The block and the index of each transaction.
    places: B256Map<(usize, usize)>,
}

impl History {
    pub fn journal(&self) -> &[Entry] {
        &self.journal
    }

    pub fn head(&self) -> View {
        self.view(self.height()).expect("a history starts with genesis")
    }

    pub fn height(&self) -> u64 {
        self.blocks.len() as u64 - 1
    }

    pub fn view(&self, number: u64) -> Option<View> {
        let (block, state) = self.blocks.get(usize::try_from(number).ok()?)?.clone();
        Some(View { block, state, hashes: self.hashes.clone() })
    }

    /// The blocks from `first` to `last` that exist.
    pub fn range(&self, first: u64, last: u64) -> impl Iterator<Item = &Arc<Block>> {
        let range = first.min(self.height() + 1) as usize..=last.min(self.height()) as usize;
        self.blocks.get(range).unwrap_or_default().iter().map(|(block, _)| block)
    }

    pub fn number_of(&self, hash: B256) -> Option<u64> {
        self.numbers.get(&hash).map(|&number| number as u64)
    }

    pub fn transaction(&self, hash: B256) -> Option<(Arc<Block>, usize)> {
        self.places.get(&hash).map(|&(number, index)| (self.blocks[number].0.clone(), index))
    }

    pub fn push(&mut self, block: Arc<Block>, state: State) {
        let number = self.blocks.len();
        self.numbers.insert(block.hash, number);
        let transactions = block.transactions.iter().enumerate();
        self.places.extend(transactions.map(|(index, tx)| (tx.hash(), (number, index))));
        self.hashes.write().push(block.hash);
        self.journal.push(Entry::Block(block.clone()));
        self.blocks.push((block, state));
    }

    pub fn edit(&mut self, change: Arc<Change>) {
        self.head_state().apply(&change);
        self.journal.push(Entry::Edit(change));
    }

    fn head_state(&mut self) -> &mut State {
        &mut self.blocks.last_mut().expect("a history starts with genesis").1
    }

    pub fn mark(&self) -> Mark {
        Mark { entries: self.journal.len(), blocks: self.blocks.len(), state: self.head().state }
    }

    /// Forgets all that came after `mark`, and returns the lost blocks, oldest first.
    pub fn cut(&mut self, mark: &Mark) -> Vec<Arc<Block>> {
        self.journal.truncate(mark.entries);
        let lost: Vec<_> = self.blocks.drain(mark.blocks..).map(|(block, _)| block).collect();
        for block in &lost {
            self.numbers.remove(&block.hash);
            for transaction in &block.transactions {
                self.places.remove(&transaction.hash());
            }
        }
        *self.head_state() = mark.state.clone();
        // Calls that are still running keep the list that they started with.
        let kept = self.hashes.read()[..mark.blocks].to_vec();
        self.hashes = Arc::new(RwLock::new(kept));
        lost
    }

    /// Appends a stored entry, after checking it against its header and its parent.
    pub fn replay(&mut self, bytes: &[u8], gas_limit: u64) -> Result<(), String> {
        let position = self.journal.len();
        let fault = |what: &dyn std::fmt::Display| format!("entry {position}: {what}");
        let block = match Entry::decode(bytes).map_err(|error| fault(&error))? {
            Entry::Block(block) => block,
            Entry::Edit(_) if position == 0 => return Err(fault(&"no genesis block")),
            Entry::Edit(change) => {
                self.edit(change);
                return Ok(());
            }
        };
        let parent = self.blocks.last();
        let mut state = parent.map(|(_, state)| state.clone()).unwrap_or_default();
        block.changes.iter().for_each(|change| state.apply(change));
        let header = &block.header;
        let body = (header.transactions_root, header.receipts_root);
        let checks = [
            ("hash", block.hash == header.hash_slow()),
            ("number", header.number == self.blocks.len() as u64),
            ("parent", header.parent_hash == parent.map_or(B256::ZERO, |(block, _)| block.hash)),
            ("gas limit", header.gas_limit == gas_limit),
            ("timestamp", header.timestamp < 2 * crate::limits::TIMESTAMP),
            ("state root", header.state_root == state.root()),
            ("transactions or receipts", body == block::roots(&block.transactions)),
        ];
        if let Some((what, _)) = checks.iter().find(|(_, holds)| !holds) {
            return Err(fault(&format_args!("wrong {what} in block {}", header.number)));
        }
        self.push(block, state);
        Ok(())
    }
}
