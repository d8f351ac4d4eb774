//! The record that `forge script` writes, with or without `--broadcast`.

use std::path::Path;

use alloy_primitives::{Address, Bytes, U64, U256};
use serde::Deserialize;
use serde_json::json;

use super::steps::{Scenario, Setting, ends_in_a_call, up_to};
use crate::contract::Finder;
use crate::error::Error;

#[derive(Deserialize)]
struct Broadcast {
    transactions: Vec<Entry>,
    chain: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    contract_name: Option<String>,
    function: Option<String>,
    transaction: Transaction,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Transaction {
    from: Address,
    to: Option<Address>,
    value: Option<U256>,
    #[serde(alias = "data")]
    input: Option<Bytes>,
    nonce: U64,
    authorization_list: Option<Vec<alloy_eips::eip7702::SignedAuthorization>>,
}

pub(super) fn read(
    text: &str,
    path: &Path,
    last: Option<usize>,
    finder: Finder,
) -> Result<Scenario, Error> {
    let Broadcast { transactions, chain } = serde_json::from_str(text)
        .map_err(|error| Error::Input(format!("not a broadcast file of forge script: {error}")))?;
    let mut scenario =
        Scenario { chain_id: chain, project: finder.around(path)?, ..Scenario::default() };
    for (number, entry) in (1..).zip(up_to(transactions, last)?) {
        let Transaction { from, to, value, input, nonce, authorization_list } = entry.transaction;
        let what = entry.function.or(entry.contract_name).map(|what| format!(" ({what})"));
        let label = format!("step {number}{}", what.unwrap_or_default());
        let setting =
            Setting { label, from, value: value.unwrap_or_default(), ..Setting::default() };
        scenario.push(&setting, to.into(), input.unwrap_or_default().into());
        // The script's later transactions name the addresses that these nonces gave.
        let step = scenario.steps.last_mut().expect("it has just been added");
        step.before.push(("anvil_setNonce", json!([from, nonce])));
        step.request.authorization_list = authorization_list;
    }
    ends_in_a_call(scenario)
}
