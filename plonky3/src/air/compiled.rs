//! Plonky3's own prover on a compiled `Air`. It never reads the exported expressions, so equal
//! bytes show that the export is faithful.

use std::borrow::Cow;

use p3_air::{Air, AirBuilder, BaseAir, BoundaryPublic};
use p3_field::{ExtensionField, PrimeField32};
use p3_matrix::dense::RowMajorMatrix;
use p3_multi_stark::folder::ProverAir;
use p3_multi_stark::{ProverInstance, ProverInstances};
use p3_sumcheck::layout;

use extfield_air::{Exportable, Instance, Table};
use extfield_protocol::air::{Messages, Stark};
use extfield_protocol::field::{lift, lower, monomial};
use extfield_protocol::{Proof, ProveError};

use super::scheme::{Commit, Config};
use super::verify::challenger;

/// An `Air` that can be exported, and that Plonky3's prover can evaluate.
pub trait CompiledAir<F: PrimeField32, EF: ExtensionField<F>>:
    ProverAir<F, EF> + Exportable<F>
{
}

impl<F: PrimeField32, EF: ExtensionField<F>, A: ProverAir<F, EF> + Exportable<F>> CompiledAir<F, EF>
    for A
{
}

/// The proof of an instance that meets the constraints, from the AIRs that `stark`'s tables were
/// exported from. `preprocessed` is as for [`verify`](super::verify).
pub fn prove<'a, F, EF, A>(
    stark: &'a Stark,
    airs: &[&A],
    instance: &Instance,
    (preprocessed, commit): (Option<[u8; 32]>, Commit<'a>),
) -> Result<Proof, ProveError>
where
    F: PrimeField32,
    EF: ExtensionField<F, ExtensionPacking: From<EF> + From<F::Packing>>,
    A: CompiledAir<F, EF>,
{
    let (field, constraints) = (stark.field(), stark.constraints());
    let tables = constraints.tables();
    let is_source = |(&air, table): (&&A, &Table)| table.is_export_of::<F>(air);
    let same_field = (F::ORDER_U32, EF::DIMENSION) == (field.prime(), field.degree())
        && lower::<F, EF>(lift::<F, EF>(&monomial(4)).square())
            == field.mul(monomial(4), monomial(4));
    if !same_field || airs.len() != tables.len() || !airs.iter().zip(tables).all(is_source) {
        return Err(ProveError::Input(
            "these are not the AIRs and the field of the workload".into(),
        ));
    }

    let (config, mut challenger) =
        (Config::<F, EF>::new(stark, preprocessed, Some(commit)), challenger::<F, EF>(stark));
    let airs: Vec<_> = airs.iter().zip(tables).map(|(&air, table)| Narrowed(air, table)).collect();
    let failed = |error: p3_multi_stark::ProvingError<_>| ProveError::Backend(error.to_string());
    let (key, _) = p3_multi_stark::setup(&config, &Vec::from_iter(&airs), &mut challenger.clone())
        .map_err(failed)?;
    let lifted = |values: &[u32]| Vec::from_iter(values.iter().copied().map(F::from_u32));
    let public = lifted(instance.public_values());
    let instances = airs.iter().zip(instance.traces()).enumerate().map(|(index, (air, trace))| {
        let trace = layout::Table::new(RowMajorMatrix::new(lifted(trace), air.1.width).transpose());
        let public = &public[constraints.first_public_value(index)..][..air.1.public_values];
        ProverInstance::new(air, trace, &key, public)
    });
    let instances = ProverInstances::new(instances.collect());
    let proof = p3_multi_stark::prove(&config, instances, 0, &mut challenger).map_err(failed)?;

    let mut lookups = Vec::from_iter(proof.lookup.as_ref().map(|gkr| gkr.root_denominator));
    for layer in proof.lookup.iter().flat_map(|gkr| &gkr.layers) {
        lookups.extend(layer.round_polys.as_flattened());
        lookups.extend([layer.claims.n0, layer.claims.d0, layer.claims.n1, layer.claims.d1]);
    }
    let preprocessed = proof.preprocessed_opening.filter(|_| stark.opens_preprocessed());
    let messages = Messages {
        commitment: proof.commitment.0.expect("the main columns are committed to"),
        lookups: lookups.into_iter().map(lower::<F, EF>).collect(),
        sum: lower::<F, EF>(proof.sumcheck.claimed_sum),
        zerocheck: proof.sumcheck.round_polys.into_iter().flatten().map(lower::<F, EF>).collect(),
        openings: [proof.opening].into_iter().chain(preprocessed).collect(),
    };
    Ok(messages.encode(stark, instance.public_values()))
}

/// An AIR without its hints: it has the degree of its expressions, and opens only the next rows
/// that they read.
struct Narrowed<'a, A>(&'a A, &'a Table);

impl<F, A: BaseAir<F>> BaseAir<F> for Narrowed<'_, A> {
    fn width(&self) -> usize {
        self.0.width()
    }

    fn num_public_values(&self) -> usize {
        self.0.num_public_values()
    }

    fn public_boundary_io(&self) -> &[BoundaryPublic] {
        self.0.public_boundary_io()
    }

    fn preprocessed_width(&self) -> usize {
        self.0.preprocessed_width()
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        self.0.preprocessed_trace()
    }

    fn num_periodic_columns(&self) -> usize {
        self.0.num_periodic_columns()
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]>
    where
        F: Clone,
    {
        self.0.periodic_columns()
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        self.1.next_columns(false)
    }

    fn preprocessed_next_row_columns(&self) -> Vec<usize> {
        self.1.next_columns(true)
    }
}

impl<AB: AirBuilder, A: Air<AB>> Air<AB> for Narrowed<'_, A> {
    fn eval(&self, builder: &mut AB) {
        self.0.eval(builder);
    }
}
