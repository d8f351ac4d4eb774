//! An immutable Merkle Patricia trie with 32-byte keys.
//!
//! A write copies only the path to its leaf. So a copy of the trie is one pointer, every block
//! keeps its own state, and a new root rehashes only the paths written since the last one.

use std::sync::{Arc, OnceLock};

use alloy_primitives::{B256, Bytes};
use alloy_trie::nodes::{BranchNodeRef, ExtensionNodeRef, LeafNodeRef, RlpNode};
use alloy_trie::{EMPTY_ROOT_HASH, Nibbles, TrieMask};

/// A value as its leaf encodes it.
pub trait Value: Clone {
    fn rlp(&self) -> Vec<u8>;
}

#[derive(Clone, Debug)]
pub struct Trie<V>(Option<Arc<Node<V>>>);

#[derive(Debug)]
struct Node<V> {
    /// A leaf's key. Of a branch's key, only the first `depth` nibbles count.
    key: B256,
    kind: Kind<V>,
    /// What the parent's encoding holds. It covers the path from the parent, so a node that gets
    /// a parent at another depth is made afresh.
    reference: OnceLock<RlpNode>,
}

#[derive(Clone, Debug)]
enum Kind<V> {
    Leaf(V),
    /// Splits on nibble `depth`. A gap between it and its parent stands for an extension node.
    Branch {
        depth: u8,
        mask: u16,
        children: Box<[Arc<Node<V>>]>,
    },
}

impl<V> Default for Trie<V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<V: Value> Trie<V> {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, key: &B256) -> Option<&V> {
        let mut node = self.0.as_ref()?;
        loop {
            match &node.kind {
                Kind::Leaf(value) => return (node.key == *key).then_some(value),
                Kind::Branch { depth, mask, children } => {
                    node = &children[position(*mask, nibble(key, *depth)).ok()?];
                }
            }
        }
    }

    pub fn insert(&mut self, key: B256, value: V) {
        let leaf = Node::new(key, Kind::Leaf(value));
        self.0 = Some(match &self.0 {
            Some(root) => root.with(leaf),
            None => leaf,
        });
    }

    pub fn remove(&mut self, key: &B256) {
        if self.get(key).is_some() {
            self.0 = self.0.take().and_then(|root| root.without(key));
        }
    }

    /// The nodes on the way to `key`, or to where it would be. Short ones are inside their parents.
    pub fn proof(&self, key: &B256) -> Vec<Bytes> {
        let (mut proof, mut next, mut start) = (Vec::new(), self.0.as_ref(), 0);
        while let Some(node) = next.take() {
            let above = proof.len();
            node.encode(start.into(), |rlp| proof.insert(above, Bytes::copy_from_slice(rlp)));
            let Kind::Branch { depth, mask, children } = &node.kind else { break };
            if (start..*depth).any(|i| nibble(key, i) != nibble(&node.key, i)) {
                proof.pop();
                break;
            }
            next = position(*mask, nibble(key, *depth)).ok().map(|at| &children[at]);
            start = depth + 1;
        }
        proof.retain(|node| node.len() >= 32);
        proof
    }

    pub fn root(&self) -> B256 {
        self.0.as_ref().map_or(EMPTY_ROOT_HASH, |root| {
            root.reference(0).as_hash().expect("a root holds a whole key, too long to be inlined")
        })
    }
}

impl<V: Value> Node<V> {
    fn new(key: B256, kind: Kind<V>) -> Arc<Self> {
        Arc::new(Self { key, kind, reference: OnceLock::new() })
    }

    fn moved(&self) -> Arc<Self> {
        Self::new(self.key, self.kind.clone())
    }

    fn with(&self, leaf: Arc<Self>) -> Arc<Self> {
        let shared = (0..64).find(|&i| nibble(&self.key, i) != nibble(&leaf.key, i)).unwrap_or(64);
        let kind = match &self.kind {
            Kind::Leaf(_) if shared == 64 => return leaf,
            &Kind::Branch { depth, mask, ref children } if shared >= depth => {
                let next = nibble(&leaf.key, depth);
                let children = match position(mask, next) {
                    Ok(at) => splice(children, at, at + 1, Some(children[at].with(leaf))),
                    Err(at) => splice(children, at, at, Some(leaf)),
                };
                Kind::Branch { depth, mask: mask | 1 << next, children }
            }
            _ => {
                let (old, new) = (nibble(&self.key, shared), nibble(&leaf.key, shared));
                let children = if old < new { [self.moved(), leaf] } else { [leaf, self.moved()] };
                Kind::Branch { depth: shared, mask: 1 << old | 1 << new, children: children.into() }
            }
        };
        Self::new(self.key, kind)
    }

    /// `key` must be below this node.
    fn without(&self, key: &B256) -> Option<Arc<Self>> {
        let &Kind::Branch { depth, mask, ref children } = &self.kind else { return None };
        let next = nibble(key, depth);
        let at = position(mask, next).expect("the key is in the trie");
        let child = children[at].without(key);
        if child.is_none() && children.len() == 2 {
            return Some(children[1 - at].moved());
        }
        let mask = if child.is_some() { mask } else { mask & !(1 << next) };
        let children = splice(children, at, at + 1, child);
        Some(Self::new(self.key, Kind::Branch { depth, mask, children }))
    }

    /// `start` is the number of nibbles that the ancestors cover.
    fn reference(&self, start: usize) -> &RlpNode {
        self.reference.get_or_init(|| self.encode(start, |_| {}))
    }

    /// Gives `seen` the node's RLP, and then that of the extension above it, if there is one.
    fn encode(&self, start: usize, mut seen: impl FnMut(&[u8])) -> RlpNode {
        let path = Nibbles::unpack(self.key);
        let mut buffer = Vec::with_capacity(544);
        let (node, from) = match &self.kind {
            Kind::Leaf(value) => {
                (LeafNodeRef::new(&path.slice(start..), &value.rlp()).rlp(&mut buffer), start)
            }
            Kind::Branch { depth, mask, children } => {
                let depth = usize::from(*depth);
                let stack: Vec<_> =
                    children.iter().map(|child| child.reference(depth + 1).to_owned()).collect();
                (BranchNodeRef::new(&stack, TrieMask::new(*mask)).rlp(&mut buffer), depth)
            }
        };
        seen(&buffer);
        if from == start {
            return node;
        }
        buffer.clear();
        let extension = ExtensionNodeRef::new(&path.slice(start..from), &node).rlp(&mut buffer);
        seen(&buffer);
        extension
    }
}

fn nibble(key: &B256, index: u8) -> u8 {
    let byte = key[usize::from(index / 2)];
    if index.is_multiple_of(2) { byte >> 4 } else { byte & 15 }
}

/// Where the child for `nibble` is among a branch's children, or where it would go.
fn position(mask: u16, nibble: u8) -> Result<usize, usize> {
    let before = (mask & ((1 << nibble) - 1)).count_ones() as usize;
    if mask >> nibble & 1 == 1 { Ok(before) } else { Err(before) }
}

/// A copy of `items` with `start..end` replaced by `item`.
fn splice<T: Clone>(items: &[T], start: usize, end: usize, item: Option<T>) -> Box<[T]> {
    items[..start].iter().cloned().chain(item).chain(items[end..].iter().cloned()).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use alloy_primitives::{U256, keccak256};
    use alloy_trie::proof::verify_proof;
    use alloy_trie::root::storage_root;

    use super::*;

    /// Keys that differ in three far-apart nibbles give extensions and inlined nodes.
    #[test]
    fn every_version_keeps_the_root_of_a_trie_built_from_scratch() {
        let (mut trie, mut model, mut versions) = (Trie::default(), BTreeMap::new(), Vec::new());
        for step in 0..2_000u32 {
            let dice = keccak256(step.to_be_bytes());
            let mut key = B256::ZERO;
            (key[0], key[9], key[31]) = (dice[0] & 0x90, dice[1] & 0x01, dice[2] & 0x03);
            if dice[3] < 128 {
                trie.remove(&key);
                model.remove(&key);
            } else {
                let value = U256::from(1) << dice[4];
                trie.insert(key, value);
                model.insert(key, value);
            }
            assert_eq!(trie.get(&key), model.get(&key));
            // Some versions are hashed at once, and the others after their successors.
            if dice[5] < 128 {
                assert_eq!(trie.root(), storage_root(model.clone()));
            }
            if !model.is_empty() && step % 10 == 0 {
                let value = model.get(&key).map(Value::rlp);
                verify_proof(
                    storage_root(model.clone()),
                    Nibbles::unpack(key),
                    value,
                    &trie.proof(&key),
                )
                .unwrap();
            }
            versions.push((trie.clone(), storage_root(model.clone())));
        }
        assert!(versions.iter().all(|(trie, root)| trie.root() == *root));
    }
}
