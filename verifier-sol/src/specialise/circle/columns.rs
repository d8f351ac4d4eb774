//! The two kinds of rows that `Columns.sol` weighs.

use minijinja::{Value, context};

use crate::specialise::memory::Region;

/// Two chunks of four base-field columns.
const QUOTIENT_COLUMNS: usize = 8;

/// What the template knows of the rows. Only the software kernel has a `table` of weights.
pub fn context(trace_columns: usize, table: Option<&Region>) -> Value {
    let kinds = [("Trace", trace_columns), ("Quotient", QUOTIENT_COLUMNS)].map(|(name, width)| {
        let blocks = table.map(|table| (0..width / 8).map(|i| block(table, i)).collect::<Value>());
        context! { name, width, bytes => 4 * width, blocks }
    });
    kinds.into_iter().collect()
}

/// For one word of a row and each coefficient, the weights of the even columns and of the odd ones.
fn block(table: &Region, index: usize) -> Value {
    let word = |k| table.word(8 * index + k);
    (0..4).map(|k| context! { even => word(k), odd => word(4 + k) }).collect()
}
