//! The guard against web pages, the limits, and malformed requests.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::mpsc;

use alloy_primitives::{U256, hex};
use extfield_node::{ClientError, Config, Hardfork};
use serde_json::{Value, json};

use crate::contracts::{self, word};
use crate::{Dev, account, rules};

/// The HTTP status that the test's own node gives a request.
fn status(dev: &Dev, request: &str) -> u16 {
    let mut stream = TcpStream::connect(dev.node.address()).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let line = BufReader::new(stream).lines().next().unwrap().unwrap();
    line.split(' ').nth(1).unwrap().parse().unwrap()
}

/// The statuses of a call and of a WebSocket handshake with these headers.
fn statuses(dev: &Dev, headers: &str) -> [u16; 2] {
    let body = r#"{"jsonrpc":"2.0","id":1,"method":"eth_chainId"}"#;
    let json = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
    let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                   Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    [
        status(dev, &format!("POST / HTTP/1.1\r\n{headers}\r\n{json}\r\n\r\n{body}")),
        status(dev, &format!("GET / HTTP/1.1\r\n{headers}\r\n{upgrade}\r\n\r\n")),
    ]
}

#[test]
fn only_allowed_hosts_and_origins_get_in() {
    let config = Config::new(rules(Hardfork::Osaka));
    let strict = Dev::with(config.clone());
    let lenient = Dev::with(config.allow_host("node.test").allow_origin("http://localhost:3000/"));
    let (open, shut) = ([200, 101], [403, 403]);
    let cases = [
        ("Host: localhost:8545", open, open),
        ("Host: [::1]:8545", open, open),
        ("Host: NODE.test:8545", shut, open),
        ("Host: localhost.page.test", shut, shut),
        ("Host: 127.0.0.1\r\nOrigin: http://localhost:3000", shut, open),
        ("Host: 127.0.0.1\r\nOrigin: http://page.test", shut, shut),
        ("Host: 127.0.0.1\r\nOrigin: null", shut, shut),
    ];
    for (headers, by_default, if_allowed) in cases {
        assert_eq!(
            [&strict, &lenient].map(|dev| statuses(dev, headers)),
            [by_default, if_allowed],
            "{headers}"
        );
    }
    let preflight =
        "OPTIONS / HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost:3000\r\n\r\n";
    assert_eq!([&strict, &lenient].map(|dev| status(dev, preflight)), [403, 200]);
}

#[test]
fn each_limit_is_refused_by_name() {
    let dev = Dev::start();
    let spin = json!({ "to": dev.deploy(contracts::SPIN) });
    dev.refuses("eth_call", json!([{ "gas": 500_000_001 }]), -32005, "gas of a call");
    dev.refuses("anvil_mine", json!([100_001]), -32005, "blocks to mine");
    dev.refuses("evm_increaseTime", json!([u64::MAX]), -32005, "timestamp");
    dev.refuses("debug_traceCall", json!([spin]), -32005, "trace's size");
    let short = dev.ask("debug_traceCall", json!([spin, "latest", { "limit": 3 }]));
    assert_eq!(short["structLogs"].as_array().unwrap().len(), 3);

    // Each of these transactions logs until fewer than 4,096 gas are left: about 41,000 times.
    let chatty = dev.deploy(&hex!("5b 5f5fa0 6110005a11 5f57"));
    for _ in 0..3 {
        assert!(dev.client.send_with_gas(chatty, &[], 1 << 24).unwrap().success);
    }
    dev.refuses("eth_getLogs", json!([{ "fromBlock": "0x0" }]), -32005, "number of logs");

    let ids: Vec<_> = (0..512).map(|_| dev.ask("eth_newBlockFilter", json!([]))).collect();
    dev.refuses("eth_newBlockFilter", json!([]), -32005, "filters");
    dev.ask("eth_uninstallFilter", json!([ids[0]]));
    dev.ask("eth_newBlockFilter", json!([]));

    let headers = "Host: localhost\r\nContent-Type: application/json\r\nContent-Length: 67108865";
    assert_eq!(status(&dev, &format!("POST / HTTP/1.1\r\n{headers}\r\n\r\n")), 413);
    let batch = |length| -> Value {
        let batch = vec![json!({ "jsonrpc": "2.0", "id": 1, "method": "eth_chainId" }); length];
        let post = ureq::post(dev.node.url()).config().proxy(None).build();
        post.send_json(batch).unwrap().body_mut().read_json().unwrap()
    };
    assert_eq!(batch(1_000).as_array().unwrap().len(), 1_000);
    assert_eq!(batch(1_001)["error"]["code"], -32005);
}

#[test]
fn slow_calls_hold_up_neither_readers_nor_the_miner() {
    let dev = Dev::start();
    let spin = json!([{ "to": dev.deploy(contracts::SPIN), "gas": 300_000_000 }]);
    let (done, finished) = mpsc::channel();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| done.send(dev.refuses("eth_call", spin.clone(), -32000, "out of gas")));
        }
        // With calls in the way, only a round or two could pass before the first ends.
        let rounds = (0..20).take_while(|_| finished.try_recv().is_err());
        let rounds = rounds.map(|_| dev.receipt(dev.send(json!({ "to": account(1) }))));
        assert_eq!(rounds.filter(|receipt| receipt["status"] == "0x1").count(), 20);
    });
}

#[test]
fn the_deepest_call_stack_can_be_traced() {
    let dev = Dev::start();
    let recurse = dev.deploy(&hex!("5f5f5f5f5f305af1"));
    let call = json!([{ "to": recurse, "gas": 500_000_000 }, "latest", { "tracer": "callTracer" }]);
    let trace: Box<serde_json::value::RawValue> =
        dev.client.request("debug_traceCall", call).unwrap();
    assert!(trace.get().matches("\"calls\"").count() > 600);
}

/// A panic would show as an internal error, or as a dropped connection.
#[test]
fn no_mix_of_odd_parameters_causes_an_internal_error() {
    let (manual, _) = include_str!("../../../docs/node.md").split_once("not served |").unwrap();
    let is_method = |word: &&str| {
        ["eth_", "evm_", "anvil_", "debug_", "trace_", "txpool_", "testing_"]
            .iter()
            .any(|prefix| word.starts_with(prefix) && word != prefix)
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !word.ends_with("subscribe")
    };
    let methods: std::collections::BTreeSet<_> = manual.split('`').filter(is_method).collect();
    assert!(methods.len() > 100);

    let (most, huge) = (format!("{:#x}", u64::MAX), U256::MAX);
    let odd = [
        json!(null),
        json!(0),
        json!(most),
        json!("pending"),
        json!("0xef01"),
        json!(account(0)),
        json!(word(0)),
        json!({ "gas": 0, "fromBlock": most }),
        json!({ "value": huge, "nonce": most, "maxFeePerGas": format!("{:#x}", u128::MAX) }),
        json!({ "to": null, "authorizationList": [], "toBlock": most, "timestamp": most }),
        json!({ account(0).to_string(): { "code": "0xef01", "nonce": most, "balance": huge } }),
    ];
    for method in methods {
        let dev = Dev::start();
        for (first, second) in odd.iter().flat_map(|a| odd.iter().map(move |b| (a, b))) {
            let params = json!([first, second, second]);
            match dev.client.request::<Value>(method, params.clone()) {
                Ok(_) => {}
                Err(ClientError::Rpc { code, .. }) if code != -32603 && code != -32601 => {}
                Err(error) => panic!("{method} {params}: {error}"),
            }
        }
        dev.ask("evm_mine", json!([]));
    }
}
