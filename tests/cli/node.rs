//! `extfield node`.

mod files;
mod running;
mod stored;
mod upstream;

use std::time::Duration;

use alloy_primitives::Address;
use serde_json::{Value, json};

pub use self::running::Running;
use self::running::failure;

#[test]
fn flags_set_the_chain_and_the_console_logs_each_transaction() {
    let mut node =
        Running::start(&["--chain-id", "5", "--hardfork", "Cancun", "--precompiles", "none"]);
    assert_eq!(node.client.request::<String>("net_version", json!([])).unwrap(), "5");
    assert_eq!(node.client.request::<Value>("extfield_precompiles", json!([])).unwrap(), json!([]));
    let hash = node.client.send(Address::repeat_byte(1), &[1]).unwrap().hash;
    let split = "base 21000, calldata 16, execution 0, precompiles 0, floor 0";
    assert_eq!(
        node.console.as_mut().unwrap().next().unwrap().unwrap(),
        format!("block 1 {hash} gas 21016: {split}")
    );
    assert_eq!(node.warnings(), "");
}

#[test]
fn opening_up_gives_a_warning() {
    assert!(
        Running::start(&["--allow-origin", "*"]).warnings().starts_with("warning: any web page")
    );
}

#[test]
fn a_port_in_use_and_bad_flags_each_give_a_clear_error() {
    let node = Running::start(&[]);
    let (status, message) = failure(&["--port", &node.port]);
    assert_eq!((status, message.lines().count()), (Some(1), 1));
    assert!(message.contains(&format!("127.0.0.1:{} is in use", node.port)), "{message}");

    let cases = [
        ("--hardfork", "paris"),
        ("--precompiles", "no-such-set"),
        ("--block-time", "0"),
        ("--db", "src"),
        ("--load-state", "no-such-file"),
        ("--init", "Cargo.toml"),
        ("--balance", "lots"),
    ];
    for (flag, value) in cases {
        let (status, message) = failure(&["--port", "0", flag, value]);
        assert!(status == Some(2) && message.contains(value), "{message}");
    }
}

/// Linux refuses the port, so the node never listens beyond loopback.
#[cfg(target_os = "linux")]
#[test]
fn another_host_gives_a_warning() {
    let node = Running::start(&[]);
    let (_, message) = failure(&["--host", "0.0.0.0", "--port", &node.port]);
    assert!(message.starts_with("warning: 0.0.0.0 is not loopback"), "{message}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_it_cleanly() {
    let folder = tempfile::tempdir().unwrap();
    let mut node = Running::start(&["--db", folder.path().join("chain.db").to_str().unwrap()]);
    node.client.send(Address::ZERO, &[]).unwrap();
    node.interrupt();
    assert!(node.child.wait().unwrap().success());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn every_served_receipt_outlives_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chain.db");
    let mut served = Vec::new();
    for millis in [0, 3, 10, 30, 100, 0] {
        let mut node = Running::start(&["--db", path.to_str().unwrap()]);
        for hash in &served {
            let receipt: Value =
                node.client.request("eth_getTransactionReceipt", json!([hash])).unwrap();
            assert_eq!(receipt["status"], "0x1");
        }
        let client = node.client.clone();
        served.push(client.send(Address::ZERO, &[]).unwrap().hash);
        let sender = std::thread::spawn(move || {
            std::iter::from_fn(|| Some(client.send(Address::ZERO, &[]).ok()?.hash))
                .collect::<Vec<_>>()
        });
        std::thread::sleep(Duration::from_millis(millis));
        node.child.kill().unwrap();
        served.extend(sender.join().unwrap());
    }

    let files =
        || [path.clone(), path.with_extension("db-wal")].map(|file| std::fs::read(file).unwrap());
    let before = files();
    let (status, _) = failure(&["--port", "0", "--chain-id", "1", "--db", path.to_str().unwrap()]);
    assert!(status == Some(2) && before == files(), "a refusal changed a crashed node's files");
    #[cfg(unix)]
    {
        let link = folder.path().join("link.db");
        std::os::unix::fs::symlink(&path, &link).unwrap();
        let (status, _) =
            failure(&["--port", "0", "--chain-id", "1", "--db", link.to_str().unwrap()]);
        assert!(status == Some(2) && before == files(), "a refusal through a link changed them");
    }
}

#[test]
fn the_keys_of_a_users_own_phrase_are_not_printed() {
    let first_key = "0x1ab42cc412b618bdea3a599e3c9bae199ebf030895b039e9db1e30dafb12b727";
    let node = Running::start(&["--mnemonic", &format!("{}about", "abandon ".repeat(11))]);
    assert!(node.banner.contains("0x9858EfFD232B4033E47d90003D41EC34EcaEda94"), "{}", node.banner);
    assert!(!node.banner.contains(first_key) && node.banner.contains("not shown"));
    let (_, public) = extfield_node::dev_accounts().next().unwrap();
    assert!(Running::start(&[]).banner.contains(&public.to_string()));
}

#[test]
fn a_fork_shows_only_the_origin_of_its_url() {
    let upstream = Running::start(&[]);
    let origin = upstream.client.endpoint().to_string();
    let url = format!("{}/SECRET?key=SECRET", origin.replace("//", "//me:SECRET@"));
    let flags = ["--no-storage-caching", "--retries", "0", "--fork-header", "X-Key: SECRET"];
    let node = Running::start(&[&["--fork-url", &url], &flags[..]].concat());
    let info: Value = node.client.request("anvil_nodeInfo", json!([])).unwrap();
    assert_eq!(info["forkConfig"]["forkUrl"], origin);
    drop(upstream);
    let refusal = node.client.code(Address::repeat_byte(7)).unwrap_err().to_string();
    assert!(refusal.contains(&origin) && node.banner.contains(&origin), "{refusal}");
    assert!(!format!("{info} {refusal} {}", node.banner).contains("SECRET"));
}
