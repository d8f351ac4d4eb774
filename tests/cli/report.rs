//! `extfield report`.
