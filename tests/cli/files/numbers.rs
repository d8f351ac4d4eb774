//! Tables of numbers give their values, or a refusal that says where and why.

use super::utf16;
use crate::folder::Folder;
use crate::prove::{WORKLOAD, tiny};

const COMMIT: &str = "commit --workload tiny.toml --evaluations f.csv";

fn commit(folder: &Folder, file: impl AsRef<[u8]>) -> String {
    folder.write("f.csv", file);
    folder.text(&format!("{COMMIT} --pad"))
}

#[test]
fn every_clear_form_of_a_short_list_gives_one_commitment() {
    let folder = tiny();
    let clean = commit(&folder, "7\n1200\n30\n4\n500\n6\n0\n0\n");
    for text in [
        "7\r1200\r30\r4\r500\r6",
        "# Our \"data\n\n#value\r\n7\r\n\"1200\"\r\n 30 \r\n4.0\r\n0x1F4\r\n6.00\r\n\r\n\r\n",
        "7,\n1200,\n30,\n4,\n500,\n6\n,\n",
        "7,1200,30,4,500,6",
        "7, 1200, 30, 4, 500, 6",
        "\"7\",\"1200\",\"30\"\n\"4\",\"500\",\"6\"\n",
        "7;1200\n\n30;4\n500;6\n;\n",
        "7|1200|30\n4|500|6",
        "7\t1200\t30\t\n4\t500\t6\t",
        "  7 1200  30\n  4  500   6",
        "# data\n[7, 1200,\n \"30\", 4.0, 500, 6]",
        "[[7,1200,30],[4,500,6]]",
    ] {
        assert_eq!(commit(&folder, text), clean, "{text}");
        assert_eq!(commit(&folder, utf16(text)), clean, "{text}");
    }
    folder.fails(&format!("{COMMIT} --pad"), 0, "read 6 numbers from f.csv, and added 2 zeros\n");
    // No number can be missing from a list that is complete.
    for text in ["7 1200 30\n4 500 6\n0 0", "7\n1200\n\n30\n4\n500\n6\n0\n0"] {
        folder.write("f.csv", text);
        assert_eq!(folder.text(COMMIT), clean, "{text}");
        folder.fails(COMMIT, 0, "read 8 numbers from f.csv\n");
    }
    folder.write("f.csv", "7;1200;30\n4;500;\n6;0;0");
    folder.fails(COMMIT, 2, "line 2: `4;500;` has 2 numbers");
}

#[test]
fn a_list_that_may_mean_something_else_is_refused() {
    let folder = tiny();
    for (text, cause) in [
        ("\"1,200\"\n\"3,400\"", "line 1: `1,200` is not a whole number"),
        ("1,200\n3,400", "line 1: `1,200` may be 2 numbers, or have decimals or thousands"),
        ("999\n1,200,300", "line 2: `1,200,300` may be 3 numbers"),
        ("1,20,000", "may be 3 numbers"),
        ("1,200, 3,400", "may be 4 numbers"),
        ("1,000,2,050", "may be 4 numbers"),
        ("1 200\n3 400", "line 1: `1 200` may be 2 numbers"),
        ("1\u{a0}200", "no thousands marks"),
        ("1.200", "`1.200`"),
        ("1.000", "`1.000`"),
        ("12,50", "line 1: `12,50` may be 2 numbers"),
        ("12,50\n7,25\n3,10\n9,99", "line 1: `12,50` may be 2 numbers"),
        ("1;2\n12,50", "line 2: `12,50`"),
        ("5\t1,200", "line 1: `1,200`"),
        ("\"1\"200;5", "do not enclose whole cells"),
        ("5;\"1\n2\";3", "line 1: the quotes"),
        ("10,,30", "line 1: cell 2 of `10,,30` is empty"),
        ("10\t\t30", "cell 2"),
        (";20;30", "cell 1"),
        ("10\n\n30", "line 2: it is empty"),
        ("\n20\n30", "line 1: it is empty"),
        ("10\r\n\"\"\r\n30", "line 2: it is empty"),
        ("10\n#N/A\n30", "line 2: `#N/A`"),
        ("#DIV/0!\n20", "line 1: `#DIV/0!`"),
        ("10\r#Н/Д\r30", "line 2: `#Н/Д`"),
        ("10\n#####\n30", "line 2: `#####`"),
        ("1O\n20", "line 1: `1O`"),
        ("missing\n20", "start it with `# `"),
        ("0x+5", "`0x+5`"),
        ("id;value\n17;5\n9;6", "remove every column that is not data"),
        ("0;50\n1;20\n2;70\n3;10", "line 1: from `0;50` on, column 1 counts up"),
        ("50 1\n20 2\n70 3", "column 2 counts up"),
        ("[[1,50],[2,20]]", "item [0]: from `[1, 50]` on, column 1 counts up"),
        ("11;5\n14;2\n15;9\n21;3\n30;8\n32;1\n40;7\n47;4", "column 1 counts up"),
        ("5;9;7\n40;8;\n1;3;2", "line 2: `40;8;` has 2 numbers and the first row has 3"),
        ("[[5,9],[],[1,3]]", "item [1]: `[]` has 0 numbers"),
        ("[5,null,7]", "item [1]: `null`"),
        ("[[5,9],[7,1.23e9]]", "item [1][1]: `1.23e9`"),
        ("[5,\"1,200\"]", "item [1]: `1,200`"),
        ("[5,[6,7]]", "item [1]: `[6,7]` is at the wrong depth"),
        ("[[[[5]]]]", "wrong depth"),
        ("# data\n[5,,7]", "line 2"),
        ("[5,6", "not a JSON array"),
        ("[5,6] 7", "not a JSON array"),
    ] {
        folder.write("f.csv", text);
        folder.fails(&format!("{COMMIT} --pad"), 2, cause);
    }
}

#[test]
fn a_line_that_is_cut_in_pieces_keeps_its_cells() {
    let folder = Folder::new();
    let large = WORKLOAD.replace("variables = 3", "variables = 14").replace("[1]", "[5, 5]");
    folder.write("tiny.toml", large.replace("[4]", "[1, 4]"));
    let numbers = Vec::from_iter((0..16_000).map(|index| (1_000_000 + 7 * index).to_string()));
    assert_eq!(commit(&folder, numbers.join(",")), commit(&folder, numbers.join("\n")));
    // 8 bytes for each number put this pair of commas at the first cut.
    folder.write("f.csv", format!("{},,{}", numbers[..8192].join(","), numbers[8192..].join(",")));
    folder.fails(&format!("{COMMIT} --pad"), 2, "cell 8193");
}

#[test]
fn every_form_of_two_points_gives_one_proof() {
    let folder = tiny();
    let prove = |text: &str| {
        folder.write("z.csv", text);
        let line = "prove --workload tiny.toml --point z.csv --out proof.json";
        folder.fails(line, 0, "read 24 numbers from z.csv: 2 points");
        folder.read("proof.json")
    };
    let numbers = Vec::from_iter(1..=24);
    let coordinates = numbers.as_chunks::<4>().0;
    let clean = prove(&numbers.iter().map(|number| format!("{number}\n")).collect::<String>());
    let rows: String =
        coordinates.iter().map(|[a, b, c, d]| format!("{a},{b},{c},{d}\n")).collect();
    assert_eq!(prove(&rows), clean);
    assert_eq!(prove(&format!("{:?}", coordinates.as_chunks::<3>().0)), clean);
}
