//! Traces that would forge something, each with the constraints that stop it.

use std::collections::BTreeSet;

use p3_field::{PrimeCharacteristicRing, PrimeField32};

use super::forger::{MEMBERS, NAMES, SLOT, Trace, grind, seat};
use crate::poseidon::{Digest, F};
use crate::xmss::layout::*;
use crate::xmss::trace::Seat;
use crate::xmss::{scheme, statement};

/// What the cheat is, what stops it, and its trace.
pub type Cheat = (&'static str, &'static str, Trace);

fn digit_sum(encoding: Digest, digits: usize) -> u32 {
    (0..digits).map(|i| encoding[i / 8].as_canonical_u32() >> (3 * (i % 8)) & 7).sum()
}

/// Changes that spell `number` in one column of the path's rows.
fn path_bits(column: usize, number: u32) -> Vec<(usize, usize, F)> {
    PATH_ROWS.zip(0..).map(|(row, bit)| (row, column, F::from_u32(number >> bit & 1))).collect()
}

fn rows_where(trace: &Trace, flag: usize) -> Vec<usize> {
    (0..ROWS_PER_MEMBER).filter(|&row| trace.rows[row][flag] == F::ONE).collect()
}

fn digits() -> Vec<Cheat> {
    // Under p's low bit, the digits of a word plus p are those of the word plus one.
    let next = |e: Digest| std::array::from_fn(|i| e[i] + F::from_bool(i == 0));
    let signature =
        grind(|e| e[0].as_canonical_u32() >> 24 == 0 && scheme::digits(next(e)).is_some());
    let seats = [Seat { signature: &signature, ..seat(0) }];
    let word = Trace::with(&seats, &[]).rows[LEAF_ROW][WORDS].as_canonical_u32() + F::ORDER_U32;
    let mut changes =
        Vec::from_iter((0..3).map(|i| (LEAF_ROW, DIGIT + i, F::from_u32(word >> i & 1))));
    let plus_p = Trace::with(&seats, &changes);
    changes.push((rows_where(&plus_p, WORD_END)[0], TOP, F::TWO));
    let top_127 = Trace::with(&seats, &changes);

    // A digit of -1 reveals a chain before its start, and carries one into the next digit.
    let low = |e: Digest| e[0].as_canonical_u32() % 64;
    let signature = grind(|e| low(e) % 8 == 7 && low(e) < 56 && digit_sum(e, 42) == 191);
    let minus_one = [(LEAF_ROW, DIGIT, -F::from_u32(7))];
    let negative = Trace::with(&[Seat { signature: &signature, ..seat(0) }], &minus_one);

    let signature = grind(|e| digit_sum(e, 34) == 120);
    let short = Trace::with(&[Seat { signature: &signature, ..seat(0) }], &[]);

    let empty = [Seat { member: None, signed: false, ..seat(0) }];
    let word_end = |row, value| Trace::with(&empty, &[(RANK_ROWS.start + row, WORD_END, value)]);
    vec![
        ("digits of the word plus p", "top", plus_p),
        ("the same with a top of 127", "bit", top_127),
        ("a digit below zero", "bit", negative),
        ("only 34 chains", "last chain", short),
        ("a word of four digits", "eighth digit", word_end(3, F::ONE)),
        ("a word without an end", "whole words", word_end(15, F::ZERO)),
    ]
}

fn chains() -> Vec<Cheat> {
    let (honest, other) = (Trace::with(&[seat(0)], &[]), Trace::with(&[seat(1)], &[]));
    let forge = |changes: &[_]| Trace::with(&[seat(0)], changes);
    let ends = rows_where(&honest, END);
    // An odd chain that takes a step, and the chain after it.
    let chain = (1..).step_by(2).find(|&chain| ends[chain] > ends[chain - 1] + 1).unwrap();
    let (start, end, next_end) = (ends[chain - 1] + 1, ends[chain], ends[chain + 1]);
    let moved = [(end - 1, END, F::ONE), (next_end - 1, END, F::ZERO), (next_end, END, F::ONE)];
    let borrow = |first: usize| {
        let theirs = &other.rows[rows_where(&other, END)[chain]];
        forge(&Vec::from_iter((first..first + 4).map(|column| (end, column, theirs[column]))))
    };
    let number = |row, chain: usize| (row, CHAIN, F::from_usize(chain));
    vec![
        ("one chain stops early, and one goes past its end", "last step", forge(&moved)),
        (
            "a chain twice, for the next",
            "register",
            forge(&[number(start, chain - 1), number(end + 1, chain + 1)]),
        ),
        (
            "a chain skipped, for the next",
            "register",
            forge(&[number(start, chain + 1), number(end + 1, chain + 1)]),
        ),
        ("an odd end of another signature", "register", borrow(VALUE)),
        ("an even end of another signature", "register", borrow(EVEN_END)),
        ("a sponge of another signature", "register", borrow(SPONGE)),
        ("another parameter halfway", "register", borrow(PARAMETER)),
    ]
}

fn path() -> Vec<Cheat> {
    let forge = |changes: &[_]| Trace::with(&[seat(0)], changes);
    // p - 1 is 32,512 times 2^16.
    let carries = [path_bits(CARRY, (SLOT >> 16) + 32_512), path_bits(RIGHT, SLOT - 1)].concat();
    let zeros = (0..4).map(|i| (0, VALUE + i, F::ZERO));
    vec![
        (
            "the path of the slot plus p",
            "middle index",
            forge(&path_bits(RIGHT, SLOT + F::ORDER_U32)),
        ),
        ("the path of the slot before", "top index", forge(&carries)),
        (
            "the path of a slot in the other half",
            "top index",
            forge(&path_bits(RIGHT, SLOT ^ 1 << 31)),
        ),
        (
            "a right child outside the path",
            "flag",
            forge(&Vec::from_iter(zeros.chain([(0, RIGHT, F::ONE)]))),
        ),
        ("a bit of 2 in the path", "flag", two_in_the_path()),
    ]
}

/// The slot ends in the bits 1001, and so it does in 0201.
fn two_in_the_path() -> Trace {
    let (row, honest) = (PATH_ROWS.start + 2, Trace::with(&[seat(0)], &[]));
    let both = (0..8).map(|i| (row, INPUT + 8 + i, honest.rows[row][VALUE + i % 4]));
    Trace::with(&[seat(0)], &Vec::from_iter(both.chain([(row, RIGHT, F::TWO)])))
}

fn members() -> Vec<Cheat> {
    let (honest, second) = (Trace::with(&[seat(0)], &[]), ROWS_PER_MEMBER);
    let key =
        |member: usize| (0..8).map(move |i| (KEY_ROW, INPUT + 4 + i, MEMBERS.1[member].0.0[i]));
    let double = Vec::from_iter(key(0).chain([(KEY_ROW, SIGNED, F::TWO)]));
    let twice = |changes: &[_]| Trace::with(&[seat(0), seat(0)], changes);
    let salted = (1..).map(|salt| twice(&[(second, SALT, F::from_u32(salt))]));
    let salted = salted.take(100).find(|trace| trace.broken().len() == 1).unwrap();
    // A lower top makes the rank look 2^24 higher.
    let top = (TOP..TOP + 7).find(|&bit| honest.rows[ROSTER_ROW][bit] == F::ONE).unwrap();
    let mut unlisted = Trace::with(&[seat(0), seat(1)], &[]);
    unlisted.public[statement::ROOT..][..8].copy_from_slice(&honest.public[statement::ROOT..][..8]);
    vec![
        (
            "an empty seat counts",
            "empty seat",
            Trace::with(&[Seat { member: None, ..seat(0) }], &[]),
        ),
        (
            "one member's signature counts for another",
            "input",
            Trace::with(&[seat(0)], &Vec::from_iter(key(1))),
        ),
        ("a signature counts double", "flag", Trace::with(&[seat(0)], &double)),
        ("a count that starts at one", "start", Trace::with(&[seat(0)], &[(0, COUNT, F::ONE)])),
        ("a signer outside the committee", "root", unlisted),
        ("a committee lists a key twice", "no top, top", twice(&[])),
        ("the same under two salts", "register", salted),
        ("the same after the floor has dropped", "register", twice(&[(second, FLOOR, F::ZERO)])),
        ("the same with a false rank", "no top", twice(&[(second + ROSTER_ROW, top, F::ZERO)])),
    ]
}

fn public_values() -> Vec<Cheat> {
    let change = |index: usize| {
        let mut trace = Trace::with(&[seat(0)], &[]);
        trace.public[index] += F::ONE;
        trace
    };
    let message = (0..8).map(|i| ("another message", "input", change(statement::MESSAGE + i)));
    let root = (0..8).map(|i| ("another committee", "root", change(statement::ROOT + i)));
    message.chain(root).chain([("another count", "signers", change(statement::SIGNERS))]).collect()
}

pub fn all() -> Vec<Cheat> {
    [digits(), chains(), path(), members(), public_values()].concat()
}

#[test]
fn each_cheat_meets_its_own_constraint() {
    for (cheat, stopped_by, trace) in all() {
        let names: BTreeSet<_> = trace.broken().into_iter().map(|index| NAMES[index]).collect();
        assert_eq!(Vec::from_iter(names).join(", "), stopped_by, "{cheat}");
    }
}

#[test]
fn another_slot_breaks_the_message_and_the_path() {
    for half in 0..2 {
        let mut trace = Trace::with(&[seat(0)], &[]);
        trace.public[statement::SLOT + half] += F::ONE;
        let names: BTreeSet<_> = trace.broken().into_iter().map(|index| NAMES[index]).collect();
        assert!(names.contains("input") && names.contains("register"), "{names:?}");
    }
}
