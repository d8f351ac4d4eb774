//! Picking one contract from those of a file.

use std::sync::Arc;

use super::compiled::Compiled;
use crate::error::Error;

pub(super) const EMPTY: &str =
    "the bytecode is empty; an interface or an abstract contract cannot be measured";

/// Whether `wanted` is all of `FILE:NAME`, or its end from the name or from a folder on.
pub(super) fn is_named(full: &str, wanted: &str) -> bool {
    full.strip_suffix(wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '/']))
}

/// The only contract with bytecode, or the only one of this name.
pub(super) fn choose(all: &[Arc<Compiled>], name: Option<&str>) -> Result<Arc<Compiled>, Error> {
    let built: Vec<_> = all.iter().filter(|one| !one.initcode.bytes.is_empty()).collect();
    let wanted = |one: &&&Arc<Compiled>| {
        one.name.is_empty() || name.is_none_or(|name| is_named(&one.full_name(), name))
    };
    let names = || Vec::from_iter(built.iter().map(|one| one.full_name())).join(", ");
    match (&Vec::from_iter(built.iter().filter(wanted))[..], all) {
        ([one], _) => Ok(Arc::clone(one)),
        ([], [_]) if built.is_empty() => Err(Error::input(EMPTY)),
        _ if built.is_empty() => Err(Error::input("no contract here has bytecode")),
        _ => Err(Error::Input(format!("choose a contract with --name: {}", names()))),
    }
}
