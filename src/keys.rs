//! Reads lists of XMSS keys and signatures, in hex, and committee files.

use std::path::Path;

use anyhow::{Context, anyhow};
use extfield_circuits::xmss::{Committee, PublicKey, Signature};
use extfield_experiments::input;

use crate::failure::{Failure, Outcome};
use crate::files;

/// Room for 1,024 keys with long remarks.
const MAX_KEY_FILE_BYTES: u64 = 1 << 20;
/// Room for 25 times the signatures of the largest committee.
const MAX_SIGNATURE_FILE_BYTES: u64 = 64 << 20;
const MAX_SIGNATURES: usize = 1 << 15;
/// A shorter word is a name or a heading. A key has 64 digits, and a signature 2,424.
const LEAST_DIGITS: usize = 32;
const MOST_KEY_DIGITS: usize = 256;

/// Each line's number with its long words, from the first line that has any. Remarks after `#`,
/// and lines of mere punctuation, are left out.
fn lines(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    let lines = lines.filter_map(|(line, number)| {
        let line = line.split('#').next().filter(|line| line.contains(char::is_alphanumeric))?;
        let is_data = |word: &&str| word.len() >= LEAST_DIGITS || word.starts_with("0x");
        let words = line.split(|c: char| !c.is_alphanumeric());
        // A first key that is cut short, or typed in groups, is no heading.
        let hex = words.clone().filter(|word| word.bytes().all(|c| c.is_ascii_hexdigit()));
        let is_prose = hex.map(str::len).sum::<usize>() < LEAST_DIGITS / 2;
        Some((number, Vec::from_iter(words.filter(is_data)), is_prose))
    });
    let lines = lines.skip_while(|(_, words, is_prose)| words.is_empty() && *is_prose);
    lines.map(|(number, words, _)| (number, words))
}

/// The keys of a file, each with its place there.
pub fn public_keys(path: &Path) -> Outcome<Vec<(String, PublicKey)>> {
    let mut keys = Vec::new();
    for (line, words) in lines(&files::read_text(path, MAX_KEY_FILE_BYTES)?) {
        let place = format!("{}, line {line}", path.display());
        if words.is_empty() {
            return Err(Failure::input(anyhow!("{place} has no key of 64 hex digits")));
        }
        for word in words {
            let key = word.parse().with_context(|| format!("{place} has no public key"));
            keys.push((place.clone(), key.map_err(Failure::input)?));
        }
    }
    Ok(keys)
}

/// A place in a file, and the key and the signature there, or why there are none.
pub type Entry = (String, Result<(PublicKey, Signature), String>);

/// The signatures of a file. Anyone may have sent it, so what it holds never ends the run.
pub fn signatures(path: &Path) -> Outcome<Vec<Entry>> {
    let bad =
        |fault: &str| Ok(vec![(path.display().to_string(), Err(format!("bad file: {fault}")))]);
    if path.metadata().is_ok_and(|file| file.len() > MAX_SIGNATURE_FILE_BYTES) {
        return bad(&format!("it is larger than the limit of {MAX_SIGNATURE_FILE_BYTES} bytes"));
    }
    let Some(text) = input::decode(&files::read(path, MAX_SIGNATURE_FILE_BYTES)?) else {
        return bad("it is not UTF-8 text; save keys and signatures as hex");
    };
    let words = lines(&text).flat_map(|(line, mut words)| {
        // A line may have its signature first. One without either is named as a key that is alone.
        match words.len() {
            0 => words.push(""),
            2 => words.sort_by_key(|word| word.len()),
            _ => {}
        }
        words.into_iter().map(move |word| (line, word))
    });
    let (mut words, mut entries) = (words.peekable(), Vec::new());
    while let Some((line, key)) = words.next() {
        if entries.len() == MAX_SIGNATURES {
            let path = path.display();
            entries.push((
                format!("{path}, from line {line}"),
                Err(format!("not read: a file holds at most {MAX_SIGNATURES} entries")),
            ));
            break;
        }
        let is_key = |word: &str| word.len() <= MOST_KEY_DIGITS;
        let entry = match words.next_if(|(_, word)| is_key(key) && !is_key(word)) {
            Some((_, signature)) => pair(key, signature),
            None => Err("bad entry: it needs a public key and a signature, both in hex".to_owned()),
        };
        entries.push((format!("{}, line {line}", path.display()), entry));
    }
    if entries.is_empty() { bad("it has no signature") } else { Ok(entries) }
}

fn pair(key: &str, signature: &str) -> Result<(PublicKey, Signature), String> {
    let key = key.parse().map_err(|error| format!("bad key: {error}"))?;
    Ok((key, signature.parse().map_err(|error| format!("bad signature: {error} (key {key})"))?))
}

/// The committee that `extfield committee` wrote.
pub fn committee(path: &Path) -> Outcome<Committee> {
    let committee = Committee::decode(files::read_text(path, MAX_KEY_FILE_BYTES)?.as_bytes());
    let committee = committee.with_context(|| path.display().to_string());
    committee.map_err(|error| Failure::input(error).hint("`extfield committee` writes one"))
}
