//! `include_dir!` does not notice files that come and go.

fn main() {
    println!("cargo::rerun-if-changed=artifacts");
    println!("cargo::rerun-if-changed=sol");
}
