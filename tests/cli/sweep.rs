//! `extfield sweep`.
