//! A WHIR proof as plain numbers, and its byte layout.

use super::{Oracle, Schedule, Separators};
use crate::field::Element;
use crate::hash::Digest;
use crate::opening::Opening;
use crate::transcript::VERSION;
use crate::wire::{self, Reader, Regions, left_aligned, pack, pack_elements};
use crate::{Proof, Rejection};

/// The statement and all that the prover sends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Messages {
    pub point: Vec<Element>,
    pub value: Element,
    pub attempt: u8,
    pub oracles: Vec<OracleMessages>,
    pub final_polynomial: Vec<Element>,
    pub final_sumcheck: Vec<SumcheckMessage>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct OracleMessages {
    pub root: Digest,
    pub ood_answers: Vec<Element>,
    pub sumcheck: Vec<SumcheckMessage>,
    pub query_nonce: Option<u32>,
    pub opening: Opening,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SumcheckMessage {
    /// The round polynomial at zero and at infinity.
    pub values: [Element; 2],
    pub nonce: Option<u32>,
}

impl Messages {
    pub fn encode(&self, schedule: &Schedule) -> Proof {
        let (degree, digest_bytes) = (schedule.field().degree(), schedule.digest_bytes());
        let sumcheck = |out: &mut Vec<u8>, messages: &[SumcheckMessage]| {
            for message in messages {
                out.extend(pack_elements(&message.values, degree));
                out.extend(pack(message.nonce.as_slice()));
            }
        };
        let mut out = vec![VERSION, self.attempt];
        out.extend(pack_elements(&self.oracles[0].ood_answers, degree));
        for (t, oracle) in self.oracles.iter().enumerate() {
            sumcheck(&mut out, &oracle.sumcheck);
            if let Some(next) = self.oracles.get(t + 1) {
                out.extend(&next.root[..digest_bytes]);
                out.extend(pack_elements(&next.ood_answers, degree));
            } else {
                out.extend(pack_elements(&self.final_polynomial, degree));
            }
            out.extend(pack(oracle.query_nonce.as_slice()));
            wire::write_opening(&mut out, &oracle.opening, digest_bytes);
        }
        sumcheck(&mut out, &self.final_sumcheck);
        let (point, value) = (pack_elements(&self.point, degree), left_aligned(&pack(&self.value)));
        Proof::from_parts(self.oracles[0].root, point, value, out)
    }

    /// The layout depends on the query indices, so this replays the transcript.
    pub fn decode(schedule: &Schedule, proof: &Proof) -> Result<(Self, Regions), Rejection> {
        let (prime, degree) = (schedule.field().prime(), schedule.field().degree());
        let (commitment, value) = (proof.commitment(), proof.value());
        let root = wire::unpadded("commitment", &commitment, schedule.digest_bytes())?;
        let value = wire::unpadded("value", &value, 4 * degree)?;
        if proof.point().len() != 4 * degree * schedule.variables() {
            return Err(Rejection::Statement("point"));
        }
        let reader = Reader::new(proof.bytes(), prime, schedule.digest_bytes())?;
        let mut messages = Self {
            point: wire::unpack("point", proof.point(), prime)?
                .chunks(degree)
                .map(left_aligned)
                .collect(),
            value: left_aligned(&wire::unpack("value", value, prime)?),
            attempt: reader.attempt,
            ..Self::default()
        };
        let mut decoder = Decoder { reader, degree, separators: schedule.separators() };

        let oracles = schedule.oracles();
        let mut current = OracleMessages { root: commitment, ..OracleMessages::default() };
        current.ood_answers = decoder.statement(&oracles[0], root, proof.point(), value)?;
        for (t, oracle) in oracles.iter().enumerate() {
            let name = format!("oracle {t}");
            decoder.reader.transcript.element(degree);
            current.sumcheck = decoder.sumcheck(&name, t, oracle.fold, oracle.sumcheck_pow_bits)?;
            let mut next = OracleMessages::default();
            if let Some(oracle) = oracles.get(t + 1) {
                next.root = decoder.reader.root(&format!("oracle {} root", t + 1))?;
                next.ood_answers = decoder.ood_answers(t + 1, oracle)?;
            } else {
                let len = 1 << schedule.final_variables();
                messages.final_polynomial =
                    decoder.reader.elements("final polynomial", len, degree)?;
            }
            let reader = &mut decoder.reader;
            current.query_nonce =
                reader.nonce(&format!("{name} query nonce"), oracle.query_pow_bits)?;
            let draws = (0..oracle.queries).map(|_| reader.transcript.bits(oracle.depth)).collect();
            current.opening = reader.opening(&name, draws, oracle.depth, oracle.row_width())?;
            messages.oracles.push(std::mem::replace(&mut current, next));
        }
        let (rounds, pow_bits) = (schedule.final_variables(), schedule.final_sumcheck_pow_bits());
        messages.final_sumcheck = decoder.sumcheck("final", oracles.len(), rounds, pow_bits)?;
        Ok((messages, decoder.reader.finish()?))
    }
}

struct Decoder<'a> {
    reader: Reader<'a>,
    degree: usize,
    separators: Separators,
}

impl Decoder<'_> {
    /// Observes the statement, and returns the answers that come in the middle of it.
    fn statement(
        &mut self,
        first: &Oracle,
        root: &[u8],
        point: &[u8],
        value: &[u8],
    ) -> Result<Vec<Element>, Rejection> {
        let Separators { commitment, value: before_value, protocol, batching, .. } =
            self.separators;
        let attempt = u32::from(self.reader.attempt).to_be_bytes();
        self.reader.transcript.observe(&[&commitment, root, point, &attempt].concat());
        let answers = self.ood_answers(0, first)?;
        self.reader.transcript.observe(&[&before_value, value, &protocol, &batching].concat());
        Ok(answers)
    }

    fn ood_answers(&mut self, t: usize, oracle: &Oracle) -> Result<Vec<Element>, Rejection> {
        let answer = |sample| {
            if t == 0 {
                self.reader.transcript.observe(&self.separators.ood);
            }
            self.reader.transcript.element(self.degree);
            Ok(self.reader.elements(&format!("oracle {t} ood answer {sample}"), 1, self.degree)?[0])
        };
        (0..oracle.ood_samples).map(answer).collect()
    }

    fn sumcheck(
        &mut self,
        name: &str,
        index: usize,
        rounds: usize,
        pow_bits: usize,
    ) -> Result<Vec<SumcheckMessage>, Rejection> {
        let message = |round| {
            if round == 0 {
                self.reader.transcript.observe(&self.separators.sumchecks[index]);
            }
            let values =
                self.reader.elements(&format!("{name} sumcheck {round}"), 2, self.degree)?;
            let nonce = self.reader.nonce(&format!("{name} sumcheck {round} nonce"), pow_bits)?;
            self.reader.transcript.element(self.degree);
            Ok(SumcheckMessage { values: [values[0], values[1]], nonce })
        };
        (0..rounds).map(message).collect()
    }
}
