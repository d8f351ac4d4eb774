//! `extfield call`.

use std::process::Output;

use extfield_node::{Config, Hardfork, Node, Rules};
use extfield_precompiles::{Field, Operation, PrecompileSet, Shape};
use serde_json::{Value, json};

use crate::extfield;

fn node(set: PrecompileSet) -> Node {
    Node::start(Config::new(Rules::new(Hardfork::Osaka, set))).unwrap()
}

fn call(node: &Node, args: &[&str]) -> Output {
    extfield().args(["call", "--rpc-url", &node.url()]).args(args).output().unwrap()
}

fn report(node: &Node, args: &[&str]) -> Value {
    let output = call(node, &[&["--json"], args].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn shows_the_request_the_result_and_the_nodes_gas() {
    let node = node(PrecompileSet::published());
    let text = String::from_utf8(call(&node, &["mul", "0,0,0,0,1", "0,1"]).stdout).unwrap();
    for line in [
        "EXT5_MUL at 0x0501",
        "\"method\":\"eth_call\"",
        "result   1,0,2130706432,0,0",
        "gas      50",
    ] {
        assert!(text.contains(line), "{text}");
    }
    let mac = report(&node, &["mac", "--flags", "1", "100", "2", "3", "4", "-1"]);
    assert_eq!((&mac["results"], &mac["gas"]), (&json!([[102, 0, 0, 0, 0]]), &json!(54)));
    let replayed: Value =
        node.client().request("eth_call", mac["request"]["params"].clone()).unwrap();
    assert_eq!(replayed, mac["output"]);
}

#[test]
fn operands_are_read_as_people_type_them() {
    let node = node(PrecompileSet::all());
    for operand in ["2,-1", "[2, -1]", "(0x2; 0X7F000000)", " 2 -1 0 ", "2,\u{2212}1,"] {
        assert_eq!(
            report(&node, &["Ext4-Mul-Base", operand, "3"])["results"],
            json!([[6, 0x7f000001 - 3, 0, 0]])
        );
    }
    let args = ["poly_eval", "--flags", "1", "-n", "3", "1", "2", "0,1", "10", "20"];
    assert_eq!(report(&node, &args)["results"], json!([[21, 100, 0, 0, 0], [41, 400, 0, 0, 0]]));
}

#[test]
fn every_field_can_be_called() {
    let (node, set) = (node(PrecompileSet::all()), PrecompileSet::all());
    for &field in Field::PRIME {
        let inverse = report(&node, &["inv_batch", "--field", field.name(), "2"]);
        assert_eq!(inverse["results"][0][0], field.prime().div_ceil(2));
        let shape = Shape::new(Operation::InvBatch, field, 0, 1, 0).unwrap();
        assert_eq!(inverse["gas"], set.gas(&shape).unwrap());
    }
}

#[test]
fn an_element_of_a_binary_field_is_one_number() {
    let node = node(PrecompileSet::all());
    let top = (1u128 << 127).to_string();
    let ghash = report(&node, &["mul_each", "--field", "ghash", &top, "2", "0X3", " 5 "]);
    assert_eq!(ghash["results"], json!([format!("{:#034x}", 0x87), format!("{:#034x}", 15)]));
    let shape = Shape::new(Operation::MulEach, Field::Ghash, 0, 2, 0).unwrap();
    assert_eq!(ghash["gas"], PrecompileSet::all().gas(&shape).unwrap());

    let args = ["inv_batch", "--field", "mulfield", "0x0123456789abcdef1122334455667788"];
    let text = String::from_utf8(call(&node, &args).stdout).unwrap();
    assert!(text.contains("result   0x4e2d41e3694f04a51009195a7455a396\n"), "{text}");
}

#[test]
fn a_failure_names_its_cause() {
    let node = node(PrecompileSet::published().with(Operation::InvBatch, &PrecompileSet::all()));
    for (args, status, cause) in [
        ("div 1 2", 2, "unknown operation"),
        ("mul 1", 2, "would take 2"),
        ("mul 1 2130706433", 2, "operand 2"),
        ("mul 1,,2 1", 2, "a coefficient is missing"),
        ("mul 1.5 1", 2, "not a whole number"),
        ("mul 1,5;2,5 1", 2, "mark decimals"),
        ("mul 1,000 1", 2, "group of thousands"),
        ("mul_base 1 1,2", 2, "takes 1"),
        ("mul --field qm31 1 2", 2, "mul_each"),
        ("ext8_mul --field qm31 1 2", 2, "leave out --field"),
        ("mac --flags 2", 2, "[0, 1]"),
        ("mat_vec --field ghash --flags 1 -n 1 1 2", 2, "[0, 2] in ghash"),
        ("mac --field ghash 1,2 3", 2, "one whole number of up to 128 bits"),
        ("mac --field ghash -1 3", 2, "one whole number of up to 128 bits"),
        ("mac --field ghash 0x100000000000000000000000000000000 3", 2, "up to 128 bits"),
        ("mac --field ghash 00000000000000000000000000000087 3", 2, "decimal or hex"),
        ("mat_vec 1 2", 2, "needs -n"),
        ("tensor_prod -n 65 1", 2, "size out of range"),
        ("mul_batch", 2, "no result"),
        ("inv_batch 0", 1, "zero has no inverse"),
        ("mac --field qm31 1 2", 1, "unsupported field"),
        ("mul_each 1 2", 1, "the node has no EXTFIELD_MUL_EACH"),
    ] {
        let output = call(&node, &args.split(' ').collect::<Vec<_>>());
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && message.contains(cause),
            "{args}: {message}"
        );
    }
}

#[test]
fn no_failure_shows_more_of_the_url_than_its_origin() {
    let node = node(PrecompileSet::none());
    let origin = node.url();
    // Nothing can listen on port 0.
    for (url, cause) in [
        ("http://me:SECRET@127.0.0.1:0/SECRET?key=SECRET", "a node at http://127.0.0.1:0: "),
        (&format!("{}/SECRET", origin.replace("http", "ws")), "must start with http://"),
    ] {
        let output = extfield().args(["call", "square", "1", "--rpc-url", url]).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains(cause) && !message.contains("SECRET"), "{message}");
    }
}
