//! The Circle STARK's parts, as Plonky3's types.

use extfield_protocol::circle::Parameters;
use extfield_protocol::circle::fixed::{EF, F};
use p3_circle::CirclePcs;
use p3_commit::ExtensionMmcs;
use p3_uni_stark::StarkConfig;

use super::challenger::Binding;
use super::trees::Trees;

pub(super) type LayerMmcs = ExtensionMmcs<F, EF, Trees>;
pub(super) type Pcs = CirclePcs<F, Trees, LayerMmcs>;
/// All of them.
pub type Config = StarkConfig<Pcs, EF, Binding>;

/// The commitment scheme.
pub fn pcs(parameters: &Parameters, trees: Trees) -> Pcs {
    CirclePcs::new(trees.clone(), parameters.fri(ExtensionMmcs::new(trees)))
}

pub(super) fn config(parameters: &Parameters, trees: Trees, challenger: Binding) -> Config {
    StarkConfig::new(pcs(parameters, trees), challenger)
        .with_ood_proof_of_work_bits(parameters.ood_pow_bits)
}
