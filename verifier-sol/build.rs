//! Compresses each artifact by itself, so that a command unpacks only those that it deploys.

use std::path::Path;
use std::{env, fs, io};

/// A low level, since a build script is not optimised.
const LEVEL: u8 = 2;

fn main() -> io::Result<()> {
    // `include_dir!` does not tell cargo which folders it reads.
    println!("cargo::rerun-if-changed=sol");
    println!("cargo::rerun-if-changed=artifacts");

    let packed = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("artifacts");
    if packed.exists() {
        fs::remove_dir_all(&packed)?;
    }
    fs::create_dir(&packed)?;
    for entry in fs::read_dir("artifacts")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "json") {
            let json = fs::read_to_string(&path)?;
            // A damaged file is left out, so that the tool which mends it still builds.
            match inputs(&json) {
                Some(name) => fs::write(
                    packed.join(name),
                    miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), LEVEL),
                )?,
                None => println!("cargo::warning={} is damaged: run `cargo xtask`", path.display()),
            }
        }
    }
    Ok(())
}

/// The hash by which an artifact is found.
fn inputs(json: &str) -> Option<&str> {
    let hash = json.split('"').skip_while(|&text| text != "inputs").nth(2)?;
    hash.strip_prefix("0x").filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
}
