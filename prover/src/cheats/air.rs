//! A prover that commits to a false trace, and speaks of a true one for as long as it dares.

use extfield_air::Instance;
use extfield_protocol::air::{Channel, Messages, Opening, Stark};
use extfield_protocol::{Proof, ProveError};

use crate::air::prove::Steps;
use crate::air::witness::Witness;
use crate::progress::Meter;
use crate::prover::Prover;

/// The first step of an AIR's proof that is made from the committed trace. Only the check that
/// ties it to the step before can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Switch {
    /// All steps are: the lookups do not cancel, or the constraints do not hold.
    Lookups,
    /// The zerocheck's sum is not the one that the lookups end in.
    Zerocheck,
    /// The columns' values do not reduce to the opened value.
    Reduction,
    /// The opened value is not that of the commitment.
    Opening,
}

/// A proof of the public values of `committed`, which need not meet the constraints.
pub fn switch_traces(
    stark: &Stark,
    honest: &Instance,
    committed: &Instance,
    switch: Switch,
) -> Result<Proof, ProveError> {
    let (true_trace, false_trace) = (Witness::new(stark, honest)?, Witness::new(stark, committed)?);
    let at = |step: Switch| if step as u8 >= switch as u8 { &false_trace } else { &true_trace };
    let steps = Steps { prover: &Prover::new(), stark, meter: &Meter::new(None, 0) };

    let main = steps.commit(false_trace.main.clone())?;
    let mut transcript = steps.bind(main.digest, committed.public_values());
    let channel = &mut Channel::new(stark.field(), &mut transcript);
    let mut messages = Messages { commitment: main.digest, ..Messages::default() };
    let link = steps.lookups(at(Switch::Lookups), channel, &mut messages);
    let point = steps.zerocheck(at(Switch::Zerocheck), link.as_ref(), channel, &mut messages);
    let values = steps.send_values(stark.main(), &at(Switch::Zerocheck).main, &point, channel);
    let reduced = steps.reduce(stark.main(), &at(Switch::Reduction).main, &point, channel);
    let whir = steps.whir(&main, reduced)?;
    messages.openings.push(Opening { values, reduction: channel.take(), whir });
    messages.openings.extend(steps.open_preprocessed(&point, channel)?);
    Ok(messages.encode(stark, committed.public_values()))
}
