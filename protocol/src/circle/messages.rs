//! A proof as plain numbers, and its bytes.
#![allow(missing_docs)]

use p3_circle::Point;
use p3_field::{Field, PrimeCharacteristicRing};

use super::air::{self, INPUTS, OUTPUTS};
use super::fixed::{DEGREE, EF, F, PRIME, QUOTIENT_COLUMNS, VERSION};
use super::stark::Stark;
use super::statement::Statement;
use crate::digest::{Digest, keccak};
use crate::error::Rejection;
use crate::field::{Element, lift, lower};
use crate::opening::{self, Opening};
use crate::proof::Proof;
use crate::transcript::Transcript;
use crate::wire::{
    Reader, Regions, left_aligned, pack, pack_elements, unpack, unpadded, write_opening,
};

/// Everything that the prover says. A proof of work of zero bits has no nonce.
#[derive(Clone, Debug, Default)]
pub struct Messages {
    pub attempt: u8,
    pub public: Vec<u32>,
    pub trace_root: Digest,
    pub quotient_root: Digest,
    pub ood_nonce: Option<u32>,
    /// The columns at ζ, the columns one row after ζ, and the quotient's columns at ζ.
    pub ood_values: [Vec<Element>; 3],
    pub batch_nonce: Option<u32>,
    pub lambda: Element,
    pub layers: Vec<Layer>,
    pub constant: Element,
    pub query_nonce: Option<u32>,
    pub trace: Opening,
    pub quotient: Opening,
}

/// One committed codeword of FRI. A row is a pair of values that fold into one.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    pub root: Digest,
    pub nonce: Option<u32>,
    /// For each distinct query, ascending, the other value of its pair. The verifier computes its own.
    pub partners: Vec<Element>,
    /// The rows drawn and the digests that they need. It holds no values.
    pub paths: Opening,
}

/// The rows of layer `k` that `draws` select.
pub fn pairs(draws: &[usize], k: usize) -> Vec<usize> {
    draws.iter().map(|draw| draw >> (k + 1)).collect()
}

/// The layer of each digest in the proof. Every layer's paths are the upper parts of the trace's,
/// so a verifier climbs all the trees at once: for each sibling that the trace needs, the proof
/// has one for each layer whose leaves lie at that level or below.
fn sibling_order(stark: &Stark, draws: &[usize]) -> Vec<usize> {
    let siblings = opening::siblings(&opening::distinct(draws), stark.depth());
    siblings.iter().flat_map(|sibling| 0..sibling.level.min(stark.parameters().log_rows)).collect()
}

/// The points at which each part of [`Messages::ood_values`] is taken, if `t` gives any.
pub fn ood_points(stark: &Stark, t: EF) -> Option<[Point<EF>; 3]> {
    let zeta = (!(EF::ONE + t.square()).is_zero()).then(|| Point::from_projective_line(t))?;
    Some([zeta, zeta + Point::<F>::generator(stark.parameters().log_rows), zeta])
}

pub fn observe_point(transcript: &mut Transcript, point: Point<EF>) {
    transcript.observe(&pack_elements(&[point.x, point.y].map(lower::<F, EF>), DEGREE));
}

impl Messages {
    /// Observes all that precedes the first challenge.
    pub fn observe_statement(&self, stark: &Stark, transcript: &mut Transcript) {
        let digest_bytes = stark.parameters().digest_bytes;
        transcript.observe(&keccak(air::NAME.as_bytes())[..digest_bytes]);
        transcript.observe(&pack(&[self.attempt.into()]));
        transcript.observe(&stark.constants().stark_separator);
        transcript.observe(&self.trace_root[..digest_bytes]);
        transcript.observe(&pack(&self.public));
    }

    pub fn encode(&self, stark: &Stark) -> Proof {
        let digest_bytes = stark.parameters().digest_bytes;
        let mut out = vec![VERSION.number(), self.attempt];
        out.extend(&self.quotient_root[..digest_bytes]);
        out.extend(pack(self.ood_nonce.as_slice()));
        out.extend(pack_elements(&self.ood_values.concat(), DEGREE));
        out.extend(pack(self.batch_nonce.as_slice()));
        for (k, layer) in self.layers.iter().enumerate() {
            out.extend(&layer.root[..digest_bytes]);
            out.extend(pack(if k == 0 { &self.lambda[..DEGREE] } else { layer.nonce.as_slice() }));
        }
        out.extend(pack(&self.constant[..DEGREE]));
        out.extend(pack(self.query_nonce.as_slice()));
        write_opening(&mut out, &self.trace, 0, digest_bytes);
        write_opening(&mut out, &self.quotient, 0, digest_bytes);
        for layer in &self.layers {
            out.extend(pack_elements(&layer.partners, DEGREE));
        }
        let mut siblings: Vec<_> =
            self.layers.iter().map(|layer| layer.paths.siblings.iter()).collect();
        for k in sibling_order(stark, &self.trace.draws) {
            out.extend(
                &siblings[k].next().expect("the paths are those of the draws")[..digest_bytes],
            );
        }
        let (inputs, outputs) = self.public.split_at(INPUTS);
        let (inputs, outputs) = (pack(inputs), left_aligned(&pack(outputs)));
        Proof::new(Statement { trace_root: self.trace_root, inputs, outputs }, out)
    }

    /// Replays the transcript, since the queries decide the lengths.
    pub fn decode(stark: &Stark, proof: &Proof) -> Result<(Self, Regions), Rejection> {
        let (p, statement) = (stark.parameters(), proof.statement_as()?);
        let mut reader = Reader::new(proof.bytes(), VERSION, PRIME, p.digest_bytes)?;
        let mut this = Self::statement(stark, statement, reader.attempt)?;
        this.observe_statement(stark, &mut reader.transcript);
        reader.transcript.element(DEGREE);

        this.quotient_root = reader.root("quotient root")?;
        this.ood_nonce = reader.nonce("out-of-domain nonce", p.ood_pow_bits)?;
        let points = ood_points(stark, lift::<F, EF>(&reader.transcript.element(DEGREE)))
            .ok_or_else(|| Rejection::Check("the out-of-domain point is at infinity".into()))?;
        reader.transcript.observe(&stark.constants().opening_separator);
        // Plonky3 observes the point again before each chunk of the quotient.
        let claims = [
            (0, "out-of-domain row", p.columns),
            (1, "out-of-domain next row", p.columns),
            (2, "out-of-domain first chunk", DEGREE),
            (2, "out-of-domain second chunk", DEGREE),
        ];
        for (part, name, count) in claims {
            observe_point(&mut reader.transcript, points[part]);
            this.ood_values[part].extend(reader.elements(name, count, DEGREE)?);
        }
        this.batch_nonce = reader.nonce("batching nonce", p.batch_pow_bits)?;
        reader.transcript.element(DEGREE);

        for k in 0..p.log_rows {
            let mut layer =
                Layer { root: reader.root(&format!("layer {k} root"))?, ..Layer::default() };
            if k == 0 {
                this.lambda = reader.elements("lambda", 1, DEGREE)?[0];
            } else {
                layer.nonce = reader.nonce(&format!("layer {k} nonce"), p.commit_pow_bits)?;
            }
            reader.transcript.element(DEGREE);
            this.layers.push(layer);
        }
        this.constant = reader.elements("final constant", 1, DEGREE)?[0];
        this.query_nonce = reader.nonce("query nonce", p.query_pow_bits)?;
        this.read_openings(stark, &mut reader)?;
        Ok((this, reader.finish()?))
    }

    fn statement(stark: &Stark, statement: &Statement, attempt: u8) -> Result<Self, Rejection> {
        let Statement { trace_root, inputs, outputs } = statement;
        unpadded("commitment", trace_root, stark.parameters().digest_bytes)?;
        if inputs.len() != 4 * INPUTS {
            return Err(Rejection::Statement("point"));
        }
        let mut public = unpack("point", inputs, PRIME)?;
        public.extend(unpack("value", unpadded("value", outputs, 4 * OUTPUTS)?, PRIME)?);
        Ok(Self { attempt, public, trace_root: *trace_root, ..Self::default() })
    }

    fn read_openings(&mut self, stark: &Stark, reader: &mut Reader) -> Result<(), Rejection> {
        let (p, depth) = (stark.parameters(), stark.depth());
        let draws: Vec<usize> = (0..p.queries).map(|_| reader.transcript.bits(depth)).collect();
        self.trace = reader.opening("trace", draws.clone(), depth, p.columns)?;
        self.quotient = reader.opening("quotient", draws.clone(), depth, QUOTIENT_COLUMNS)?;
        let count = opening::distinct(&draws).len();
        for (k, layer) in self.layers.iter_mut().enumerate() {
            let partners = reader.values(&format!("layer {k} partners"), count * DEGREE)?;
            layer.partners = partners.chunks(DEGREE).map(left_aligned).collect();
            layer.paths.draws = pairs(&draws, k);
        }
        let order = sibling_order(stark, &draws);
        let digests = reader.take("layer siblings", order.len() * p.digest_bytes)?;
        for (k, digest) in order.into_iter().zip(digests.chunks(p.digest_bytes)) {
            self.layers[k].paths.siblings.push(left_aligned(digest));
        }
        Ok(())
    }
}
