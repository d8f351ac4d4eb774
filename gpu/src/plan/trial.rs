//! One timed run of one candidate, on seeded input.

use extfield_prover::engine::{
    Channel, Cpu, Element, Engine, Polynomial, Puzzle, Transcript, Weight, keccak,
};
use extfield_prover::whir::Oracle;
use extfield_prover::{ProofVersion, ProveError};

use super::runner::{Trial, engine, random_values, timed, words};
use super::step::{Shape, Work};
use crate::engine::Tuning;
use crate::merkle::MerkleTree;
use crate::prime::{Prime, element};
use crate::{Operation, cpu};

/// A round after the first has about this many claims.
const QUERY_WEIGHTS: usize = 32;

/// The verifier's side of a sumcheck that stands alone.
pub(crate) struct Exchange {
    pub transcript: Transcript,
    degree: usize,
    pub pow_bits: usize,
}

impl Exchange {
    /// With no proof of work, and a separator pending as in a proof.
    pub fn new(prime: u32, degree: usize) -> Self {
        let mut transcript = Transcript::new(ProofVersion::V2, prime, 32);
        transcript.observe(&keccak(b"sumcheck"));
        Self { transcript, degree, pow_bits: 0 }
    }
}

impl Channel for Exchange {
    fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    fn pow_bits(&self) -> usize {
        self.pow_bits
    }

    fn round(&mut self, values: [Element; 2]) -> Result<Element, ProveError> {
        for coefficient in values.iter().flat_map(|value| &value[..self.degree]) {
            self.transcript.observe(&coefficient.to_be_bytes());
        }
        if self.pow_bits > 0 {
            let puzzle = Puzzle::pose(&mut self.transcript, self.pow_bits, false);
            let nonce = Cpu::default().grind(&puzzle, 0..1 << 32, &|_| {})?;
            puzzle.accept(&mut self.transcript, nonce.ok_or(ProveError::NoNonce)?);
        }
        Ok(self.transcript.element(self.degree))
    }
}

impl Shape {
    pub fn polynomial(self, seed: u64) -> Polynomial {
        let values = random_values(self.field.prime(), self.planes << self.variables, seed);
        Polynomial::new(self.field, self.variables, values)
    }

    pub fn oracle(self, log_inv_rate: usize) -> Oracle {
        Oracle::shape(self.variables, self.fold, log_inv_rate, self.planes)
    }

    /// Two weights over the extension, then some over the base field.
    pub fn weights(self, queries: usize, seed: u64) -> Vec<Weight> {
        let Self { field, variables, .. } = self;
        let values = random_values(field.prime(), 2 * field.degree() * (2 + queries), !seed);
        let weight = |(index, values): (usize, &[u32])| {
            let (scale, point) = values.split_at(field.degree());
            let weight = match index {
                0 | 1 => Weight::out_of_domain(field, element(point), variables),
                _ => Weight::query(field, element(&point[..1]), variables),
            };
            Weight { scale: element(scale), ..weight }
        };
        values.chunks(2 * field.degree()).enumerate().map(weight).collect()
    }
}

impl Work {
    /// Draws the input that `seed` selects, for any number of runs.
    pub fn trial(self, seed: u64) -> Trial {
        let vector = |prime: Prime, log: usize, seed| random_values(prime.order(), 1 << log, seed);
        match self {
            Self::Grind { log_tries } => grind(log_tries, seed),
            Self::Commit { shape, log_inv_rate, digest_bytes } => {
                commit(shape.polynomial(seed), shape.oracle(log_inv_rate), digest_bytes)
            }
            Self::Sumcheck(shape) => sumcheck(shape, seed),
            Self::Merkle { hashing, width, depth } => {
                let values = random_values(Prime::Mersenne31.order(), width << depth, seed);
                Box::new(move |runner| {
                    let (time, root) = timed(|| match runner {
                        Some((gpu, Tuning { levels, .. })) => {
                            MerkleTree::over_rows(gpu, hashing, &values, width, levels)
                                .map(|tree| tree.root())
                        }
                        None => {
                            cpu::merkle_levels(hashing.hash, hashing.digest_bytes, &values, width)
                                .map(|levels| levels[depth][0])
                        }
                    })?;
                    Ok((time, words(&[root]).collect()))
                })
            }
            Self::Circle(stage, shape) => super::circle::trial(stage, shape, seed),
            Self::Invert(prime, log) => {
                let values = vector(prime, log, seed);
                Box::new(move |runner| {
                    Ok(timed(|| match runner {
                        Some((gpu, _)) => gpu.invert(prime, &values),
                        None => cpu::invert(prime, &values),
                    })?)
                })
            }
            Self::Multiply(prime, log) => {
                let [a, b] = [seed, !seed].map(|seed| vector(prime, log, seed));
                Box::new(move |runner| {
                    Ok(timed(|| match runner {
                        Some((gpu, _)) => gpu.elementwise(prime, Operation::Mul, &a, &b),
                        None => cpu::elementwise(prime, Operation::Mul, &a, &b),
                    })?)
                })
            }
            Self::Dot(prime, log) => {
                let [a, b] = [seed, !seed].map(|seed| vector(prime, log, seed));
                Box::new(move |runner| {
                    let (time, sum) = timed(|| match runner {
                        Some((gpu, _)) => gpu.dot(prime, &a, &b),
                        None => cpu::dot(prime, &a, &b),
                    })?;
                    Ok((time, vec![sum]))
                })
            }
        }
    }
}

/// Times a fixed number of tries, in a search too hard to end early. An easy search gives output.
fn grind(log_tries: usize, seed: u64) -> Trial {
    let puzzle = move |bits, wide| Puzzle { state: keccak(&seed.to_be_bytes()), bits, wide };
    Box::new(move |runner| {
        let engine = engine(runner);
        let (time, hard) = timed(|| engine.grind(&puzzle(48, true), 0..1 << log_tries, &|_| {}))?;
        let easy = engine.grind(&puzzle(log_tries.min(14), false), 0..1 << 32, &|_| {})?;
        Ok((time, hard.into_iter().chain(easy).map(|nonce| nonce as u32).collect()))
    })
}

fn commit(polynomial: Polynomial, oracle: Oracle, digest_bytes: usize) -> Trial {
    Box::new(move |runner| {
        let (time, tree) =
            timed(|| engine(runner).commit(&polynomial, &oracle, digest_bytes, &|_| {}))?;
        let mut output: Vec<_> = words(&[tree.root()]).collect();
        for opened in tree.open(&[0, (1 << oracle.depth) - 1])? {
            output.extend(words(&opened.path).chain(opened.row));
        }
        Ok((time, output))
    })
}

fn sumcheck(shape: Shape, seed: u64) -> Trial {
    let queries = if shape.planes == 1 { 0 } else { QUERY_WEIGHTS };
    let (polynomial, weights) = (shape.polynomial(seed), shape.weights(queries, seed));
    Box::new(move |runner| {
        let mut exchange = Exchange::new(shape.field.prime(), shape.field.degree());
        let (time, folded) =
            timed(|| engine(runner).sumcheck(&polynomial, &weights, shape.fold, &mut exchange))?;
        let state = [exchange.transcript.flush()];
        Ok((time, words(&state).chain(folded.values().iter().copied()).collect()))
    })
}
