//! A list of keys as one root, and the file that holds both.
//!
//! The root is a chain of hashes over the members' leaves, in the order of their *ranks*: the low 24
//! bits of a leaf's first word. The circuit sees that ranks rise, so no root lets a key count twice.

use std::collections::HashMap;

use p3_field::{PrimeCharacteristicRing, PrimeField32};
use serde::{Deserialize, Serialize};

use super::scheme::Purpose;
use super::words::{PublicKey, Root};
use crate::poseidon::{Digest, F, hash};

const FILE_VERSION: u32 = 1;
/// One salt fails for 3% of the largest committees. Many fail only for keys that were searched for.
const SALTS: u32 = 1 << 12;

/// Distinct keys. Their order does not change the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Committee {
    /// By rank.
    pub(super) keys: Vec<PublicKey>,
    /// The least under which the ranks differ.
    pub(super) salt: F,
}

/// Why there is no committee.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum CommitteeError {
    #[error("a committee has 1 to {most} members, not {0}", most = Committee::MAX_MEMBERS)]
    Size(usize),
    /// The places count from 0.
    #[error("the key {key} is listed twice")]
    Repeated { key: PublicKey, first: usize, second: usize },
    /// From one signature, anyone can make a second key with that parameter for which it counts too.
    #[error("two keys end in the same 16 bytes, so one signer may stand for both")]
    Twins { first: usize, second: usize },
    #[error("no salt gives these keys distinct ranks, so some were made to clash; leave them out")]
    Ranks,
    #[error("not a committee file: {0}")]
    File(String),
}

#[derive(Deserialize, Serialize)]
struct File {
    version: u32,
    #[serde(default)]
    root: String,
    #[serde(default)]
    keys: Vec<String>,
}

impl Committee {
    /// The most members.
    pub const MAX_MEMBERS: usize = 1024;

    /// The committee of these keys, of which no two may share their parameter.
    pub fn new(keys: &[PublicKey]) -> Result<Self, CommitteeError> {
        if !(1..=Self::MAX_MEMBERS).contains(&keys.len()) {
            return Err(CommitteeError::Size(keys.len()));
        }
        let mut places = HashMap::new();
        for (second, &key) in keys.iter().enumerate() {
            match places.insert(key.parameter().to_owned(), second) {
                Some(first) if keys[first] == key => {
                    return Err(CommitteeError::Repeated { key, first, second });
                }
                Some(first) => return Err(CommitteeError::Twins { first, second }),
                None => {}
            }
        }
        let sorted = |salt: F| {
            let ranked = keys.iter().map(|&key| Some((rank(leaf(&key, salt))?, key)));
            let mut ranked = ranked.collect::<Option<Vec<_>>>()?;
            ranked.sort_by_key(|&(rank, _)| rank);
            let distinct = ranked.is_sorted_by(|a, b| a.0 < b.0);
            distinct.then(|| Self { keys: ranked.into_iter().map(|(_, key)| key).collect(), salt })
        };
        (0..SALTS).map(F::from_u32).find_map(sorted).ok_or(CommitteeError::Ranks)
    }

    /// The members, in the order in which the root has them.
    pub fn keys(&self) -> &[PublicKey] {
        &self.keys
    }

    /// What a contract stores.
    pub fn root(&self) -> Root {
        let add = |roster: Digest, key| hash(&[&leaf(key, self.salt), &roster]);
        Root(self.keys.iter().fold([F::ZERO; 8], add))
    }

    /// The committee file: JSON with the root and the keys.
    pub fn encode(&self) -> Vec<u8> {
        let keys = self.keys.iter().map(ToString::to_string).collect();
        let file = File { version: FILE_VERSION, root: self.root().to_string(), keys };
        (serde_json::to_string_pretty(&file).expect("strings always serialise") + "\n").into()
    }

    /// Reads a committee file, whose keys must give its root.
    pub fn decode(file: &[u8]) -> Result<Self, CommitteeError> {
        let json = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
        let file: File = serde_json::from_slice(json)
            .map_err(|error| CommitteeError::File(error.to_string()))?;
        let refuse = |fault: String| CommitteeError::File(fault);
        if file.version != FILE_VERSION {
            return Err(refuse(format!("its version is {}, not {FILE_VERSION}", file.version)));
        }
        let root: Root = file.root.parse().map_err(|error| refuse(format!("`root`: {error}")))?;
        let key =
            |(i, key): (usize, &String)| key.parse().map_err(|e| refuse(format!("key {i}: {e}")));
        let committee =
            Self::new(&file.keys.iter().enumerate().map(key).collect::<Result<Vec<_>, _>>()?)?;
        if committee.root() != root {
            return Err(refuse(format!("its keys have the root {}, not {root}", committee.root())));
        }
        Ok(committee)
    }
}

pub(super) fn leaf(key: &PublicKey, salt: F) -> Digest {
    hash(&[&[Purpose::Member.tag(), salt, F::ZERO, F::ZERO], &key.0])
}

/// The circuit cannot split p - 1 into a rank and a top.
pub(super) fn rank(leaf: Digest) -> Option<u32> {
    (leaf[0] != F::NEG_ONE).then(|| leaf[0].as_canonical_u32() % (1 << 24))
}
