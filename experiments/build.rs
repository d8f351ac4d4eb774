//! `include_dir!` does not notice files that come and go.

fn main() {
    println!("cargo::rerun-if-changed=proofs");
    println!("cargo::rerun-if-changed=workloads");
}
