//! The node neither runs away nor fails silently. Memory is read from `/proc`.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use alloy_primitives::{Address, hex};
use extfield_node::{ClientError, dev_accounts};
use serde_json::{Value, json};

use crate::node::Running;

const CODE: Address = Address::repeat_byte(0xc0);

impl Running {
    fn ask(&self, method: &str, params: Value) -> Value {
        self.client.request(method, params).unwrap()
    }

    fn peak_mib(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() >> 10
    }

    /// The mebibytes of each of five replies at once, which are not kept.
    fn five_at_once(&self, method: &str, params: Value) -> [u64; 5] {
        let body =
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string();
        let head = "POST / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: application/json";
        let request = format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let fetch = || {
            let mut stream = TcpStream::connect(format!("127.0.0.1:{}", self.port)).unwrap();
            stream.write_all(request.as_bytes()).unwrap();
            io::copy(&mut stream, &mut io::sink()).unwrap() >> 20
        };
        std::thread::scope(|scope| {
            [(); 5].map(|()| scope.spawn(fetch)).map(|reply| reply.join().unwrap())
        })
    }
}

#[test]
fn a_full_disk_stops_sends_and_shows_on_the_console_and_in_the_exit_status() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("sh");
    command.args([
        "-c",
        r#"trap '' XFSZ; ulimit -f 400; exec "$0" "$@""#,
        env!("CARGO_BIN_EXE_extfield"),
    ]);
    let database = folder.path().join("chain.db");
    let mut node =
        Running::start_with(command, &["--block-time", "0.01", "--db", database.to_str().unwrap()]);
    let mut sends = (0..2_000).map(|_| {
        std::thread::sleep(Duration::from_millis(5));
        node.client.request::<Value>("eth_sendTransaction", json!([{ "to": CODE }]))
    });
    let refusal = sends.find_map(Result::err).expect("every send got a hash").to_string();
    assert!(refusal.contains("cannot write to the database"), "{refusal}");

    node.interrupt();
    let mut console = String::new();
    node.child.stderr.take().unwrap().read_to_string(&mut console).unwrap();
    assert!(
        console.starts_with("warning: no block is mined") && console.contains("\nerror: "),
        "{console}"
    );
    assert_eq!(node.child.wait().unwrap().code(), Some(1));
}

#[test]
fn snapshots_share_a_large_pool() {
    let node = Running::start(&["--no-mining"]);
    let senders = Vec::from_iter(dev_accounts().map(|(address, _)| address));
    for round in 0..16_000 {
        if round >= 14_000 {
            node.ask("evm_snapshot", json!([]));
        }
        node.ask(
            "eth_sendTransaction",
            json!([{ "from": senders[round % 10], "to": CODE, "gas": 21_000 }]),
        );
    }
    assert!(node.peak_mib() < 200, "{}", node.peak_mib());
    node.ask("evm_revert", json!([0]));
    assert_eq!(node.ask("txpool_status", json!([]))["pending"], format!("{:#x}", 14_000));
}

#[test]
fn a_struct_trace_is_weighed_and_then_streamed() {
    let node = Running::start(&[]);
    // A thousand full words on the stack, and then a loop.
    let code = [&hex!("5f19")[..], &[0x80; 999], &hex!("5b6103e956")].concat();
    node.ask("anvil_setCode", json!([CODE, hex::encode_prefixed(code)]));
    let refusal =
        node.client.request::<Value>("debug_traceCall", json!([{ "to": CODE, "gas": 146_000 }]));
    assert!(matches!(refusal, Err(ClientError::Rpc { code: -32005, .. })));
    let replies = node.five_at_once("debug_traceCall", json!([{ "to": CODE, "gas": 25_000 }]));
    assert!(
        replies.iter().all(|&mib| mib > 45) && node.peak_mib() < 100,
        "{replies:?} {}",
        node.peak_mib()
    );
}

#[test]
fn logs_are_streamed() {
    let node = Running::start(&[]);
    // It logs 16 KiB until its gas is nearly gone, 126 times.
    node.ask("anvil_setCode", json!([CODE, "0x5b6140005fa0620300005a115f57"]));
    (0..40).for_each(|_| assert!(node.client.send_with_gas(CODE, &[], 1 << 24).unwrap().success));
    let before = node.peak_mib();
    let replies = node.five_at_once("eth_getLogs", json!([{ "fromBlock": "0x0" }]));
    assert!(
        replies.iter().all(|&mib| mib > 150) && node.peak_mib() < before + 80,
        "{replies:?} {}",
        node.peak_mib()
    );
}
