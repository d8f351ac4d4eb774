//! Which of WHIR's kernels a build takes, and where they keep their tables.

use extfield_precompiles::{Field, Operation, PrecompileSet};
use extfield_protocol::whir::Schedule;
use minijinja::{Value, context};

use super::selectors::{self, Kernel};
use super::table;
use super::tiles::{TILE_VARIABLES, Tiles};
use crate::specialise::memory::{Map, WORKSPACE};

/// The memory map, and what the templates know of the kernels.
pub fn plan(
    schedule: &Schedule,
    field: Field,
    set: &PrecompileSet,
    borrower: Option<(&'static str, usize)>,
) -> (Map, Value) {
    let (degree, final_length) = (field.degree(), 1 << schedule.final_variables());
    let tiles = Tiles::new(schedule);
    let lengths: Vec<_> = schedule.oracles()[1..].iter().map(|oracle| oracle.variables).collect();
    let variables = lengths.first().copied().unwrap_or(1);
    let mac = set.serves(Operation::Mac, 0, field);
    let selectors = Kernel::choose(field, set);

    let borrowed = borrower.map_or(0, |(_, vectors)| vectors);
    let blocks = table::blocks(tiles.most_values().max(final_length).max(borrowed));
    // The same for every build, so that all pay alike for memory.
    let workspace = (blocks * table::block_bytes(degree))
        .max(96 * (variables + 1))
        .max(8 + (64 << TILE_VARIABLES));
    let mut memory = Map::new(workspace.next_multiple_of(32));

    let mut readers = vec!["FinalPolynomial.evaluate"];
    readers.extend((!mac).then_some("Tiles.weigh"));
    readers.extend((selectors == Kernel::Tables).then_some("Selectors.sums"));
    readers.extend(borrower.map(|(phase, _)| phase));
    let region = memory.place(
        "TABLE",
        (WORKSPACE, blocks * table::block_bytes(degree)),
        &readers,
        "The vectors of the software kernels, as `Workspace.tabulate` lays them out.",
    );
    let kernels = context! {
        table => table::context(&region, degree, blocks),
        final_reductions => table::reductions(table::blocks(final_length)),
        tiles => if mac { tiles.by_mac(&mut memory) } else { tiles.in_software() },
        selectors => selectors::context(selectors, &mut memory, variables, lengths),
    };
    (memory, kernels)
}
