//! The shapes of `Tiles.sol`, which weighs short runs of calldata.

use std::collections::BTreeSet;

use extfield_protocol::whir::Schedule;
use minijinja::{Value, context};

use crate::specialise::memory::{Map, WORKSPACE};

/// A tile has at most 2^4 columns.
pub const TILE_VARIABLES: usize = 4;
/// The bytes of a generic operation's header.
const HEADER: usize = 8;
/// Up to this degree, the stack has room for two words of a tile at a time.
const MAX_PAIRED_DEGREE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    columns: usize,
    entry_degree: usize,
}

impl Shape {
    fn new(variables: usize, entry_degree: usize) -> Self {
        Self { columns: 1 << variables.min(TILE_VARIABLES), entry_degree }
    }

    fn values(&self) -> usize {
        self.columns * self.entry_degree
    }
}

/// The tiles of a schedule's rows.
pub struct Tiles {
    degree: usize,
    rows: BTreeSet<Shape>,
    /// Only MAC takes the final polynomial as a row.
    final_polynomial: Shape,
}

impl Tiles {
    pub fn new(schedule: &Schedule) -> Self {
        let degree = schedule.field().degree();
        let rows = schedule.oracles().iter().map(|o| Shape::new(o.fold, o.entry_degree)).collect();
        Self { degree, rows, final_polynomial: Shape::new(schedule.final_variables(), degree) }
    }

    /// The base-field values in the largest tile of a row.
    pub fn most_values(&self) -> usize {
        self.rows.iter().map(Shape::values).fold(1, usize::max)
    }

    /// Places the input of MAC, a header and then an entry and its weight for each column.
    pub fn by_mac(&self, memory: &mut Map) -> Value {
        let shapes = BTreeSet::from_iter(self.rows.iter().chain([&self.final_polynomial]));
        let bytes = |columns| HEADER + 64 * columns;
        let widest = shapes.iter().map(|shape| shape.columns).fold(1, usize::max);
        let input = memory.place(
            "MAC_INPUT",
            (WORKSPACE, bytes(widest)),
            &["Tiles.weigh"],
            "The header of a MAC, then an entry and its weight for each column of a tile.",
        );
        let shapes = shapes.into_iter().map(|shape| {
            let entry_bytes = 4 * shape.entry_degree;
            let entries = (0..shape.columns)
                .map(|i| context! { from => i * entry_bytes, to => input.at(bytes(i), 64) });
            context! {
                key => shape.columns << 8 | shape.entry_degree,
                entries => entries.collect::<Value>(),
                entry_bytes,
                input_bytes => bytes(shape.columns),
            }
        });
        context! {
            variables => TILE_VARIABLES,
            first_entry => input.at(HEADER, 32),
            first_weight => input.at(HEADER + 32, 32),
            shapes => shapes.collect::<Value>(),
        }
    }

    /// A linear map for each number of values in a tile.
    pub fn in_software(&self) -> Value {
        let group = if self.degree <= MAX_PAIRED_DEGREE { 2 } else { 1 };
        let maps =
            BTreeSet::from_iter(self.rows.iter().map(Shape::values)).into_iter().map(|values| {
                let words = surplus_bits(values).enumerate();
                let words: Vec<_> = words
                    .map(|(index, surplus)| context! { index, from => 32 * index, surplus })
                    .collect();
                let groups = words.chunks(group).map(|words| Value::from(words.to_vec()));
                context! { values, groups => groups.collect::<Value>() }
            });
        context! { variables => TILE_VARIABLES, maps => maps.collect::<Value>() }
    }
}

/// For each word of a tile of this many values, the low bits that belong to the next tile.
fn surplus_bits(values: usize) -> impl Iterator<Item = usize> {
    (0..values).step_by(8).map(move |first| 32 * (first + 8).saturating_sub(values))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_short_last_word_is_masked() {
        for (values, surplus) in [(2, &[192][..]), (8, &[0]), (10, &[0, 192]), (20, &[0, 0, 128])] {
            assert_eq!(Vec::from_iter(surplus_bits(values)), surplus);
        }
    }
}
