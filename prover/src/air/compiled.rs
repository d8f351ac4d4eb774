//! An AIR's proof by Plonky3's prover, with our commitments.

use extfield_air::Instance;
use extfield_plonky3::air::{self as plonky3, CompiledAir};
use extfield_protocol::air::{Channel, Opening, Stack, Stark};
use extfield_protocol::field::Element;
use extfield_protocol::{Proof, ProveError};
use p3_field::{ExtensionField, PrimeField32};

use super::prove::{Steps, preprocessed_commitment};
use super::violations::check;
use crate::progress::Meter;
use crate::prover::Prover;
use crate::whir::rounds::Committed;

/// The proof of [`Prover::prove_air`], byte for byte, made by `p3-multi-stark` from the AIRs that
/// `stark`'s tables were exported from. That is slower.
///
/// `EF` is the quintic extension of `F`.
pub fn prove_compiled<F, EF, A>(
    stark: &Stark,
    airs: &[&A],
    instance: &Instance,
) -> Result<Proof, ProveError>
where
    F: PrimeField32,
    EF: ExtensionField<F, ExtensionPacking: From<EF> + From<F::Packing>>,
    A: CompiledAir<F, EF>,
{
    check(stark, instance)?;
    let steps = Steps { prover: &Prover::new(), stark, meter: &Meter::new(None, 0) };
    let commit = |cells| Ok(Box::new(Columns(steps, steps.commit(cells)?)) as _);
    plonky3::prove::<F, EF, A>(stark, airs, instance, (preprocessed_commitment(stark), &commit))
}

struct Columns<'a>(Steps<'a>, Committed<'a>);

impl plonky3::Committed for Columns<'_> {
    fn digest(&self) -> [u8; 32] {
        self.1.digest
    }

    fn open(
        &self,
        stack: &Stack,
        point: &[Element],
        channel: &mut Channel,
    ) -> Result<Opening, ProveError> {
        self.0.open(stack, &self.1, point, channel)
    }
}
