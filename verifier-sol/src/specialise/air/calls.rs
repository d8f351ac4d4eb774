//! The precompiles that `sol/air/` calls for a program, beside those that WHIR calls anyway.

use extfield_precompiles::Operation::{MatVec, PolyEval};

use super::program::Program;
use super::tasks::Kind;
use crate::specialise::calls::Calls;

pub fn add(calls: &mut Calls, program: &Program) {
    // `Kernels.multiply`, with which `Sumcheck` interpolates.
    if calls.serves(MatVec, &[0, 1]) {
        calls.add(MatVec, 1);
    }
    // `Each`.
    let has = |kind| program.steps.iter().any(|step| step.kind == kind);
    if has(Kind::Mul) || has(Kind::Cube) && !calls.serves(PolyEval, &[0]) {
        calls.add_products();
    }
}
