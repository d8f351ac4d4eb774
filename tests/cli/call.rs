//! `extfield call`.
