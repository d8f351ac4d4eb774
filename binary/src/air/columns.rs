//! All that a constraint can read in a row, as columns of bits: the trace's, their next rows, the
//! periodic columns and the three selectors, in that order.

use extfield_air::{BitTrace, Node};

use super::stark::Stark;

const WORD: usize = BitTrace::WORD;

/// How many there are.
pub fn count(stark: &Stark) -> usize {
    stark.table().width + stark.next_columns().len() + stark.table().periodic.len() + 3
}

/// The column that a node is, if it is one.
pub fn of(stark: &Stark, node: Node) -> Option<usize> {
    let (width, next) = (stark.table().width, stark.next_columns());
    match node {
        Node::Main(column) => Some(column),
        Node::MainNext(column) => Some(width + next.partition_point(|&before| before < column)),
        Node::Periodic(column) => Some(width + next.len() + column),
        Node::FirstRow => Some(count(stark) - 3),
        Node::LastRow => Some(count(stark) - 2),
        Node::Transition => Some(count(stark) - 1),
        _ => None,
    }
}

/// Rows `128 index` to `128 index + 127` of every column, the first in the lowest bit.
pub fn words(stark: &Stark, trace: &BitTrace, index: usize) -> Vec<u128> {
    let last = u128::from(index + 1 == trace.height() / WORD) << (WORD - 1);
    let next = |&column: &usize| {
        let words = &trace.column(column)[index..];
        // The last row follows itself.
        words[0] >> 1 | words.get(1).map_or(words[0] & last, |after| after << (WORD - 1))
    };
    let periodic = |period: &Vec<u32>| {
        let bit = |row: usize| u128::from(period[(index * WORD + row) % period.len()]);
        (0..WORD).rfold(0, |word, row| word << 1 | bit(row))
    };
    ((0..trace.width()).map(|column| trace.column(column)[index]))
        .chain(stark.next_columns().iter().map(next))
        .chain(stark.table().periodic.iter().map(periodic))
        .chain([u128::from(index == 0), last, !last])
        .collect()
}

/// Moves each bit of a byte to the lowest bit of a byte of its own.
#[inline]
pub fn spread(byte: u8) -> u64 {
    const ONES: u64 = 0x0101_0101_0101_0101;
    // Copy i keeps bit i, and adding 0x7f carries any bit to the top.
    (((u64::from(byte) * ONES) & 0x8040_2010_0804_0201) + 0x7f * ONES) >> 7 & ONES
}
