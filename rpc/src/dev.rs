//! Telling a development node from a node of a public chain.

/// Whether this answer to `web3_clientVersion` is a dev node's. Such a node takes transactions of
/// any length, and can change its state without a new block.
pub fn is_dev_node(version: &str) -> bool {
    let version = version.to_lowercase();
    ["anvil", "extfield", "ganache", "hardhat"].iter().any(|name| version.starts_with(name))
}
