//! Every block with its state, and the journal from which both can be rebuilt.

use std::sync::Arc;

use alloy_primitives::B256;
use alloy_primitives::map::B256Map;
use alloy_rlp::{Decodable, Encodable};
use parking_lot::RwLock;

use crate::block::{self, Block};
use crate::change::Change;
use crate::fork::{Remote, Upstream};
use crate::limits;
use crate::state::{BlockHashes, Draft, State};

/// One step in the life of the chain. Format version 1 has only the first two.
#[derive(Clone, Debug)]
pub enum Entry {
    Block(Arc<Block>),
    /// A change made by a test method. It joins the state of the block that was then the head.
    Edit(Arc<Change>),
    /// A block of a state file, without its state. This and the next two are taken on trust.
    Past(Arc<Block>),
    /// The last block of a state file. Its changes go onto the last state that there is.
    Loaded(Arc<Block>),
    /// The upstream's block, whose state is there.
    Fork(Arc<Block>),
    ChainId(u64),
}

impl Entry {
    pub fn encode(&self) -> Vec<u8> {
        let (tag, body): (u8, &dyn Encodable) = match self {
            Self::Block(block) => (0, &**block),
            Self::Edit(change) => (1, &**change),
            Self::Past(block) => (2, &**block),
            Self::Loaded(block) => (3, &**block),
            Self::Fork(block) => (4, &**block),
            Self::ChainId(id) => (5, id),
        };
        let mut bytes = vec![tag];
        body.encode(&mut bytes);
        bytes
    }

    fn decode(bytes: &[u8]) -> alloy_rlp::Result<Self> {
        let block = |mut body| Block::decode(&mut body).map(Arc::new);
        match bytes.split_first() {
            Some((0, body)) => block(body).map(Self::Block),
            Some((1, mut body)) => Ok(Self::Edit(Change::decode(&mut body)?.into())),
            Some((2, body)) => block(body).map(Self::Past),
            Some((3, body)) => block(body).map(Self::Loaded),
            Some((4, body)) => block(body).map(Self::Fork),
            Some((5, mut body)) => u64::decode(&mut body).map(Self::ChainId),
            _ => Err(alloy_rlp::Error::Custom("unknown kind of entry")),
        }
    }

    pub fn block(&self) -> Option<&Arc<Block>> {
        match self {
            Self::Block(block) | Self::Past(block) | Self::Loaded(block) | Self::Fork(block) => {
                Some(block)
            }
            Self::Edit(_) | Self::ChainId(_) => None,
        }
    }

    pub fn changes(&self) -> &[Change] {
        match self {
            Self::Edit(change) => std::slice::from_ref(change),
            _ => self.block().map_or(&[], |block| &block.changes),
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
    numbers: B256Map<u64>,
    /// The block's number and the index of each transaction.
    places: B256Map<(u64, usize)>,
}

impl History {
    pub fn journal(&self) -> &[Entry] {
        &self.journal
    }

    pub fn head(&self) -> View {
        self.view(self.height()).expect("a history starts with a block")
    }

    /// The number of the oldest block.
    pub fn first(&self) -> u64 {
        self.hashes.first
    }

    pub fn height(&self) -> u64 {
        self.first() + self.blocks.len() as u64 - 1
    }

    fn get(&self, number: u64) -> Option<&(Arc<Block>, State)> {
        self.blocks.get(usize::try_from(number.checked_sub(self.first())?).ok()?)
    }

    pub fn view(&self, number: u64) -> Option<View> {
        let (block, state) = self.get(number)?.clone();
        Some(View { block, state, hashes: self.hashes.clone() })
    }

    /// The blocks from `first` to `last` that exist.
    pub fn range(&self, first: u64, last: u64) -> impl Iterator<Item = &Arc<Block>> {
        (first.max(self.first())..=last).map_while(|number| Some(&self.get(number)?.0))
    }

    pub fn number_of(&self, hash: B256) -> Option<u64> {
        self.numbers.get(&hash).copied()
    }

    pub fn transaction(&self, hash: B256) -> Option<(Arc<Block>, usize)> {
        let &(number, index) = self.places.get(&hash)?;
        Some((self.get(number)?.0.clone(), index))
    }

    /// Appends a block that was mined here.
    pub fn push(&mut self, block: Arc<Block>, state: State) {
        self.journal.push(Entry::Block(block.clone()));
        self.index(block, state);
    }

    fn index(&mut self, block: Arc<Block>, state: State) {
        let number = block.number();
        if self.blocks.is_empty() {
            self.hashes.first = number;
        }
        self.numbers.insert(block.hash, number);
        let transactions = block.transactions.iter().enumerate();
        self.places.extend(transactions.map(|(index, tx)| (tx.hash(), (number, index))));
        self.hashes.list.write().push(block.hash);
        self.blocks.push((block, state));
    }

    pub fn edit(&mut self, change: Arc<Change>) {
        self.head_state().apply(&change);
        self.journal.push(Entry::Edit(change));
    }

    fn head_state(&mut self) -> &mut State {
        &mut self.blocks.last_mut().expect("a history starts with a block").1
    }

    pub fn mark(&self) -> Mark {
        Mark { entries: self.journal.len(), blocks: self.blocks.len(), state: self.head().state }
    }

    pub fn head_at(&self, mark: &Mark) -> Option<&Block> {
        Some(&self.blocks.get(mark.blocks - 1)?.0)
    }

    /// The number of the oldest block from which on every state is there.
    pub fn oldest_state(&self) -> u64 {
        self.first()
            + self
                .blocks
                .iter()
                .rposition(|(_, state)| state.is_lost())
                .map_or(0, |lost| lost as u64 + 1)
    }

    /// The moment before the child of block `number` came, if that block has its state.
    pub fn mark_at(&self, number: u64) -> Option<Mark> {
        let state = self.get(number).filter(|(_, state)| !state.is_lost())?.1.clone();
        let is_child =
            |entry: &Entry| entry.block().is_some_and(|block| block.number() == number + 1);
        let entries = self.journal.iter().rposition(is_child).unwrap_or(self.journal.len());
        Some(Mark { entries, blocks: (number - self.first()) as usize + 1, state })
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
        let kept = self.hashes.list.read()[..mark.blocks].to_vec();
        self.hashes.list = Arc::new(RwLock::new(kept));
        lost
    }

    /// Appends a stored entry. `has_root` judges the state of a block against its header's root.
    pub fn replay(
        &mut self,
        bytes: &[u8],
        upstream: Option<&Arc<Upstream>>,
        has_root: impl FnOnce(&State, B256) -> bool,
    ) -> Result<(), String> {
        let position = self.journal.len();
        let entry = Entry::decode(bytes).map_err(|error| error.to_string());
        entry
            .and_then(|entry| self.append(entry, upstream, has_root))
            .map_err(|fault| format!("entry {position}: {fault}"))
    }

    /// Whether a stored entry starts a fork, and so needs an upstream.
    pub fn is_fork(entry: &[u8]) -> bool {
        entry.first() == Some(&4)
    }

    /// Appends an entry. A block is checked against its parent, and one of ours against its header.
    pub fn apply(&mut self, entry: Entry, upstream: Option<&Arc<Upstream>>) -> Result<(), String> {
        self.append(entry, upstream, |state, root| state.root() == root)
    }

    fn append(
        &mut self,
        entry: Entry,
        upstream: Option<&Arc<Upstream>>,
        has_root: impl FnOnce(&State, B256) -> bool,
    ) -> Result<(), String> {
        let Some(block) = entry.block().cloned() else {
            let state = &mut self.blocks.last_mut().ok_or("no genesis block")?.1;
            entry.changes().iter().for_each(|change| state.apply(change));
            if let Entry::ChainId(id) = entry {
                state.chain_id = Some(id);
            }
            self.journal.push(entry);
            return Ok(());
        };
        let mut state = match (&entry, upstream) {
            (Entry::Past(_), _) => State::lost(),
            (Entry::Fork(_), Some(upstream)) if self.blocks.is_empty() => {
                State::forked(Remote::new(upstream.clone(), &block))
            }
            (Entry::Fork(_), _) => return Err("it is a fork, and needs --fork-url".to_owned()),
            _ => self
                .blocks
                .iter()
                .map(|(_, state)| state)
                .rfind(|state| !state.is_lost())
                .cloned()
                .unwrap_or_default(),
        };
        block.changes.iter().for_each(|change| state.apply(change));
        let (header, parent) = (&block.header, self.blocks.last().map(|(parent, _)| parent));
        let (trusted, body) =
            (!matches!(entry, Entry::Block(_)), (header.transactions_root, header.receipts_root));
        let checks = [
            ("hash", trusted || block.hash == header.hash_slow()),
            (
                "number",
                parent.map_or(header.number <= limits::TIMESTAMP, |it| {
                    it.number() + 1 == header.number
                }),
            ),
            ("parent", parent.is_none_or(|parent| parent.hash == header.parent_hash)),
            ("gas limit", header.gas_limit >= 5_000),
            ("timestamp", header.timestamp < 2 * limits::TIMESTAMP),
            ("state root", trusted || has_root(&state, header.state_root)),
            ("transactions or receipts", trusted || body == block::roots(&block.transactions)),
        ];
        if let Some((what, _)) = checks.iter().find(|(_, holds)| !holds) {
            return Err(format!("wrong {what} in block {}", header.number));
        }
        self.journal.push(entry);
        self.index(block, state);
        Ok(())
    }
}
