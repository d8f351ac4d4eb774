//! Gas measurements, profiles and the report.
