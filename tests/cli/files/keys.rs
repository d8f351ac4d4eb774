//! A line of a key file is one member, or an error that names it.

use super::utf16;
use crate::folder::Folder;

fn three_keys() -> (Folder, [String; 3]) {
    let folder = Folder::new();
    let keys = folder.text("test-signer --members 3 --last-slot 0");
    folder.write("keys.txt", &keys);
    (folder, Vec::from_iter(keys.lines().map(str::to_owned)).try_into().unwrap())
}

#[test]
fn names_headings_and_remarks_cost_no_member_a_seat() {
    let (folder, [a, b, c]) = three_keys();
    let (clean, old) = (folder.text("committee keys.txt"), format!("0x{}", "01".repeat(32)));
    for text in [
        format!("Alice (seat #1),{a}\nBob # 2,{b}\nC# fan,{c}"),
        format!(
            "Treasury\nas of 2024-05-01\n\"Name\",\"Public key (hex)\"\n\"#1\",{a}\n0xBob,{b}\n{c},c"
        ),
        format!("Committee of 2024\n{a}\n{b}\n{c}"),
        format!("Treasury keys\n\n{a}\n{b}\n{c}"),
        format!("#seat,key\n{a} # was {old}\n# Dan left: {old}\n#{old}\n{b}\n{c}"),
        format!("{a}\n{b}\nАлександровичАлександрович\t{c}"),
    ] {
        folder.write("saved.txt", utf16(&text));
        assert_eq!(folder.text("committee saved.txt"), clean, "{text}");
    }
}

#[test]
fn a_line_that_is_not_one_member_is_named() {
    let (folder, [a, b, c]) = three_keys();
    let grouped = Vec::from_iter((2..66).step_by(4).map(|at| &a[at..at + 4])).join(" ");
    for (text, cause) in [
        (format!("{a},{b},{c}"), "line 1 has more than one value in hex"),
        (format!("{a}\n{b} #2 {c}"), "line 2 has more than one"),
        (format!("Alice,{}\nBob,{b}", &a[2..10]), "line 1 has no key"),
        (format!("name,key\nAlice,{}\nBob,{b}", &a[..8]), "line 2 has no public key"),
        (format!("Key of Alice: {}\n\n{b}", &a[2..30]), "line 1 has no key"),
        (format!("{grouped}\n\n{b}"), "line 1 has no key"),
        (format!("{}O{}\n{b}", &a[..9], &a[10..]), "line 1 has no public key"),
        (format!("Alice,no key yet\nBob,{b}"), "line 1 has no key"),
        (format!("name,key\nAlice,\nBob,{b}"), "line 2 has no key"),
        (format!("pending\n{b}"), "line 1 has no key"),
        (format!("#N/A\n{b}"), "line 1 has no key"),
        (format!("{a}\nBob,#N/A"), "line 2 has no key"),
        (format!("Bob # left, {b}\n{a}"), "line 1 has no key"),
        (format!("#1,{a}\n{b}"), "line 1 may be a member or a remark"),
        (format!("{a}\n#ops,{b}"), "line 2 may be a member or a remark"),
        (format!("{a}\n// {b}"), "line 2 may be a member or a remark"),
    ] {
        folder.write("bad.txt", text);
        folder.fails("committee bad.txt --out never.json", 2, cause);
    }
    folder.write("empty.txt", "");
    folder.fails("committee keys.txt empty.txt", 2, "empty.txt has no key");
}

#[test]
fn a_line_of_signatures_counts_once_or_is_named() {
    let (folder, _) = three_keys();
    folder.text("committee keys.txt --out c.json");
    let statement = format!("--message {} --slot 0", "01".repeat(32));
    let signed = folder.text(&format!("test-signer --members 3 --last-slot 0 {statement}"));
    let [a, b, c] = Vec::from_iter(signed.lines())[..] else { panic!("{signed}") };
    folder.write("came.txt", format!("name,key,signature\nAlice (seat #1),{a}\n{b} {c}\nDan,"));
    let line =
        format!("aggregate came.txt --committee c.json {statement} --threshold 2 --out never.json");
    for cause in ["1 of 3 members signed", "line 3: bad entry", "line 4: bad entry"] {
        folder.fails(&line, 1, cause);
    }
}

#[test]
fn a_committee_file_is_never_replaced_by_another() {
    let (folder, [a, b, _]) = three_keys();
    folder.text("committee keys.txt --out c.json");
    let first = folder.read("c.json");
    folder.text("committee keys.txt --out c.json");
    folder.write("keys.txt", format!("{a}\n{b}"));
    folder.fails("committee keys.txt --out c.json", 2, "holds another committee");
    assert_eq!(folder.read("c.json"), first);
    folder.fails("committee c.json", 2, "has no key");
}
