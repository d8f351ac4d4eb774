//! An AIR's proof as plain numbers, and its byte layout.
#![allow(missing_docs)]

use super::stark::{Stark, VERSION};
use super::statement::Statement;
use crate::error::Rejection;
use crate::field::{Element, ZERO};
use crate::proof::Proof;
use crate::wire::{self, Reader, Regions, pack, pack_elements};

/// All that the prover sends, in order.
#[derive(Default)]
pub struct Messages {
    pub commitment: [u8; 32],
    /// The root's denominator, then each layer's rounds and its two fractions.
    pub lookups: Vec<Element>,
    /// The zerocheck's sum, which is sent only with lookups. Otherwise it is zero.
    pub sum: Element,
    pub zerocheck: Vec<Element>,
    pub openings: Vec<Opening>,
}

/// The proof of one stack's values.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Opening {
    pub values: Vec<Element>,
    /// Two elements for each round, and the polynomial's value.
    pub reduction: Vec<Element>,
    pub whir: Vec<u8>,
}

impl Stark {
    /// The elements of the GKR proof.
    fn lookup_elements(&self) -> usize {
        let layers = self.lookups().map(|lookups| lookups.variables);
        layers.map_or(0, |layers| 1 + 4 * layers + 3 * layers * (layers - 1) / 2)
    }

    /// The bytes of a proof that are not in its WHIR proofs.
    pub fn own_proof_bytes(&self) -> usize {
        let reduction = 2 * self.schedule().variables() + 1;
        let elements = self.lookup_elements()
            + usize::from(self.lookups().is_some())
            + self.rounds() * self.round_degree()
            + self.opened().map(|stack| stack.values() + reduction).sum::<usize>();
        1 + 32 + 4 * self.field().degree() * elements + 4 * self.opened().count()
    }
}

impl Messages {
    pub fn encode(&self, stark: &Stark, public_values: &[u32]) -> Proof {
        let elements = |elements: &[Element]| pack_elements(elements, stark.field().degree());
        let sum = &[self.sum][..usize::from(stark.lookups().is_some())];
        let mut out = [&[VERSION.number()], &self.commitment[..]].concat();
        out.extend([&self.lookups, sum, &self.zerocheck].into_iter().flat_map(elements));
        for Opening { values, reduction, whir } in &self.openings {
            out.extend(
                [elements(values), elements(reduction), pack(&[whir.len() as u32])].concat(),
            );
            out.extend(whir);
        }
        Proof::new(Statement { public_values: public_values.to_vec() }, out)
    }

    pub fn decode(stark: &Stark, proof: &Proof) -> Result<(Self, Regions), Rejection> {
        let (prime, degree) = (stark.field().prime(), stark.field().degree());
        let public = &proof.statement_as::<Statement>()?.public_values;
        if public.len() != stark.constraints().public_values() {
            return Err(Rejection::Statement("list of public values"));
        }
        wire::unpack("public values", &pack(public), prime)?;

        let digest_bytes = stark.schedule().digest_bytes();
        let mut reader = Reader::without_attempt(proof.bytes(), VERSION, prime, digest_bytes)?;
        let commitment = wire::left_aligned(reader.take("commitment", 32)?);
        let lookups = reader.elements("lookup layers", stark.lookup_elements(), degree)?;
        let sum = reader.elements("lookup sum", stark.lookups().is_some().into(), degree)?;
        let zerocheck =
            reader.elements("zerocheck", stark.rounds() * stark.round_degree(), degree)?;
        let mut openings = Vec::new();
        for (name, stack) in ["main", "preprocessed"].into_iter().zip(stark.opened()) {
            let rounds = stark.schedule().variables();
            let values = reader.elements(&format!("{name} values"), stack.values(), degree)?;
            let reduction =
                reader.elements(&format!("{name} reduction"), 2 * rounds + 1, degree)?;
            let len =
                u32::from_be_bytes(wire::left_aligned(reader.take(&format!("{name} length"), 4)?));
            let whir = reader.take(&format!("{name} opening"), len as usize)?.to_vec();
            openings.push(Opening { values, reduction, whir });
        }
        let sum = sum.first().copied().unwrap_or(ZERO);
        Ok((Self { commitment, lookups, sum, zerocheck, openings }, reader.finish()?))
    }
}
