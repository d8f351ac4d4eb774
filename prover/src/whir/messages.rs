//! A WHIR proof as plain numbers, and its byte layout.

use super::Schedule;
use crate::field::Element;
use crate::hash::Digest;
use crate::opening::Opening;
use crate::wire::{self, left_aligned, pack, pack_elements};
use crate::{Proof, ProofVersion};

/// The statement and all that the prover sends.
#[derive(Clone, Debug, Default)]
pub(crate) struct Messages {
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
pub(crate) struct OracleMessages {
    pub root: Digest,
    pub ood_answers: Vec<Element>,
    pub sumcheck: Vec<SumcheckMessage>,
    pub query_nonce: Option<u64>,
    /// The rows as they are hashed.
    pub opening: Opening,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SumcheckMessage {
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
        let mut out = vec![schedule.version.number(), self.attempt];
        if schedule.version != ProofVersion::V1 {
            out.extend(&self.oracles[0].root[..digest_bytes]);
        }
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
            wire::write_opening(&mut out, &oracle.opening, schedule.unsent_values(t), digest_bytes);
        }
        sumcheck(&mut out, &self.final_sumcheck);
        let values = self.values.iter().map(|value| left_aligned(&pack(value))).collect();
        Proof::from_many(self.commitment, pack_elements(&self.points, degree), values, out)
            .expect("an opening has a claim")
    }
}
