//! The chain as one string of bytes: a magic word, a version byte, then an RLP [`Body`].

use std::sync::Arc;

use alloy_primitives::{B256, Bytes, keccak256};
use alloy_rlp::{Encodable, RlpDecodable, RlpEncodable};

use super::history::{Entry, History};
use crate::error::{ChainError, Result, within};
use crate::fork::Upstream;
use crate::limits;
use crate::rules::Rules;

const MAGIC: &[u8] = b"extfield";
/// Version 2 only adds kinds of entries.
const VERSION: u8 = 2;

#[derive(RlpEncodable, RlpDecodable)]
struct Body {
    /// The values of [`Rules::settings`].
    settings: Vec<String>,
    entries: Vec<Bytes>,
    checksum: B256,
}

fn checksum(entries: &Vec<Bytes>) -> B256 {
    keccak256(alloy_rlp::encode(entries))
}

pub fn encode(rules: &Rules, journal: &[Entry]) -> Result<Vec<u8>> {
    let (mut entries, mut size) = (Vec::new(), 0);
    for entry in journal.iter().map(Entry::encode) {
        size += entry.len() as u64;
        within("a dump's size in bytes (--db has no limit)", size, limits::DUMP_BYTES as u64)?;
        entries.push(entry.into());
    }
    let settings = rules.settings().map(|(_, value)| value).into();
    let mut bytes = [MAGIC, &[VERSION]].concat();
    Body { settings, checksum: checksum(&entries), entries }.encode(&mut bytes);
    Ok(bytes)
}

pub fn decode(rules: &Rules, bytes: &[u8], upstream: Option<&Arc<Upstream>>) -> Result<History> {
    let refuse = |why: String| ChainError::invalid(format!("cannot load the dump: {why}"));
    let damaged = |fault: String| refuse(format!("it is damaged ({fault})"));
    let body = match bytes.strip_prefix(MAGIC) {
        Some([1..=VERSION, body @ ..]) => body,
        Some([other, ..]) => {
            return Err(refuse(format!(
                "it has version {other}, and this node reads up to {VERSION}"
            )));
        }
        _ => return Err(refuse("it was not made by an extfield node, or by Anvil".into())),
    };
    let body: Body = alloy_rlp::decode_exact(body).map_err(|error| damaged(error.to_string()))?;
    if body.entries.is_empty() || body.checksum != checksum(&body.entries) {
        return Err(damaged("wrong checksum".into()));
    }
    rules.check_settings(&body.settings).map_err(refuse)?;
    if History::is_fork(&body.entries[0]) && upstream.is_none() {
        return Err(refuse("it is of a fork, and this chain is none".into()));
    }
    let mut history = History::default();
    for entry in &body.entries {
        history.replay(entry, upstream, |state, root| state.root() == root).map_err(damaged)?;
    }
    match history.head().state.is_lost() {
        true => Err(damaged("its last block has no state".into())),
        false => Ok(history),
    }
}
