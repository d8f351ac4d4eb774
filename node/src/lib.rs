//! A development node that runs the extension-field precompiles.
