//! Yul for linear maps of an element's coefficients.

use std::collections::BTreeMap;

use extfield_precompiles::Field;

use super::basis::basis_product;
use super::yul::{self, place};

/// A word whose every coefficient is a combination of the coefficients of the element `a`.
pub type Forms = Vec<Vec<i64>>;

fn identity(degree: usize) -> Forms {
    (0..degree).map(|i| (0..degree).map(|j| i64::from(i == j)).collect()).collect()
}

/// The word with these forms, from `a` alone.
pub fn map(field: Field, forms: &Forms) -> String {
    word(field, forms, &[("a", &identity(field.degree()))])
}

/// The word with these forms. Coefficients that a known word has already are moved, a run at a time.
fn word(field: Field, forms: &Forms, known: &[(&str, &Forms)]) -> String {
    let mut parts = Vec::new();
    let mut runs = BTreeMap::<_, Vec<usize>>::new();
    for (to, form) in forms.iter().enumerate() {
        let source = known
            .iter()
            .find_map(|(name, held)| Some((*name, held.iter().position(|held| held == form)?)));
        if let Some((name, from)) = source {
            runs.entry((name, to as isize - from as isize)).or_default().push(place(to));
        } else {
            let terms = form.iter().enumerate().filter(|(_, factor)| **factor != 0);
            let terms: Vec<_> =
                terms.map(|(j, &factor)| (factor, yul::coefficient("a", j))).collect();
            parts.push(yul::shl(place(to), &yul::combination(&terms, field.prime())));
        }
    }
    parts.extend(runs.into_iter().map(|((name, down), places)| {
        let moved = match down {
            ..=0 => yul::shl(32 * down.unsigned_abs(), name),
            _ => format!("shr({}, {name})", 32 * down),
        };
        format!("and({moved}, {})", yul::word(yul::repeat(u32::MAX.into(), places)))
    }));
    yul::union(parts)
}

/// The rows of the matrix that multiplies by `a`, each with its number and its last entry first.
///
/// The rows are windows on one short sequence, so they come in the order in which each takes the
/// most from the one before, which the caller keeps in `row`.
pub fn matrix_rows(field: Field) -> Vec<(usize, String)> {
    let degree = field.degree();
    let forms = |i: usize| -> Forms {
        (0..degree)
            .rev()
            .map(|j| (0..degree).map(|m| basis_product(field, m, j)[i]).collect())
            .collect()
    };
    let mut left: Vec<_> = (0..degree).map(|i| (i, forms(i))).collect();
    let (own, mut before, mut rows) = (identity(degree), Forms::new(), Vec::new());
    loop {
        let new = |forms: &Forms| {
            forms.iter().filter(|form| !own.contains(form) && !before.contains(form)).count()
        };
        let Some(next) = (0..left.len()).min_by_key(|&at| new(&left[at].1)) else { return rows };
        let (i, forms) = left.remove(next);
        rows.push((i, word(field, &forms, &[("row", &before), ("a", &own)])));
        before = forms;
    }
}
