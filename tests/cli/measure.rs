//! `extfield measure`.
