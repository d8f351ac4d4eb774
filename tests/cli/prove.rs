//! `extfield prove`.
