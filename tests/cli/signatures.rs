//! `committee`, `aggregate`, `test-signer`, and `verify` on their proofs.

use serde_json::json;

use crate::folder::Folder;

const MESSAGE: &str = "0x0102030401020304010203040102030401020304010203040102030401020304";

fn lines(folder: &Folder, flags: &str) -> Vec<String> {
    let printed = folder.run(&format!("test-signer --last-slot 1 {flags}")).stdout;
    String::from_utf8(printed).unwrap().lines().map(str::to_owned).collect()
}

/// Four members, and a workload of four seats that proves at once.
fn committee() -> (Folder, Vec<String>) {
    let folder = Folder::new();
    let keys = lines(&folder, "--members 4");
    folder.write("keys.txt", keys.join("\n"));
    folder.json("committee keys.txt --out c.json");
    folder.write("signatures.json", extfield_circuits::xmss::constraints().encode());
    let air = "protocol = 'air'\nconstraints = 'signatures.json'\nsecurity_level = 40";
    for seats in [2, 4] {
        let text = format!("version = 1\nname = 'few'\n{air}\nheights = [{}]", 256 * seats);
        folder.write(&format!("{seats}.toml"), text);
    }
    (folder, keys)
}

#[test]
fn every_form_of_a_key_list_gives_one_root() {
    let (folder, keys) = committee();
    let clean = folder.json("committee keys.txt");
    assert_eq!((&clean["members"], &clean["workload"]), (&json!(4), &json!("xmss-16")));
    let [a, b, c, d] = &keys[..] else { panic!("{keys:?}") };
    let upper = b[2..].to_uppercase();
    for text in [
        format!(
            "\u{feff}Our keys\r\n\r\nname;key\r\nd;\"{d}\"\r\n;\r\nb;{upper}\r\nc;{c}\r\na;{a} # new"
        ),
        format!("{a}\r{b}\r{c}\r{d}\r"),
        format!("{:#}", json!(keys)),
    ] {
        folder.write("saved.txt", &text);
        assert_eq!(folder.json("committee saved.txt"), clean, "{text}");
    }
    for (text, cause) in [
        (format!("{a}\n{b}\n{upper}"), "listed twice: in bad.txt, line 2, and in bad.txt, line 3"),
        (format!("{a}\n{}", &b[..60]), "line 2 has no public key"),
        (format!("{a}\n{}", "ff".repeat(32)), "line 2 has no public key"),
        (format!("Validator 1,TBD\n{a}"), "line 1 has no key"),
        (format!("Validator 3\n{a}"), "line 1 has no key"),
        (format!("Carol\n\n{a}"), "line 1 has no key"),
        (format!("{a}\nnone yet"), "line 2 has no key"),
        (format!("{}\n{a}", &b[2..30]), "line 1 has no key"),
        (format!("{a}\n{}{}", &b[..34], &a[34..]), "one signer may stand for both"),
        (String::new(), "bad.txt has no key"),
    ] {
        folder.write("bad.txt", text);
        folder.fails("committee bad.txt --out never.json", 2, cause);
    }
    folder.fails("committee keys.txt --out keys.txt", 2, "an input too");
}

#[test]
fn each_faulty_signature_is_named_and_the_rest_are_proved() {
    let (folder, keys) = committee();
    let sign = |flags: &str| lines(&folder, &format!("--members 4 --message {MESSAGE} {flags}"));
    let (good, late, foreign) = (sign("--slot 0"), sign("--slot 1"), sign("--slot 0 --seed 1"));
    let came = [&late[0], &good[0], &foreign[0], &good[0], &good[1][..2000], &late[2], &good[3]];
    folder.write("came.txt", came.join("\n"));
    folder.write("binary", [0xff, 0xfe, 0]);

    let statement = format!("--committee c.json --message {MESSAGE} --slot 0 --threshold");
    let aggregate = |rest: &str| format!("aggregate came.txt binary {statement} {rest}");
    let result = folder.json(&aggregate("2 --workload 4.toml --out p.json"));
    assert_eq!(result["signers"], 2);
    let refused = result["refused"].as_array().unwrap().iter().map(|entry| {
        let reason = entry["reason"].as_str().unwrap().split(':').next().unwrap();
        format!("{}: {reason}", entry["place"].as_str().unwrap())
    });
    let expected = [
        "came.txt, line 1: bad signature",
        "came.txt, line 3: foreign signature",
        "came.txt, line 4: repeated signature",
        "came.txt, line 5: bad signature",
        "came.txt, line 6: bad signature",
        "binary: bad file",
    ];
    assert_eq!(Vec::from_iter(refused), expected);
    folder.fails(&aggregate("3 --out never.json"), 1, "2 of 4 members signed");
    folder.fails(&aggregate("5 --out never.json"), 2, "has 4 members");
    folder.fails(&aggregate("2 --workload 2.toml --out never.json"), 2, "serves 2 members");
    folder.fails(&aggregate("2 --workload whir-ext5 --out never.json"), 2, "signatures");

    let verify = "verify p.json --workload 4.toml";
    assert_eq!(folder.json(&format!("{verify} {statement} 2"))["valid"], true);
    folder.write("fewer.txt", keys[1..].join("\n"));
    folder.json("committee fewer.txt --out fewer.json");
    let asked = format!("{verify} {statement} 2");
    for (right, wrong, cause) in [
        ("--threshold 2", "--threshold 3", "only 2 signers"),
        ("--slot 0", "--slot 1", "another slot"),
        ("c.json", "fewer.json", "another committee"),
        (MESSAGE, &"00".repeat(32), "another message"),
    ] {
        folder.fails(&asked.replace(right, wrong), 1, cause);
    }
    folder.write("edited.json", folder.read("c.json").replace(&keys[0], &foreign[0][..66]));
    folder.fails(&asked.replace("c.json", "edited.json"), 2, "its keys have the root");
}
