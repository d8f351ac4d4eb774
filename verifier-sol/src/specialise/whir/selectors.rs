//! The four kernels of `Selectors.sol`, which gives the weights of the queries, and their layouts.

use extfield_precompiles::{Field, Operation, PrecompileSet};
use minijinja::{Value, context};

use crate::specialise::lanes::Lanes;
use crate::specialise::memory::{Map, WORKSPACE};

/// Each has a template in `whir/selectors/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    Tensor,
    Linear,
    Lanes,
    Tables,
}

impl Kernel {
    /// The cheapest that the set and the field allow.
    pub fn choose(field: Field, set: &PrecompileSet) -> Self {
        if set.serves(Operation::TensorProd, 1, field) {
            Self::Tensor
        } else if set.serves(Operation::LinProd, 3, field) {
            Self::Linear
        } else if Lanes::new(field).is_some() {
            Self::Lanes
        } else {
            Self::Tables
        }
    }
}

/// Places the kernel's tables, for constraints with these `lengths`, of at most `variables`.
pub fn context(kernel: Kernel, memory: &mut Map, variables: usize, lengths: Vec<usize>) -> Value {
    let (template, layout) = match kernel {
        Kernel::Tensor => ("tensor", context! {}),
        Kernel::Linear => ("linear", linear(memory, variables)),
        Kernel::Lanes => ("lanes", lanes(memory, variables)),
        Kernel::Tables => ("tables", context! {}),
    };
    context! { template, variables, lengths, ..layout }
}

/// The input of LIN_PROD, and a copy of it. An item is a scalar of four bytes and a challenge.
fn linear(memory: &mut Map, variables: usize) -> Value {
    const ITEM: usize = 36;
    // The header has eight bytes, and is stored as the end of a word.
    const FIRST_ITEM: usize = 40;
    let (bytes, during) = (FIRST_ITEM + ITEM * variables, &["Selectors.sums"]);
    let input = memory.place(
        "LIN_PROD_INPUT",
        (WORKSPACE, bytes),
        during,
        "A spare word, the header of a LIN_PROD, then a scalar and a challenge for each variable.",
    );
    let copy = memory.place(
        "LIN_PROD_COPY",
        (WORKSPACE + bytes, bytes),
        during,
        "`LIN_PROD_INPUT`, with zeros for the scalars.",
    );
    let word_before = |end| {
        context! { input => input.at(end - 32, 32), copy => copy.at(end - 32, 32) }
    };
    context! {
        bytes,
        item_bytes => ITEM,
        header => input.at(FIRST_ITEM - 8, 8),
        first_item => input.at(FIRST_ITEM, ITEM * variables),
        first_challenge => input.at(FIRST_ITEM + 4, 32),
        header_word => word_before(FIRST_ITEM),
        scalar_words => (0..variables).map(|j| word_before(FIRST_ITEM + ITEM * j + 4)).collect::<Value>(),
    }
}

/// Three entries of two words for each pair of variables, and one for a last variable alone.
fn lanes(memory: &mut Map, variables: usize) -> Value {
    // It passes a word to `_sum` and takes one back, so the phase is wider than that function.
    const SUM: &str = "Selectors.sums, last loop";
    let table = memory.place(
        "CHALLENGE_TABLE",
        (WORKSPACE, 64 * (3 * (variables / 2) + variables % 2)),
        &["Selectors.sums", SUM],
        "For each pair of challenges r and s, two words for each of r, s and rs.",
    );
    memory.lend(&["SCRATCH", "SECOND_SCRATCH"], SUM);
    memory.place("QUERY_SUM", (0, 32), &[SUM], "The sum of a constraint's weights so far.");
    memory.place(
        "QUERY_CHALLENGE",
        (32, 32),
        &[SUM],
        "The scaled challenge that batches a constraint's weights.",
    );

    let pairs = (0..variables).step_by(2).map(|done| {
        let (first, count) = (3 * done / 2, if done + 1 < variables { 3 } else { 1 });
        let entries = (first..first + count).map(
            |entry| context! { low => table.word(2 * entry), high => table.word(2 * entry + 1) },
        );
        context! { done, entries => entries.collect::<Value>() }
    });
    context! { pairs => pairs.collect::<Value>() }
}
