//! A workload with its proofs.

use extfield_prover::{Proof, Workload};
use extfield_systems::calldata;

/// A workload with the calldata of its proofs, of which there is at least one.
pub struct Case {
    pub(super) workload: Workload,
    pub(super) calls: Vec<Vec<u8>>,
    pub(super) first: Proof,
    /// Whether that is a built-in workload's proof of seed zero.
    pub(super) is_example: bool,
    /// A proof that opens many points.
    pub(super) many_points: Option<Proof>,
}

impl Case {
    /// A built-in workload with its proofs, from seed zero on.
    pub fn new(workload: &Workload, proofs: &[Proof], many_points: Option<Proof>) -> Self {
        Self {
            workload: workload.clone(),
            calls: proofs.iter().map(calldata).collect(),
            first: proofs[0].clone(),
            is_example: true,
            many_points,
        }
    }
}
