//! A WHIR proof as plain numbers, and its byte layout.
#![allow(missing_docs)]

use super::schedule::Schedule;
use super::statement::Statement;
use crate::digest::Digest;
use crate::field::Element;
use crate::opening::Opening;
use crate::proof::Proof;
use crate::version::ProofVersion;
use crate::wire::{self, left_aligned, pack, pack_elements};

/// The statement and all that the prover sends.
#[derive(Clone, Debug, Default)]
pub struct Messages {
    pub commitment: [u8; 32],
    /// The coordinates of each point in turn.
    pub points: Vec<Element>,
    pub values: Vec<Element>,
    pub attempt: u8,
    pub oracles: Vec<OracleMessages>,
    pub final_polynomial: Vec<Element>,
    pub final_sumcheck: Vec<SumcheckMessage>,
}

#[derive(Clone, Debug, Default)]
pub struct OracleMessages {
    pub root: Digest,
    pub ood_answers: Vec<Element>,
    pub sumcheck: Vec<SumcheckMessage>,
    pub query_nonce: Option<u64>,
    /// The rows as they are hashed.
    pub opening: Opening,
}

#[derive(Clone, Copy, Debug)]
pub struct SumcheckMessage {
    /// The round polynomial at zero and at infinity.
    pub values: [Element; 2],
    pub nonce: Option<u64>,
}

impl Messages {
    /// Every nonce, in the transcript's order.
    pub fn nonces_mut(&mut self) -> impl Iterator<Item = &mut u64> {
        let oracles = self.oracles.iter_mut().flat_map(|oracle| {
            let rounds = oracle.sumcheck.iter_mut().map(|round| &mut round.nonce);
            rounds.chain([&mut oracle.query_nonce])
        });
        oracles.chain(self.final_sumcheck.iter_mut().map(|round| &mut round.nonce)).flatten()
    }

    pub fn encode(&self, schedule: &Schedule) -> Proof {
        let (degree, digest_bytes) = (schedule.field().degree(), schedule.digest_bytes());
        let unsent = if schedule.has_wide_nonces() { 0 } else { 4 };
        let nonce = |nonce: Option<u64>| nonce.into_iter().flat_map(u64::to_be_bytes).skip(unsent);
        let sumcheck = |out: &mut Vec<u8>, messages: &[SumcheckMessage]| {
            for message in messages {
                out.extend(pack_elements(&message.values, degree));
                out.extend(nonce(message.nonce));
            }
        };
        let mut out = vec![ProofVersion::V2.number(), self.attempt];
        out.extend(&self.oracles[0].root[..digest_bytes]);
        out.extend(pack_elements(&self.oracles[0].ood_answers, degree));
        for (t, oracle) in self.oracles.iter().enumerate() {
            sumcheck(&mut out, &oracle.sumcheck);
            if let Some(next) = self.oracles.get(t + 1) {
                out.extend(&next.root[..digest_bytes]);
                out.extend(pack_elements(&next.ood_answers, degree));
            } else {
                out.extend(pack_elements(&self.final_polynomial, degree));
            }
            out.extend(nonce(oracle.query_nonce));
            let derived = if schedule.has_differences(t) { degree } else { 0 };
            wire::write_opening(&mut out, &oracle.opening, derived, digest_bytes);
        }
        sumcheck(&mut out, &self.final_sumcheck);
        let values = self.values.iter().map(|value| left_aligned(&pack(value))).collect();
        let points = pack_elements(&self.points, degree);
        Proof::new(Statement { commitment: self.commitment, points, values }, out)
    }
}
