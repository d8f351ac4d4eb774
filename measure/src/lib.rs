//! Gas and profiles of any contract or scenario.
