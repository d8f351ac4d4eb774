//! EVM precompiles for small-field extension arithmetic.
