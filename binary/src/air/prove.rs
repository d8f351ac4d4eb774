//! The prover.

use extfield_air::BitTrace;
use extfield_protocol::{Proof, ProveError};
use extfield_prover::Prover;
use p3_field::PrimeCharacteristicRing;
use rayon::prelude::*;

use super::stark::Stark;
use super::statement::Statement;
use super::{reduction, violations, zerocheck};
use crate::channel::Channel;
use crate::element::Element;
use crate::packing::{conjugates, pack};
use crate::weight::Weight;
use crate::whir::prove::{self as whir, Committed};

/// Proves that `trace` meets the constraints with its public values. One that does not is refused.
pub fn prove(prover: &Prover, stark: &Stark, trace: &BitTrace) -> Result<Proof, ProveError> {
    violations::check(stark, trace)?;
    converse(stark, trace, &mut whir::draft(prover, stark.schedule(), &stark.parameter_digest())?)
}

/// The whole of a proof.
pub(crate) fn converse(
    stark: &Stark,
    trace: &BitTrace,
    channel: &mut dyn Channel,
) -> Result<Proof, ProveError> {
    // 1. Fix the trace and the public values.
    let committed = commit(stark, trace, channel);
    // 2. All constraints hold in all rows, if the columns have the sent values at one point.
    let row = zerocheck::run(stark, trace, channel);
    // 3. They do, if the table of all bits has one value at another point.
    let point = reduction::run(stark, trace, &row, channel)?;
    // 4. It has, if the packed table has the sent values at that point's conjugates.
    let claims = switch_ring(&committed.polynomial, &point, channel);
    // 5. Open it there.
    open(stark, trace, committed, claims, channel)
}

/// The columns end to end, 128 bits to an element.
pub(crate) fn packed(stark: &Stark, trace: &BitTrace) -> Vec<Element> {
    let mut polynomial = vec![Element::ZERO; 1 << stark.schedule().variables()];
    polynomial.par_iter_mut().zip(trace.words()).for_each(|(element, &bits)| *element = pack(bits));
    polynomial
}

pub(crate) fn commit(stark: &Stark, trace: &BitTrace, channel: &mut dyn Channel) -> Committed {
    let (_, committed) = whir::commit(stark.schedule(), packed(stark, trace), channel);
    channel.draft().transcript.observe(&Stark::public_bytes(trace.public_values()));
    committed
}

/// Sends the polynomial's values at the conjugates of `point`, and returns their weights.
pub(crate) fn switch_ring(
    polynomial: &[Element],
    point: &[Element],
    channel: &mut dyn Channel,
) -> Vec<Weight> {
    let claims = Vec::from_iter(conjugates(point).map(|point| Weight::eq(&point)));
    channel.send(&claims.par_iter().map(|claim| claim.sum(polynomial)).collect::<Vec<_>>());
    claims
}

pub(crate) fn open(
    stark: &Stark,
    trace: &BitTrace,
    committed: Committed,
    claims: Vec<Weight>,
    channel: &mut dyn Channel,
) -> Result<Proof, ProveError> {
    whir::open(stark.schedule(), committed, claims, channel)?;
    let statement = Statement { public_values: trace.public_values().to_vec() };
    Ok(Proof::new(statement, channel.draft().bytes.clone()))
}
