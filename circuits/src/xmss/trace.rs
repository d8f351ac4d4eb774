//! Fills the table, one seat at a time.

use p3_field::{Field, PrimeCharacteristicRing, PrimeField32};
use rayon::prelude::*;

use super::committee::{leaf, rank};
use super::layout::*;
use super::rules::{Row, Rule};
use super::scheme::{LAST_STEP, Signature};
use super::statement::SLOT;
use super::words::PublicKey;
use crate::poseidon::{self, F};

pub(super) type Cells = [F; WIDTH];

/// A place for one member.
#[derive(Clone, Copy)]
pub(super) struct Seat<'a> {
    pub member: Option<PublicKey>,
    /// Whether the signature is the member's.
    pub signed: bool,
    pub signature: &'a Signature,
    pub signer: PublicKey,
}

/// The trace, row by row.
pub(super) fn fill(seats: &[Seat], public: &[F], salt: F) -> Vec<u32> {
    // What passes from seat to seat is quickly found, and then the seats are independent.
    let mut start = first_row(public, salt);
    let starts = seats.iter().map(|seat| {
        let before = start;
        if let Some(leaf) = seat.member.map(|key| leaf(&key, salt)) {
            let roster = poseidon::hash(&[&leaf, &start[ROSTER..][..8]]);
            start[ROSTER..][..8].copy_from_slice(&roster);
            start[FLOOR] = F::from_u32(rank(leaf).expect("the salt gives each a rank") + 1);
        }
        start[COUNT] += F::from_bool(seat.signed);
        before
    });
    let starts: Vec<_> = starts.collect();

    let mut cells = vec![0; seats.len() * ROWS_PER_MEMBER * WIDTH];
    let blocks = cells.par_chunks_mut(ROWS_PER_MEMBER * WIDTH).zip(seats).zip(starts);
    blocks.for_each(|((block, seat), mut row)| {
        row[PARAMETER..][..4].copy_from_slice(seat.signer.parameter());
        for (index, cells) in block.chunks_mut(WIDTH).enumerate() {
            let next = seat.complete(index, &mut row, public, |_, _| {});
            cells.iter_mut().zip(row).for_each(|(cell, value)| *cell = value.as_canonical_u32());
            row = next;
        }
    });
    cells
}

/// The registers as rows of zeros leave them, but for the parameter.
pub(super) fn first_row(public: &[F], salt: F) -> Cells {
    let (mut row, idle) = ([F::ZERO; WIDTH], poseidon::hash(&[]));
    for (column, values) in [
        (SPONGE, &idle[..]),
        (VALUE, &idle[..4]),
        (EVEN_END, &idle[..4]),
        (INDEX, &public[SLOT..][..2]),
        (SALT, &[salt]),
    ] {
        row[column..][..values.len()].copy_from_slice(values);
    }
    row
}

impl Seat<'_> {
    /// Completes a row that has its registers, and returns the next row with its own.
    ///
    /// `cheat` may change each cell as it is written, and all later cells follow from the change.
    pub fn complete(
        &self,
        index: usize,
        cells: &mut Cells,
        public: &[F],
        mut cheat: impl FnMut(usize, &mut F),
    ) -> Cells {
        let periodic = &SCHEDULE[index];
        let mut set = |cells: &mut Cells, column: usize, value: F| {
            cells[column] = value;
            cheat(column, &mut cells[column]);
        };
        REGISTERS.for_each(|column| set(cells, column, cells[column]));
        self.choose(index, cells, &mut set);

        let inputs = Row { cells, periodic, public }.inputs();
        for (i, Rule { value, open }) in inputs.into_iter().enumerate() {
            set(cells, INPUT + i, if open.is_one() { self.input(index, i) } else { value });
        }
        let (input, mut column) = (std::array::from_fn::<_, 16, _>(|i| cells[INPUT + i]), CUBES);
        let output = poseidon::hash_with(&input, |cube| {
            set(cells, column, cube);
            column += 1;
            cells[column - 1]
        });
        let inverse = || ((output[6] + F::ONE) * (output[7] + F::ONE)).try_inverse();
        set(cells, INVERSE, (index == ENCODING_ROW).then(inverse).flatten().unwrap_or_default());

        let mut next = [F::ZERO; WIDTH];
        Row { cells, periodic, public }
            .registers(&output, |column, rule| next[column] = rule.value);
        if index == LEAF_ROW || cells[END].is_one() && index + 1 < CHAIN_ROWS.end {
            let chain = next[CHAIN].as_canonical_u32() as usize;
            let value = self.signature.values.get(chain).copied().unwrap_or_default();
            next[VALUE..][..4].copy_from_slice(&value);
        }
        next
    }

    /// Sets the flags and the bits.
    fn choose(&self, index: usize, cells: &mut Cells, set: &mut impl FnMut(&mut Cells, usize, F)) {
        let number = |cells: &Cells, column: usize| cells[column].as_canonical_u32();
        let (periodic, on_path) = (&SCHEDULE[index], PATH_ROWS.contains(&index));
        for (flag, value) in [
            (END, CHAIN_ROWS.contains(&index) && number(cells, STEP) == LAST_STEP),
            (RIGHT, on_path && number(cells, INDEX + 1) % 2 == 1),
            (CARRY, on_path && number(cells, INDEX) % 2 == 1),
            (SIGNED, index == KEY_ROW && self.signed),
            (MEMBER, index == ROSTER_ROW && self.member.is_some()),
        ] {
            set(cells, flag, F::from_bool(value));
        }
        let takes = Row { cells, periodic, public: &[] }.takes_digit().is_one();
        set(cells, WORD_END, F::from_bool(takes && number(cells, TAKEN) == 7));

        let word = number(cells, WORDS);
        for bit in 0..3 {
            set(cells, DIGIT + bit, F::from_bool(takes && word >> bit & 1 == 1));
        }
        let mut top = match (cells[WORD_END].is_one(), cells[MEMBER].is_one()) {
            (true, _) => word >> 3,
            (_, true) => number(cells, SPONGE) >> 24,
            _ => 0,
        };
        for (bit, weight) in TOP_WEIGHTS.into_iter().enumerate().rev() {
            set(cells, TOP + bit, F::from_bool(top >= weight));
            top = top.checked_sub(weight).unwrap_or(top);
        }
    }

    /// An input that the rules leave open.
    fn input(&self, index: usize, i: usize) -> F {
        match index {
            MESSAGE_ROW => self.signature.randomness[i - 8],
            KEY_ROW => self.member.map_or(F::ZERO, |key| key.0[i - 4]),
            _ if PATH_ROWS.contains(&index) => {
                self.signature.siblings[index - PATH_ROWS.start][i % 4]
            }
            _ => F::ZERO,
        }
    }
}
