//! The exchange of an AIR's prover with its transcript.
#![allow(missing_docs)]

use crate::field::{Element, Field, ZERO};
use crate::transcript::Transcript;
use crate::wire::pack_elements;

/// A transcript that keeps what is sent on it.
pub struct Channel<'a> {
    field: Field,
    pub transcript: &'a mut Transcript,
    sent: Vec<Element>,
}

impl<'a> Channel<'a> {
    pub fn new(field: Field, transcript: &'a mut Transcript) -> Self {
        Self { field, transcript, sent: Vec::new() }
    }

    pub fn send(&mut self, elements: &[Element]) {
        self.transcript.observe(&pack_elements(elements, self.field.degree()));
        self.sent.extend(elements);
    }

    /// What has been sent since the last call.
    pub fn take(&mut self) -> Vec<Element> {
        std::mem::take(&mut self.sent)
    }

    pub fn draw(&mut self) -> Element {
        self.transcript.element(self.field.degree())
    }

    /// Plonky3 draws again where its prover would divide by zero.
    pub fn draw_nonzero(&mut self) -> Element {
        std::iter::repeat_with(|| self.draw()).find(|&r| r != ZERO).expect("the draws never end")
    }
}
