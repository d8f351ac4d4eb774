//! No command shows more of a node's URL than its origin.

use std::fs;

use extfield_precompiles::PrecompileSet;

use super::{node, with_proof};
use crate::provider::{Reply, provider};

const SECRET: &str = "s3cr3t";

#[test]
fn a_key_in_the_url_is_in_no_output_and_no_file() {
    let (folder, node) = (with_proof("whir-ext4"), node(PrecompileSet::all()));
    let busy =
        |method: &str| if method == "eth_chainId" { Reply::True } else { Reply::Status(429) };
    let address = provider(node.client(), busy);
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
