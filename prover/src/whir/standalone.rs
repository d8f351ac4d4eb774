//! WHIR on its own: the caller that owns the transcript, and opens the points that a user names.

use super::Witness;
use super::conduct::Sent;
use super::messages::Messages;
use super::rounds::{Job, Run};
use crate::ProveError;
use crate::engine::Tree;
use crate::polynomial::{Polynomial, Weight};

impl Job<'_> {
    /// The commitment, for which no point is needed.
    pub fn commitment(&self, polynomial: &Polynomial) -> Result<[u8; 32], ProveError> {
        Ok(self.seal(polynomial, &*self.tree(0, polynomial)?))
    }

    /// The same from the polynomial's first tree.
    pub fn seal(&self, polynomial: &Polynomial, tree: &dyn Tree) -> [u8; 32] {
        Run::new(self, &mut self.schedule.transcript()).commit(polynomial, tree, &[]).digest
    }

    pub fn prove(&self, witness: &Witness) -> Result<Messages, ProveError> {
        self.open(witness, &*self.tree(0, &witness.polynomial)?)
    }

    /// The first attempt in which every proof of work has a nonce.
    pub fn open(&self, witness: &Witness, tree: &dyn Tree) -> Result<Messages, ProveError> {
        let (schedule, polynomial) = (self.schedule, &witness.polynomial);
        let claims = witness.points.chunks(schedule.variables());
        let claims: Vec<_> =
            claims.map(|point| Weight::at_point(schedule.field(), point)).collect();
        let mut points = witness.points.clone();
        self.conduct.send(Sent::Points, &mut points);
        for attempt in 0..=u8::MAX {
            self.meter.rewind(schedule.oracles()[0].permutations());
            let mut transcript = schedule.transcript();
            let [early, late] = schedule.statement(attempt, &points);
            let committed = Run::new(self, &mut transcript).commit(polynomial, tree, &early);
            transcript.observe(&late);
            match Run::new(self, &mut transcript).open(committed, claims.clone()) {
                Err(ProveError::NoNonce) => {}
                outcome => return Ok(Messages { attempt, points, ..outcome? }),
            }
        }
        Err(ProveError::NoNonce)
    }
}
