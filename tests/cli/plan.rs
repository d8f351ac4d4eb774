//! `extfield plan`.
