//! The precompiles that `sol/whir/` calls for a schedule.

use extfield_precompiles::Operation::{LinProd, Mac, MatVec, MulEach, PolyEval, TensorProd};
use extfield_protocol::whir::Schedule;

use super::selectors::Kernel;
use crate::specialise::calls::Calls;

pub fn add(calls: &mut Calls, schedule: &Schedule, selectors: Kernel) {
    let oracles = schedule.oracles();
    // `ExtPoly.evaluate` and `FinalPolynomial.evaluate`.
    calls.add_if_served(PolyEval, 0);
    calls.add_if_served(PolyEval, 3);

    // `Rows.fold`, on the first oracle's base-field rows and on the final polynomial.
    if calls.serves(MatVec, &[2, 3]) {
        calls.add(MatVec, 2);
        calls.add(MatVec, 3);
    } else {
        let tiled = calls.add_if_served(Mac, 0);
        // `ExtPoly.eqWeights` multiplies from the second variable on.
        if oracles.iter().any(|oracle| oracle.fold > 1) || tiled && schedule.final_variables() > 1 {
            calls.add_products();
        }
    }

    // `Equality`.
    if !calls.add_if_served(LinProd, 0) {
        calls.add_if_served(MulEach, 0);
    }
    if oracles.iter().any(|oracle| oracle.ood_samples > 0) {
        calls.add_if_served(TensorProd, 0);
    }

    // `Selectors.sums`, which has work from the second oracle on.
    match (oracles.get(1), selectors) {
        (Some(_), Kernel::Tensor) => calls.add(TensorProd, 1),
        (Some(_), Kernel::Linear) => calls.add(LinProd, 3),
        (Some(second), Kernel::Tables) if second.variables > 1 => calls.add_products(),
        _ => {}
    }
}
