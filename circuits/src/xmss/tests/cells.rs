//! No cell is free that matters, and no constraint could go unnoticed.

use std::collections::BTreeSet;

use p3_field::{Field, PrimeCharacteristicRing};
use rayon::prelude::*;

use super::cheats;
use super::forger::{NAMES, Trace, seat};
use crate::poseidon::F;
use crate::xmss::layout::*;
use crate::xmss::trace::Seat;

#[test]
fn only_registers_that_the_first_row_ignores_can_change_alone() {
    let absent = Seat { member: seat(1).member, signed: false, ..seat(0) };
    let honest = Trace::with(&[seat(0), absent, seat(2), Seat { member: None, ..absent }], &[]);
    assert!(honest.broken().is_empty());

    let free_in = |trace: &mut Trace, row: usize| {
        let is_free = |&column: &usize| {
            trace.rows[row][column] += F::ONE;
            let mut holds = true;
            for index in [row, row.saturating_sub(1)] {
                if holds {
                    trace.evaluate(index, |_, value| holds &= value.is_zero());
                }
            }
            trace.rows[row][column] -= F::ONE;
            holds
        };
        Vec::from_iter((0..WIDTH).filter(is_free).map(|column| (row, column)))
    };
    let rows = (0..honest.rows.len()).into_par_iter();
    let free: Vec<_> = rows.map_with(honest.clone(), free_in).flatten().collect();

    // No row sets these. The first hashes zeros, and overwrites each without reading it.
    let ignored = (SPONGE..SPONGE + 8).chain(EVEN_END..EVEN_END + 4);
    let ignored = ignored.chain([CHAIN, STEP, ODD, INDEX, INDEX + 1]);
    assert_eq!(free, Vec::from_iter(ignored.map(|column| (0, column))));
}

/// Changes in rows that hash zeros, where one constraint can break without the others.
fn lone_changes() -> Vec<Vec<(usize, usize, F)>> {
    let (honest, idle) = (Trace::with(&[seat(0)], &[]), RANK_ROWS.end);
    let raise = |row: usize, column: usize| vec![(row, column, honest.rows[row][column] + F::ONE)];
    let mut changes = Vec::from_iter((0..WIDTH).map(|column| raise(idle, column)));
    changes.extend((ROSTER..SALT).map(|column| raise(0, column)));

    // A number stays zero if one bit is set, and another is what cancels it.
    for (first, weights) in [(DIGIT, &[1, 2, 4][..]), (TOP, &TOP_WEIGHTS)] {
        changes.extend((0..weights.len()).map(|bit| {
            let other = (bit + 1) % weights.len();
            let cancels = -F::from_u32(weights[other]) / F::from_u32(weights[bit]);
            vec![(idle, first + other, F::ONE), (idle, first + bit, cancels)]
        }));
    }
    let seven = F::from_u32(7);
    changes.extend([
        vec![(idle, TAKEN, F::ONE), (idle + 1, TAKEN, F::ZERO)],
        vec![(0, END, F::ONE), (0, STEP, seven), (0, TAKEN, F::NEG_ONE)],
        vec![(0, WORD_END, seven / F::from_u32(8)), (0, TAKEN, seven)],
        vec![(0, MEMBER, F::ONE), (0, SPONGE, F::ZERO)],
    ]);
    changes
}

/// So without any one constraint, a test's trace would be accepted.
#[test]
fn each_constraint_alone_refuses_some_trace() {
    let changed = lone_changes().into_par_iter().map(|changes| Trace::with(&[seat(0)], &changes));
    let traces = changed.chain(cheats::all().into_par_iter().map(|(_, _, trace)| trace));
    let broken = traces.map(|trace| trace.broken()).filter(|broken| broken.len() == 1);
    let noticed: BTreeSet<_> = broken.flatten().collect();

    let missed = NAMES.iter().enumerate().filter(|(index, _)| !noticed.contains(index));
    assert_eq!(Vec::from_iter(missed), []);
    assert_eq!(NAMES.len(), crate::xmss::constraints().tables()[0].constraints.len());
}
