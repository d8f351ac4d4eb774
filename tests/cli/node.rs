//! `extfield node`.
