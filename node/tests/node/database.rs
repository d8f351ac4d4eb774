//! The chain in a file.

use std::fs;
use std::path::Path;

use alloy_primitives::U256;
use extfield_node::{Config, Hardfork, Node, Rules};
use extfield_precompiles::{Field, PrecompileSet};
use serde_json::{Value, json};

use crate::contracts::{self, word};
use crate::{Dev, account, rules};

fn config(path: &Path) -> Config {
    Config::new(rules(Hardfork::Osaka)).with_database(path)
}

#[track_caller]
fn assert_refused_and_untouched(config: Config, path: &Path, words: &str) {
    let folder = || fs::read_dir(path.parent().unwrap()).unwrap().count();
    let before = (fs::read(path).unwrap(), folder());
    let error = Node::start(config).err().expect("the node started").to_string();
    assert!(error.contains(words), "{error}");
    assert!(before == (fs::read(path).unwrap(), folder()), "the refusal left a mark");
}

#[test]
fn blocks_edits_and_reverts_outlive_the_node() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chain.db");
    let dev = Dev::with(config(&path));
    let store = dev.deploy(contracts::STORE);
    let kept = dev.client.send(store, &word(1).0).unwrap().hash;
    dev.ask("anvil_setBalance", json!([account(1), "0x7"]));
    let snapshot = dev.ask("evm_snapshot", json!([]));
    let lost = dev.client.send(store, &word(2).0).unwrap().hash;
    dev.ask("evm_revert", json!([snapshot]));
    let (head, receipt) = (dev.block("latest"), dev.receipt(kept));
    assert!(Node::start(config(&path)).err().unwrap().to_string().contains("another node"));
    drop(dev);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    let dev = Dev::with(config(&path));
    assert_eq!(
        (dev.block("latest"), dev.receipt(kept), dev.receipt(lost)),
        (head, receipt, Value::Null)
    );
    assert_eq!(dev.balance(account(1), "latest"), U256::from(7));
    assert_eq!(dev.ask("eth_getStorageAt", json!([store, "0x0", "0x1"])), json!(word(0)));
    assert_eq!(dev.client.send(store, &word(3).0).unwrap().block_number, 3);

    let other = Dev::start();
    dev.ask("anvil_loadState", json!([other.ask("anvil_dumpState", json!([]))]));
    drop(dev);
    assert_eq!(Dev::with(config(&path)).block("latest"), other.block("latest"));
}

#[test]
fn a_file_keeps_its_prices_when_the_built_in_ones_change() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chain.db");
    let (then, now) = (PrecompileSet::all(), PrecompileSet::all().scaled(2));
    for (fork, asked, used) in [
        (Hardfork::Osaka, &then, Some(&then)),
        (Hardfork::Osaka, &now, Some(&then)),
        (Hardfork::Prague, &now, None),
    ] {
        let config = Config::new(Rules::new(fork, asked.clone()));
        let node = Node::start(config.with_database_and_its_precompiles(&path)).ok();
        assert_eq!(node.as_ref().map(|node| node.rules().precompiles()), used);
    }
}

#[test]
fn a_file_records_the_opcode() {
    let folder = tempfile::tempdir().unwrap();
    let (with, without) = (folder.path().join("with.db"), folder.path().join("without.db"));
    let plain = || Config::new(rules(Hardfork::Osaka));
    let added = || Config::new(rules(Hardfork::Osaka).with_mulfield());
    drop((Dev::with(added().with_database(&with)), Dev::with(plain().with_database(&without))));

    let has = |config| Dev::with(config).node.rules().precompiles().has_mulfield();
    assert!(has(plain().with_database_and_its_precompiles(&with)));
    assert!(!has(plain().with_database_and_its_precompiles(&without)));
    assert_refused_and_untouched(plain().with_database(&with), &with, "made with --mulfield");
    let late = added().with_database_and_its_precompiles(&without);
    assert_refused_and_untouched(late, &without, "made without --mulfield");
}

#[test]
fn a_chain_from_before_the_binary_fields_opens_under_all_and_does_not_gain_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chain.db");
    let config = |set| Config::new(Rules::new(Hardfork::Osaka, set));
    let former = PrecompileSet::all().in_fields(Field::PRIME);
    let dump =
        Dev::with(config(former.clone()).with_database(&path)).ask("anvil_dumpState", json!([]));

    let resumed = Dev::with(config(PrecompileSet::all()).with_database(&path));
    assert_eq!(resumed.node.rules().precompiles(), &former);
    assert_eq!(Dev::with(config(PrecompileSet::all())).ask("anvil_loadState", json!([dump])), true);
}

#[test]
fn a_file_that_does_not_fit_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chain.db");
    Dev::with(config(&path)).ask("anvil_mine", json!([50]));
    let good = fs::read(&path).unwrap();

    let others = [
        (rules(Hardfork::Prague), "--hardfork osaka, not prague"),
        (rules(Hardfork::Osaka).with_chain_id(1), "--chain-id 31337, not 1"),
        (Rules::new(Hardfork::Osaka, PrecompileSet::none()), "other --precompiles"),
    ];
    for (rules, words) in others {
        assert_refused_and_untouched(Config::new(rules).with_database(&path), &path, words);
    }
    let altered = |index: usize| {
        let mut bytes = good.clone();
        bytes[index] += 1;
        bytes
    };
    let files = [
        (b"my notes".to_vec(), "not an extfield database"),
        (altered(71), "not an extfield database"),
        (altered(63), "format version 3"),
        (altered(good.len() - 100), "damaged"),
        (good[..good.len() / 2].to_vec(), "damaged"),
    ];
    for (bytes, words) in files {
        fs::write(&path, bytes).unwrap();
        assert_refused_and_untouched(config(&path), &path, words);
    }
}
