//! What a verifier over GF(2^128) must know of its proof system. As plain data, so that this crate
//! need not wait for the provers to compile. Every element is written in the proofs' basis.

use extfield_air::Table;
use extfield_precompiles::Field;
use extfield_protocol::whir::Oracle;

/// The WHIR opening that a proof is, or ends with.
#[derive(Clone, Debug)]
pub struct BinaryOpening<'a> {
    /// GF(2^128) in the proofs' basis.
    pub field: Field,
    /// What the transcript observes first.
    pub parameter_digest: [u8; 32],
    /// The length of a node of a tree.
    pub digest_bytes: usize,
    /// At least one.
    pub oracles: &'a [Oracle],
    /// Those of the polynomial that is sent whole.
    pub final_variables: usize,
    /// The domain's points with the indices 1, 2, 4 and so on.
    pub cantor: [u128; 30],
}

/// An AIR over bits.
#[derive(Clone, Debug)]
pub struct BinaryAir<'a> {
    /// The opening of its trace, with the AIR's own parameter digest.
    pub opening: BinaryOpening<'a>,
    /// Its constraints, without lookups or preprocessed columns.
    pub table: &'a Table,
    /// It has 2^`log_height` rows.
    pub log_height: usize,
    /// That of a round of the zerocheck.
    pub round_degree: usize,
    /// The constants by which an element holds 2^7 bits.
    pub kappa: [u128; 7],
}
