//! The fixed memory of the Circle STARK's verifier.

use extfield_protocol::circle::Parameters;

use crate::specialise::memory::{Map, Region, WORKSPACE};

/// A digest, and a word for its right sibling or for the next layer's left one.
pub fn slot_bytes(digest_bytes: usize) -> usize {
    digest_bytes + 32
}

/// Which kernels work in software, and so need a table.
#[derive(Clone, Copy, Debug)]
pub struct Software {
    pub columns: bool,
    pub folds: bool,
}

/// The map, with the regions that unrolled code addresses.
pub struct Memory {
    pub map: Map,
    pub column_weights: Option<Region>,
    pub fold_matrix: Option<Region>,
    pub layer_digests: Region,
}

impl Memory {
    pub fn new(parameters: &Parameters, software: Software) -> Self {
        let weights = if software.columns { 32 * parameters.columns } else { 0 };
        // A layer's slot has at most 64 bytes, whatever the digest.
        let mut map = Map::new(weights.max(64 + 64 * parameters.log_rows));
        let column_weights = software.columns.then(|| {
            map.place(
                "COLUMN_WEIGHTS",
                (WORKSPACE, weights),
                &["Columns.weighTrace", "Columns.weighQuotient"],
                "Eight words for each eight columns, as `Columns._tabulate` lays them out.",
            )
        });
        let fold_matrix = software.folds.then(|| {
            map.place(
                "FOLD_MATRIX",
                (WORKSPACE, 4 * 32),
                &["Folds.fold"],
                "The four rows of the matrix of a fold's challenge.",
            )
        });
        let layer_digests = map.place(
            "LAYER_DIGESTS",
            (WORKSPACE, 32 + parameters.log_rows * slot_bytes(parameters.digest_bytes)),
            &["Layers.check"],
            "A word for a sibling, then for each FRI layer its running digest and another such word.",
        );
        Self { map, column_weights, fold_matrix, layer_digests }
    }
}
