//! Reading a proof's bytes strictly, in step with the transcript that decides their layout.

use extfield_protocol::digest::Digest;
use extfield_protocol::opening::{Opening, distinct, siblings};
use extfield_protocol::transcript::Transcript;
use extfield_protocol::whir::{Oracle, Statement};
use extfield_protocol::wire::{self, Regions, left_aligned, unpadded};
use extfield_protocol::{Proof, Rejection};

use super::schedule::Schedule;
use crate::element::{BYTES, Element};
use crate::transcript::{self, PRIME, VERSION};

/// One round of a sumcheck: the constant and the leading coefficient, and any nonce.
pub type Round = ([Element; 2], Option<u64>);

/// A root with its out-of-domain answers.
#[derive(Clone)]
pub struct Root {
    pub digest: Digest,
    pub answers: Vec<Element>,
}

/// All that is sent about one oracle.
#[derive(Clone)]
pub struct OracleMessages {
    pub root: Root,
    pub sumcheck: Vec<Round>,
    pub query_nonce: Option<u64>,
    /// The row of each draw. Equal draws read the same row of the proof.
    pub rows: Vec<Vec<Element>>,
    /// A level at a time, as Plonky3 wants them.
    pub siblings: Vec<Digest>,
}

/// The messages of WHIR.
#[derive(Clone)]
pub struct Messages {
    pub oracles: Vec<OracleMessages>,
    pub final_polynomial: Vec<Element>,
    pub final_sumcheck: Vec<Round>,
}

/// A decoded opening.
pub struct Opened {
    pub point: Vec<Element>,
    pub value: Element,
    /// As it stands before the value.
    pub transcript: Transcript,
    pub messages: Messages,
}

impl Opened {
    pub fn decode(schedule: &Schedule, proof: &Proof) -> Result<(Self, Regions), Rejection> {
        let Statement { commitment, points, values } = proof.statement_as()?;
        let [value] = &values[..] else {
            return Err(Rejection::TooManyPoints { found: values.len(), most: 1 });
        };
        if points.len() != BYTES * schedule.variables() {
            return Err(Rejection::Statement("point"));
        }
        let value = unpadded("value", value, BYTES)?;

        let mut reader = Reader::new(schedule, &schedule.parameter_digest(), proof.bytes())?;
        let (root, found) = reader.commitment()?;
        if found != *commitment {
            return Err(Rejection::Commitment);
        }
        reader.bytes.transcript.observe(points);
        let transcript = reader.bytes.transcript.clone();
        reader.bytes.transcript.observe(value);
        let messages = reader.whir(root)?;
        let (point, value) = (schedule.basis().decode(points), schedule.basis().decode(value)[0]);
        Ok((Self { point, value, transcript, messages }, reader.bytes.finish()?))
    }
}

/// A cursor over a proof that ends with an opening of this schedule.
pub struct Reader<'a> {
    pub bytes: wire::Reader<'a>,
    schedule: &'a Schedule,
}

impl<'a> Reader<'a> {
    pub fn new(
        schedule: &'a Schedule,
        parameter_digest: &[u8; 32],
        bytes: &'a [u8],
    ) -> Result<Self, Rejection> {
        let mut bytes =
            wire::Reader::without_attempt(bytes, VERSION, PRIME, schedule.digest_bytes())?;
        bytes.transcript.observe(parameter_digest);
        Ok(Self { bytes, schedule })
    }

    /// Reads and observes elements.
    pub fn elements(&mut self, name: &str, count: usize) -> Result<Vec<Element>, Rejection> {
        let bytes = self.bytes.take(name, BYTES * count)?;
        self.bytes.transcript.observe(bytes);
        Ok(self.schedule.basis().decode(bytes))
    }

    pub fn draw(&mut self) -> Element {
        transcript::draw(&mut self.bytes.transcript, self.schedule.basis())
    }

    /// The first root with its answers, and the commitment that they make.
    pub fn commitment(&mut self) -> Result<(Root, [u8; 32]), Rejection> {
        Ok((self.root(0)?, self.bytes.transcript.flush()))
    }

    fn root(&mut self, t: usize) -> Result<Root, Rejection> {
        let digest = self.bytes.root(&format!("oracle {t} root"))?;
        let samples = 0..self.schedule.oracles()[t].ood_samples;
        let answer = |sample| {
            self.draw();
            Ok(self.elements(&format!("oracle {t} ood answer {sample}"), 1)?[0])
        };
        Ok(Root { digest, answers: samples.map(answer).collect::<Result<_, _>>()? })
    }

    /// The rounds of a sumcheck on a product.
    pub fn sumcheck(
        &mut self,
        name: &str,
        rounds: usize,
        pow_bits: usize,
    ) -> Result<Vec<Round>, Rejection> {
        let round = |round| {
            let sent = self.elements(&format!("{name} round {round}"), 2)?;
            let nonce = self.bytes.wide_nonce(&format!("{name} nonce {round}"), pow_bits)?;
            self.draw();
            Ok(([sent[0], sent[1]], nonce))
        };
        (0..rounds).map(round).collect()
    }

    /// All that follows the claims.
    pub fn whir(&mut self, first: Root) -> Result<Messages, Rejection> {
        let (schedule, mut next) = (self.schedule, Some(first));
        let (mut oracles, mut final_polynomial) = (Vec::new(), Vec::new());
        while let Some(root) = next.take() {
            let t = oracles.len();
            let Oracle { fold, depth, queries, sumcheck_pow_bits, query_pow_bits, .. } =
                schedule.oracles()[t];
            // The challenge that combines the claims.
            self.draw();
            let sumcheck =
                self.sumcheck(&format!("oracle {t} sumcheck"), fold, sumcheck_pow_bits)?;
            if t + 1 < schedule.oracles().len() {
                next = Some(self.root(t + 1)?);
            } else {
                let len = 1 << schedule.final_variables();
                final_polynomial = self.elements("final polynomial", len)?;
            }
            let query_nonce =
                self.bytes.wide_nonce(&format!("oracle {t} query nonce"), query_pow_bits)?;
            let draws = Vec::from_iter((0..queries).map(|_| self.bytes.transcript.bits(depth)));
            let (rows, siblings) = self.rows(t, draws)?;
            oracles.push(OracleMessages { root, sumcheck, query_nonce, rows, siblings });
        }
        let final_sumcheck = self.sumcheck("final sumcheck", schedule.final_variables(), 0)?;
        Ok(Messages { oracles, final_polynomial, final_sumcheck })
    }

    fn rows(
        &mut self,
        t: usize,
        draws: Vec<usize>,
    ) -> Result<(Vec<Vec<Element>>, Vec<Digest>), Rejection> {
        let (schedule, indices) = (self.schedule, distinct(&draws));
        let Oracle { fold, depth, .. } = schedule.oracles()[t];
        let (row_bytes, digest_bytes) = (BYTES << fold, schedule.digest_bytes());
        let sent = self.bytes.take(&format!("oracle {t} rows"), indices.len() * row_bytes)?;
        let row = |draw: &usize| {
            let at = indices.partition_point(|index| index < draw) * row_bytes;
            schedule.basis().decode(&sent[at..][..row_bytes])
        };
        let rows = draws.iter().map(row).collect();
        let len = siblings(&indices, depth).len() * digest_bytes;
        let siblings = self.bytes.take(&format!("oracle {t} siblings"), len)?;
        let siblings = siblings.chunks(digest_bytes).map(left_aligned).collect();
        Ok((rows, Opening { draws, rows: Vec::new(), siblings }.siblings_by_level(depth)))
    }
}
