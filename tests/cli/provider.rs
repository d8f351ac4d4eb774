//! A provider on loopback, in front of a node, that misbehaves as a test tells it to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::thread;

use extfield_rpc::{Client, ClientError};
use serde_json::{Value, json};

pub enum Reply {
    /// The node's own.
    True,
    Result(Value),
    Error(i64, &'static str),
    /// With a body that quotes the request's path.
    Status(u16),
    /// The node gets the request, and then the connection closes.
    Lost,
}

/// It calls itself go-ethereum, as a dev node is treated otherwise.
pub fn provider(node: Client, mut reply: impl FnMut(&str) -> Reply + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let lines = (&mut reader).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let length = head.iter().find_map(|line| {
                line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()
            });
            let request: Value = serde_json::from_reader(reader.take(length.unwrap())).unwrap();
            let method = request["method"].as_str().unwrap();
            let ask = || match node.request::<Value>(method, request["params"].clone()) {
                Ok(_) if method == "web3_clientVersion" => answer("result", json!("Geth/v1")),
                Ok(result) => answer("result", result),
                Err(ClientError::Rpc { code, message, data }) => {
                    answer("error", json!({ "code": code, "message": message, "data": data }))
                }
                Err(_) => (502, String::new()),
            };
            let (status, body) = match reply(method) {
                Reply::True => ask(),
                Reply::Result(result) => answer("result", result),
                Reply::Error(code, text) => {
                    answer("error", json!({ "code": code, "message": text }))
                }
                Reply::Status(status) => (status, format!("refused {}", head[0])),
                Reply::Lost => {
                    ask();
                    continue;
                }
            };
            let length = body.len();
            let head = format!("Content-Length: {length}\r\nRetry-After: 0\r\nConnection: close");
            write!(stream, "HTTP/1.1 {status} -\r\n{head}\r\n\r\n{body}").unwrap();
        }
    });
    address
}

/// Gives a passing fault for about one request in four, and never for three in a row.
pub fn faults(seed: u64) -> impl FnMut(&str) -> Reply + Send {
    let (mut state, mut in_a_row) = (alloy_primitives::keccak256(seed.to_be_bytes()), 0);
    move |_| {
        state = alloy_primitives::keccak256(state);
        in_a_row = if state[0] < 64 && in_a_row < 2 { in_a_row + 1 } else { 0 };
        match state[1] % 6 {
            _ if in_a_row == 0 => Reply::True,
            0 => Reply::Status(429),
            1 => Reply::Status(503),
            2 => Reply::Error(-32007, "100/second request limit reached"),
            3 => Reply::Error(-32000, "header not found"),
            4 => Reply::Result(json!("")),
            _ => Reply::Lost,
        }
    }
}

fn answer(key: &str, value: Value) -> (u16, String) {
    (200, json!({ "jsonrpc": "2.0", "id": 1, key: value }).to_string())
}
