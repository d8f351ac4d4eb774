//! The lies that can be told.

use extfield_protocol::circle::Stark;

/// One lie. Layers are numbered from 0, and proofs of work as in [`Stark::grinds`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cheat {
    /// This term is off by one, and the sequence goes on from it. One constraint fails.
    WrongTerm(usize),
    /// The public last term is off by one.
    WrongOutput,
    /// An out-of-domain value is false in a way that the constraints miss. The layers are those
    /// of the true value, so the first layer's root disagrees.
    WrongClaim(Claim),
    /// The same, but the layers are those of the false value. They do not end in a constant.
    HighDegree(Claim),
    /// This layer is not the fold of the one before, or for the first, the DEEP combination.
    WrongLayer(usize),
    /// The final constant is off by one.
    WrongConstant,
    /// Two queries share a pair in the last two layers, and the first gives other values for it,
    /// which still fold to the constant.
    ForgedPair,
    /// This nonce does not solve its proof of work.
    MissedWork(usize),
    /// This root differs from its tree's in the last bit. The trace's is 0, the quotient's 1,
    /// and the layers' follow.
    WrongRoot(usize),
    /// A number is sent, hashed and observed with the prime added to it.
    NonCanonical(Place),
}

/// Which out-of-domain value is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The last column of the next row, which no constraint reads.
    NextRow,
    /// Two columns of this chunk of the quotient, with errors that cancel.
    Chunk(usize),
}

/// Where a number that is not below the prime stands: in the last place of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// This public value.
    Public(usize),
    /// Each row of this tree: the trace's is 0 and the quotient's 1.
    Row(usize),
    /// The out-of-domain row, next row or quotient: 0, 1 or 2.
    OodValue(usize),
    /// λ.
    Lambda,
    /// A partner in the first layer.
    Partner,
    /// The final constant.
    Constant,
    /// This nonce, which solves its proof of work as it is sent.
    Nonce(usize),
}

impl Cheat {
    /// Lies that between them reach every check.
    pub fn all(stark: &Stark) -> Vec<Self> {
        let (p, grinds) = (stark.parameters(), stark.grinds().len());
        let terms =
            [0, 1, 2, p.columns - 1, p.columns, p.columns + 1, (p.columns << p.log_rows) - 1];
        let claims = [Claim::NextRow, Claim::Chunk(0), Claim::Chunk(1)];
        let places = ([Place::Lambda, Place::Partner, Place::Constant].into_iter())
            .chain((0..3).map(Place::Public))
            .chain((0..2).map(Place::Row))
            .chain((0..3).map(Place::OodValue))
            .chain((0..grinds).map(Place::Nonce));
        ([Self::WrongOutput, Self::WrongConstant, Self::ForgedPair].into_iter())
            .chain(terms.map(Self::WrongTerm))
            .chain(claims.map(Self::WrongClaim))
            .chain(claims.map(Self::HighDegree))
            .chain((0..p.log_rows).map(Self::WrongLayer))
            .chain((0..grinds).map(Self::MissedWork))
            .chain((0..p.log_rows + 2).map(Self::WrongRoot))
            .chain(places.map(Self::NonCanonical))
            .collect()
    }
}
