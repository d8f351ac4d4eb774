//! The constraints. Each has degree 3 at most, and a name that the cheating traces know it by.

use std::borrow::Cow;

use extfield_air::{Constraints, export};
use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::{Algebra, PrimeCharacteristicRing};

use super::layout::*;
use super::rules::{Row, Rule};
use super::scheme::{CHAINS, LAST_STEP};
use super::statement::{PUBLIC_VALUES, ROOT, SIGNERS, SLOT};
use crate::poseidon::{self, F};

/// The constraints of one table, whose height is [`ROWS_PER_MEMBER`] times a power of two. Its public
/// values are those of a [`Statement`](super::Statement).
pub fn constraints() -> Constraints {
    export::<F>("signatures", &Signatures).expect("it uses only what is supported")
}

struct Signatures;

impl BaseAir<F> for Signatures {
    fn width(&self) -> usize {
        WIDTH
    }

    fn num_public_values(&self) -> usize {
        PUBLIC_VALUES
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        REGISTERS.chain([MEMBER]).collect()
    }

    fn num_periodic_columns(&self) -> usize {
        PERIODIC
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        (0..PERIODIC).map(|column| SCHEDULE.iter().map(|row| row[column]).collect()).collect()
    }
}

impl<AB: AirBuilder<F = F>> Air<AB> for Signatures {
    fn eval(&self, builder: &mut AB) {
        fn all<E>(values: &[impl Into<E> + Copy]) -> Vec<E> {
            values.iter().map(|&value| value.into()).collect()
        }
        let main = builder.main();
        let (periodic, public) = (all(builder.periodic_values()), all(builder.public_values()));
        let row = Row { cells: &all(main.current_slice()), periodic: &periodic, public: &public };
        let edges = [builder.is_first_row(), builder.is_last_row()];
        constrain(&row, &all(main.next_slice()), edges, |_, zero| builder.assert_zero(zero));
    }
}

/// Gives `zero` all that must be zero. The table's last row is its own successor, which suits it,
/// as it and the two rows before it hash zeros.
pub(super) fn constrain<E: Algebra<F>>(
    row: &Row<E>,
    next: &[E],
    [first, last]: [E; 2],
    mut zero: impl FnMut(&'static str, E),
) {
    let at = |column| row.at(column);

    // 1. The row hashes what the rules say, and leaves what they say in the registers.
    let output = poseidon::check(row.cells, 16, |constraint| zero("cube", constraint));
    for (column, Rule { value, open }) in (INPUT..).zip(row.inputs()) {
        zero("input", (E::ONE - open) * at(column) - value);
    }
    row.registers(&output, |column, Rule { value, open }| {
        zero("register", (E::ONE - open) * (next[column].clone() - value));
    });

    // 2. A flag is 0 or 1 in its rows, and 0 elsewhere. The rules choose by flags, so any other
    // value would mix two rules.
    for (flag, rows) in [
        (END, row.is(In::Chains)),
        (WORD_END, row.takes_digit()),
        (RIGHT, row.is(In::Path)),
        (CARRY, row.is(In::LowerPath)),
        (SIGNED, row.is(In::Key)),
        (MEMBER, row.is(In::Roster)),
    ] {
        zero("flag", at(flag) * (at(flag) - rows));
    }
    for bit in DIGIT..TOP + TOP_WEIGHTS.len() {
        zero("bit", at(bit) * (at(bit) - F::ONE));
    }
    zero("unused digit", (E::ONE - row.takes_digit()) * row.digit());

    // 3. A word ends after just eight digits, and only its top is then left. A missed end leaves the
    // count above seven for good. A rank and its rise have no top.
    zero("eighth digit", at(WORD_END) * (at(TAKEN) - F::from_u32(7)));
    zero("whole words", (row.is(In::Encoding) + row.is(In::LastRow)) * at(TAKEN));
    zero("top", at(WORD_END) * (at(WORDS) - row.digit() - row.top() * F::from_u32(8)));
    let has_top = at(WORD_END) * (E::ONE - row.is(In::Rank)) + at(MEMBER);
    zero("no top", (E::ONE - has_top) * row.top());
    let [.., seventh, eighth] = output.map(|word| word + F::ONE);
    zero("not p - 1", seventh * eighth * at(INVERSE) - row.is(In::Encoding));

    // 4. A chain goes from its digit to the last step, and the 42nd ends in the chains' last row.
    zero("last step", at(END) * (at(STEP) - F::from_u32(LAST_STEP)));
    zero("last chain", row.is(In::LastChain) * (at(END) * at(CHAIN) - F::from_usize(CHAINS - 1)));

    // 5. The path's bits spell the slot. Each half is pinned by itself, as 32 bits could add p.
    zero("middle index", row.is(In::MidPath) * (at(INDEX + 1) - row.public(SLOT)));
    (0..2).for_each(|half| zero("top index", row.is(In::Key) * at(INDEX + half)));

    // 6. Only a member counts. The roster and the count go from nothing to the public values.
    zero("empty seat", at(SIGNED) * (next[MEMBER].clone() - F::ONE));
    for column in (ROSTER..ROSTER + 8).chain([FLOOR, COUNT]) {
        zero("start", first.clone() * at(column));
    }
    (0..8).for_each(|i| zero("root", last.clone() * (at(ROSTER + i) - row.public(ROOT + i))));
    zero("signers", last * (at(COUNT) - row.public(SIGNERS)));
}
