//! `extfield verifier`.
