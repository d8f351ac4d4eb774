//! The table's columns, and what each of a seat's 256 rows is for. Every row is one hash.
//!
//! | Rows | Hash | Beside it |
//! |---|---|---|
//! | 5, 6 | The message, then its encoding | Six words of the encoding are loaded |
//! | 7 | The start of the leaf | The first digit is taken |
//! | 8 to 159 | 110 steps of chains, and their 42 ends. Every second end is absorbed with the one before | Each end but the last takes the next digit |
//! | 160 to 191 | The path | The sixth word's other digits are taken |
//! | 192 | The member's leaf | The key is the signature's, if that counts |
//! | 193 | The roster takes that leaf, unless the seat is empty | The rank, and its rise, are loaded |
//! | 208 to 223 | Zeros | Their digits are taken, so both are below 2^24 |
//!
//! The other rows hash zeros.

use std::array;
use std::ops::Range;
use std::sync::LazyLock;

use p3_field::PrimeCharacteristicRing;

use super::scheme::{CHAINS, DIGIT_SUM, LAST_STEP, LEVELS};
use crate::poseidon::{self, F};

/// The rows of the table for each member that a verifier has room for.
pub const ROWS_PER_MEMBER: usize = 256;

pub(super) const MESSAGE_ROW: usize = 5;
pub(super) const ENCODING_ROW: usize = 6;
pub(super) const LEAF_ROW: usize = 7;
/// A row for each step, and one for each end. Their number is what fixes the digits' sum.
pub(super) const CHAIN_ROWS: Range<usize> =
    8..8 + CHAINS * (LAST_STEP as usize + 1) - DIGIT_SUM as usize;
pub(super) const PATH_ROWS: Range<usize> = CHAIN_ROWS.end..CHAIN_ROWS.end + LEVELS;
pub(super) const KEY_ROW: usize = PATH_ROWS.end;
pub(super) const ROSTER_ROW: usize = KEY_ROW + 1;
pub(super) const RANK_ROWS: Range<usize> = 208..224;

/// Gives each name its first column.
macro_rules! columns {
    ($at:expr;) => { pub(super) const WIDTH: usize = $at; };
    ($at:expr; $(#[$doc:meta])* $name:ident: $len:expr, $($rest:tt)*) => {
        $(#[$doc])*
        pub(super) const $name: usize = $at;
        columns!($name + $len; $($rest)*);
    };
}

columns! { 0;
    /// What the row hashes.
    INPUT: 16,
    CUBES: poseidon::columns(16),

    // The row's own choices.
    /// The row ends a chain.
    END: 1,
    /// The row takes a word's eighth digit.
    WORD_END: 1,
    /// The path's node is the right child.
    RIGHT: 1,
    /// The bit that passes from the index's high half to its low.
    CARRY: 1,
    /// In the key's row: the signature counts.
    SIGNED: 1,
    /// In the roster's row: the seat is taken.
    MEMBER: 1,
    /// The bits of the digit that is taken.
    DIGIT: 3,
    /// The bits of a word's part above 2^24, under `TOP_WEIGHTS`.
    TOP: 7,
    /// Shows that the encoding's last two words are not p - 1.
    INVERSE: 1,

    // The registers, which the row before sets.
    /// The last hash. Among the chains, the leaf's last hash.
    SPONGE: 8,
    /// The value of the chain, or the node of the path.
    VALUE: 4,
    /// The end of the last even chain.
    EVEN_END: 4,
    /// The parameter of the signature's key.
    PARAMETER: 4,
    /// The words whose digits are not yet taken. The first loses one digit after another.
    WORDS: 6,
    /// How many digits the first has lost.
    TAKEN: 1,
    CHAIN: 1,
    STEP: 1,
    /// The chain's number is odd.
    ODD: 1,
    /// The high and the low half of the node's index in its level. Outside the path, of the slot.
    INDEX: 2,
    /// The hash of the members so far.
    ROSTER: 8,
    /// The least rank that the next member may have.
    FLOOR: 1,
    /// The signatures so far.
    COUNT: 1,
    SALT: 1,
}

pub(super) const REGISTERS: Range<usize> = SPONGE..WIDTH;

/// They add up to 126. As p is 127 * 2^24 + 1, a top and eight digits spell each word but p - 1,
/// and none of them plus p.
pub(super) const TOP_WEIGHTS: [u32; 7] = [1, 2, 4, 8, 16, 32, 63];

/// The periodic columns. All but the last are 1 in some rows of each seat, and 0 in the others.
#[derive(Clone, Copy)]
pub(super) enum In {
    Message,
    Encoding,
    Leaf,
    Chains,
    LastChain,
    Path,
    LowerPath,
    /// The first row of the path's upper half.
    MidPath,
    /// The digits that fill up the sixth word.
    Spare,
    Key,
    Roster,
    Rank,
    LastRow,
    /// The level of the path's parent.
    Level,
}

pub(super) const PERIODIC: usize = In::Level as usize + 1;

/// The periodic columns' values in each row of a seat.
pub(super) static SCHEDULE: LazyLock<[[F; PERIODIC]; ROWS_PER_MEMBER]> = LazyLock::new(|| {
    let (one, path) = (|row: usize| row..row + 1, PATH_ROWS.start);
    let selectors = [
        (In::Message, one(MESSAGE_ROW)),
        (In::Encoding, one(ENCODING_ROW)),
        (In::Leaf, one(LEAF_ROW)),
        (In::Chains, CHAIN_ROWS),
        (In::LastChain, one(CHAIN_ROWS.end - 1)),
        (In::Path, PATH_ROWS),
        (In::LowerPath, path..path + LEVELS / 2),
        (In::MidPath, one(path + LEVELS / 2)),
        (In::Spare, path..path + 6 * 8 - CHAINS),
        (In::Key, one(KEY_ROW)),
        (In::Roster, one(ROSTER_ROW)),
        (In::Rank, RANK_ROWS),
        (In::LastRow, one(ROWS_PER_MEMBER - 1)),
    ];
    array::from_fn(|row| {
        let mut values = [F::ZERO; PERIODIC];
        for (column, rows) in &selectors {
            values[*column as usize] = F::from_bool(rows.contains(&row));
        }
        if PATH_ROWS.contains(&row) {
            values[In::Level as usize] = F::from_usize(row - path + 1);
        }
        values
    })
});
