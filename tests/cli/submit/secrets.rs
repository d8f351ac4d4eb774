//! No command shows more of a node's URL than its origin.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::{fs, thread};

use serde_json::{Value, json};

use super::with_proof;

const SECRET: &str = "s3cr3t";

/// A provider that tells its chain's id, and answers all else with 429 and the path it was asked at.
fn busy_provider() -> SocketAddr {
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
            let (status, body) = match request["method"] == "eth_chainId" {
                true => (
                    200,
                    json!({ "jsonrpc": "2.0", "id": request["id"], "result": "0x1" }).to_string(),
                ),
                false => (429, format!("too many of {}", head[0])),
            };
            let length = body.len();
            let head = format!("Content-Length: {length}\r\nRetry-After: 0\r\nConnection: close");
            write!(stream, "HTTP/1.1 {status} -\r\n{head}\r\n\r\n{body}").unwrap();
        }
    });
    address
}

#[test]
fn a_key_in_the_url_is_in_no_output_and_no_file() {
    let (folder, address) = (with_proof("whir-ext4"), busy_provider());
    let url = format!("http://me:{SECRET}word@{address}/v3/{SECRET}path?key={SECRET}query");
    folder.write("contract", crate::measure::initcode("00"));
    let tells_only_the_origin = |text: &str| {
        let names_it = text.contains(&address.to_string()) && text.contains("429");
        assert!(names_it && !text.contains(SECRET), "{text:.2000}");
    };
    for line in [
        "submit proof.json --workload whir-ext4",
        "measure --contract contract --calldata proof.json",
        "measure --contract contract --calldata proof.json --json",
        &format!("measure --tx 0x{:064}", 1),
        "report --workload whir-ext4 --full",
    ] {
        let output = folder.run(&format!("{line} --rpc-url {url}"));
        tells_only_the_origin(&String::from_utf8([output.stdout, output.stderr].concat()).unwrap());
        let mistyped = folder.run(&format!("{line} --rpc-url ht!{url}"));
        assert_eq!(mistyped.status.code(), Some(2));
        assert!(!String::from_utf8(mistyped.stderr).unwrap().contains(SECRET));
    }
    for kind in ["md", "html", "json"] {
        let path = folder.path(&format!("report/report.{kind}"));
        tells_only_the_origin(&fs::read_to_string(path).unwrap());
    }
}
