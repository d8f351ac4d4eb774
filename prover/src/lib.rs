//! Hash-based provers with an EVM-friendly Keccak transcript.
