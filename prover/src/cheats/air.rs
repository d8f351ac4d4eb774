//! A prover that commits to a false trace, and speaks of a true one for as long as it dares.

use crate::air::prove::Witness;
use crate::air::{Instance, Stark};
use crate::{Proof, ProveError, Prover};

/// The first step of an AIR's proof that is made from the committed trace. Only the check that
/// ties it to the step before can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Switch {
    /// All steps are: the lookups do not cancel, or the constraints do not hold.
    Lookups,
    /// The zerocheck's sum is not the one that the lookups end in.
    Zerocheck,
    /// The columns' values do not reduce to the opened value.
    Reduction,
    /// The opened value is not that of the commitment.
    Opening,
}

/// A proof of the public values of `committed`, which need not meet the constraints.
pub fn switch_traces(
    stark: &Stark,
    honest: &Instance,
    committed: &Instance,
    switch: Switch,
) -> Result<Proof, ProveError> {
    let witnesses = [Witness::new(stark, honest)?, Witness::new(stark, committed)?];
    Prover::new()
        .prove_stages([0, 1, 2, 3].map(|step| &witnesses[usize::from(step >= switch as u8)]))
}
