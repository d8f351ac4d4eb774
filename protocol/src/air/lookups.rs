//! Where each lookup's fractions lie in the one sum that must vanish, in Plonky3's order.
#![allow(missing_docs)]

use std::cmp::Reverse;

use extfield_air::{Table, Tuple};

/// One tuple in every row of its table.
#[derive(Clone, Debug)]
pub struct Block {
    pub table: usize,
    /// The lookup's place in its table.
    pub lookup: usize,
    pub tuple: Tuple,
    pub bus: usize,
    pub log_height: usize,
    /// The place of its first fraction.
    pub offset: usize,
}

/// All fractions, which are padded to `2^variables` with 0 / 1.
#[derive(Clone, Debug)]
pub struct Lookups {
    pub blocks: Vec<Block>,
    pub variables: usize,
    /// The fields of the widest tuple.
    pub width: usize,
}

impl Lookups {
    /// `None` if no table has a lookup.
    pub(super) fn new(tables: &[Table], log_heights: &[usize]) -> Option<Self> {
        let mut order: Vec<_> = (0..tables.len()).collect();
        order.sort_by_key(|&table| Reverse(log_heights[table]));
        let (mut blocks, mut buses, mut offset) = (Vec::new(), Vec::new(), 0_usize);
        for table in order {
            let mut lookups: Vec<_> = tables[table].lookups.iter().enumerate().collect();
            lookups.sort_by_key(|(_, lookup)| lookup.bus.is_some());
            for (index, lookup) in lookups {
                let known =
                    buses.iter().position(|&bus| lookup.bus.is_some() && bus == &lookup.bus);
                let bus = known.unwrap_or_else(|| {
                    buses.push(&lookup.bus);
                    buses.len() - 1
                });
                for tuple in lookup.tuples.iter().cloned() {
                    let log_height = log_heights[table];
                    blocks.push(Block { table, lookup: index, tuple, bus, log_height, offset });
                    offset += 1 << log_height;
                }
            }
        }
        let width = blocks.iter().map(|block| block.tuple.fields.len()).max()?;
        Some(Self { blocks, variables: offset.next_power_of_two().ilog2() as usize, width })
    }
}
