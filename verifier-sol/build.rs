//! `include_dir!` does not tell cargo which folders it reads.

fn main() {
    println!("cargo::rerun-if-changed=sol");
    println!("cargo::rerun-if-changed=artifacts");
}
