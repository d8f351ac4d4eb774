//! Evaluates the columns of a table at a point.

use extfield_kernels::{Isa, Modulus};
use extfield_protocol::air::Slab;
use extfield_protocol::field::{Element, Field};
use rayon::prelude::*;

use super::columns;

/// The sum of each of these columns under the weights of its rows.
pub(super) fn weigh(
    slab: &Slab,
    field: Field,
    cells: &[u32],
    which: &[usize],
    weights: &[Element],
) -> Vec<Element> {
    let (modulus, planes) = (Modulus::new(field.prime()), columns::planes(field, weights));
    let sum = |&column: &usize| {
        let sum = |plane: &Vec<u32>| {
            Isa::best().inner_product(modulus, slab.column(cells, column), plane)
        };
        std::array::from_fn(|plane| planes.get(plane).map_or(0, sum))
    };
    which.par_iter().map(sum).collect()
}

/// A slab's opened values at the end of `point`.
pub(super) fn open(slab: &Slab, field: Field, cells: &[u32], point: &[Element]) -> Vec<Element> {
    let ([eq, next], all) = (slab.row_weights(field, point), Vec::from_iter(0..slab.width));
    [weigh(slab, field, cells, &all, &eq), weigh(slab, field, cells, &slab.next, &next)].concat()
}
