//! `extfield price`.
