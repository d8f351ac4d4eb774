//! `extfield vectors`.
