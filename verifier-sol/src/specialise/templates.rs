//! The files of `sol/`.

use include_dir::{Dir, include_dir};

pub static SOLIDITY: Dir = include_dir!("$CARGO_MANIFEST_DIR/sol");
