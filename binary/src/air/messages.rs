//! Reading an AIR's proof strictly.

use extfield_protocol::transcript::Transcript;
use extfield_protocol::wire::Regions;
use extfield_protocol::{Proof, Rejection};

use super::stark::Stark;
use super::statement::Statement;
use crate::element::Element;
use crate::packing::CONJUGATES;
use crate::transcript::PRIME;
use crate::whir::messages::{self as whir, Reader, Round};

/// All that the prover sent.
pub struct Messages {
    /// As it stands after the commitment and the public values.
    pub transcript: Transcript,
    /// Each round's coefficients, and its challenge.
    pub zerocheck: Vec<(Vec<Element>, Element)>,
    /// Of each column at the zerocheck's point, then of each next row that is read.
    pub values: Vec<Element>,
    pub reduction: Vec<Round>,
    /// Of the committed polynomial, at the conjugates of the reduction's point.
    pub conjugate_values: Vec<Element>,
    pub whir: whir::Messages,
}

impl Messages {
    pub fn decode(stark: &Stark, proof: &Proof) -> Result<(Self, Regions), Rejection> {
        let Statement { public_values } = proof.statement_as()?;
        if public_values.len() != stark.table().public_values {
            return Err(Rejection::Statement("list of public values"));
        }
        if public_values.iter().any(|&value| value >= PRIME) {
            return Err(Rejection::NonCanonical("public_values".to_owned()));
        }
        let mut reader = Reader::new(stark.schedule(), &stark.parameter_digest(), proof.bytes())?;
        let (root, _) = reader.commitment()?;
        reader.bytes.transcript.observe(&Stark::public_bytes(public_values));
        let transcript = reader.bytes.transcript.clone();

        // α, β and τ.
        (0..2 + stark.log_height()).for_each(|_| _ = reader.draw());
        let round = |round| {
            let sent =
                reader.elements(&format!("zerocheck round {round}"), stark.round_degree())?;
            Ok((sent, reader.draw()))
        };
        let zerocheck = (0..stark.log_height()).map(round).collect::<Result<_, Rejection>>()?;
        let values = reader.elements("values", stark.table().width + stark.next_columns().len())?;
        // γ.
        reader.draw();
        let reduction = reader.sumcheck("reduction", stark.bit_variables(), 0)?;
        let conjugate_values = reader.elements("ring switch", CONJUGATES)?;
        let whir = reader.whir(root)?;
        let messages = Self { transcript, zerocheck, values, reduction, conjugate_values, whir };
        Ok((messages, reader.bytes.finish()?))
    }
}
