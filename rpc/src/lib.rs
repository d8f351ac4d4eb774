//! A JSON-RPC client for Ethereum nodes.
