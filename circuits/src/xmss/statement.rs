//! What a proof says, and its public values.

use std::array;

use p3_field::integers::QuotientMap;
use p3_field::{PrimeCharacteristicRing, PrimeField32};

use super::words::{Message, Root};
use crate::poseidon::F;

/// The places of the public values. The slot has two: its high 16 bits, and its low.
pub(super) const MESSAGE: usize = 0;
pub(super) const SLOT: usize = 8;
pub(super) const ROOT: usize = 10;
pub(super) const SIGNERS: usize = 18;
pub(super) const PUBLIC_VALUES: usize = 19;

/// That at least `signers` members of the committee with this root signed `message` in `slot`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Statement {
    pub message: Message,
    pub slot: u32,
    pub root: Root,
    pub signers: u32,
}

impl Statement {
    /// The statement that has these public values, if any has.
    pub fn from_public_values(values: &[u32]) -> Option<Self> {
        let words: Option<Vec<_>> = values.iter().map(|&v| F::from_canonical_checked(v)).collect();
        let words: [F; PUBLIC_VALUES] = words?.try_into().ok()?;
        let half = |i: usize| u16::try_from(values[SLOT + i]).ok().map(u32::from);
        Some(Self {
            message: Message(array::from_fn(|i| words[MESSAGE + i])),
            slot: half(0)? << 16 | half(1)?,
            root: Root(array::from_fn(|i| words[ROOT + i])),
            signers: values[SIGNERS],
        })
    }

    /// The message's words, the slot's high and low halves, the root's words, and the signers.
    pub fn public_values(&self) -> Vec<u32> {
        let words = |words: [F; 8]| words.map(|word| word.as_canonical_u32());
        let slot = [self.slot >> 16, self.slot & 0xffff];
        [&words(self.message.0)[..], &slot, &words(self.root.0), &[self.signers]].concat()
    }

    pub(super) fn words(&self) -> Vec<F> {
        self.public_values().into_iter().map(F::from_u32).collect()
    }
}
