//! The schedule that is chosen when an AIR's workload names none.

use crate::field::Field;
use crate::whir::Parameters;

/// The schedules to try for a level, in order. They prove in seconds, not at the least gas.
///
/// Stored proofs and deployed verifiers depend on which comes first, so this rule must not change.
pub(super) fn candidates(
    field: Field,
    variables: usize,
    level: usize,
) -> impl Iterator<Item = Parameters> {
    let mut folds = vec![(variables / 3).clamp(4, 6)];
    // A first codeword of 2^26 values, and an eighth as many elements in each later one.
    let mut rates = vec![26_usize.saturating_sub(variables).clamp(1, 6)];
    while variables - folds.iter().sum::<usize>() > 6 {
        rates.push(rates[rates.len() - 1] + folds[folds.len() - 1] - 3);
        folds.push(4);
    }
    let plain = Parameters::new(field, variables, &folds, &rates);
    let budgets = [20, 24, 28].into_iter().flat_map(|pow| (1..=8).map(move |margin| (pow, margin)));
    budgets.map(move |(pow_bits, margin)| Parameters {
        security_level: level + margin,
        pow_bits: (level / 2).min(pow_bits),
        digest_bytes: level.div_ceil(4).max(16),
        ..plain.clone()
    })
}
