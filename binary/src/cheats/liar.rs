//! A channel that departs from the honest prover once.

use extfield_protocol::ProveError;
use extfield_protocol::puzzle::Puzzle;
use extfield_protocol::whir::Oracle;
use p3_field::PrimeCharacteristicRing;

use crate::channel::{Channel, Draft};
use crate::codeword::Codeword;
use crate::element::Element;

#[derive(Clone, Copy, PartialEq)]
pub enum Lie {
    /// The message or the nonce that starts at this byte of the proof is wrong.
    At(usize),
    /// The oracle of so many variables holds the codeword of another polynomial.
    Codeword(usize),
}

pub struct Liar(pub Draft, pub Lie);

impl Liar {
    fn is_due(&self) -> bool {
        self.1 == Lie::At(self.0.bytes.len())
    }
}

impl Channel for Liar {
    fn draft(&mut self) -> &mut Draft {
        &mut self.0
    }

    fn send_bytes(&mut self, bytes: &[u8]) {
        let mut bytes = bytes.to_vec();
        bytes[0] ^= u8::from(self.is_due());
        self.0.send(&bytes);
    }

    /// The wrong nonce misses by its last bit, so it also shows a verifier that checks too few.
    fn work(&mut self, bits: usize) -> Result<(), ProveError> {
        if bits == 0 || !self.is_due() {
            return self.0.work(bits);
        }
        let puzzle = Puzzle::pose(&mut self.0.transcript, bits, true);
        let easier = Puzzle { bits: bits - 1, ..puzzle };
        let nonce = (0..).find(|&nonce| easier.is_solved_by(nonce) && !puzzle.is_solved_by(nonce));
        self.0.send_nonce(&puzzle, nonce.ok_or(ProveError::NoNonce)?);
        Ok(())
    }

    fn encode(&mut self, polynomial: &[Element], oracle: &Oracle) -> Codeword {
        let mut polynomial = polynomial.to_vec();
        // The constant coefficient of a column is part of every row.
        polynomial[0] += Element::from_bool(self.1 == Lie::Codeword(oracle.variables));
        self.0.codeword(&polynomial, oracle)
    }
}
