//! `cargo xtask`.

fn main() -> std::process::ExitCode {
    extfield_xtask::main()
}
