//! Our WHIR as the commitment scheme of `p3-multi-stark`.
//!
//! The commitment is that of proof format 2, so it fixes the trace before any challenge. An
//! opening is the [`reduction`] to one point, and a WHIR proof that `p3-whir` checks.

use std::marker::PhantomData;
use std::rc::Rc;

use p3_challenger::CanObserve;
use p3_commit::MultilinearPcs;
use p3_field::{ExtensionField, PrimeField32};
use p3_multi_stark::config::MultiStarkConfig;
use p3_multilinear_util::point::Point;
use p3_sumcheck::layout::Table;
use p3_sumcheck::{OpeningBatch, OpeningEvals, OpeningProtocol, PrescribedPointPcs};
use serde::{Deserialize, Serialize};

use super::messages::{Channel, Opening};
use super::{Stack, Stark, reduction};
use crate::challenger::Challenger;
use crate::engine::Tree;
use crate::field::{Element, lift, lower};
use crate::polynomial::Polynomial;
use crate::progress::Meter;
use crate::system::ProofSystem;
use crate::whir::conduct::Honest;
use crate::whir::rounds::Job;
use crate::wire::{left_aligned, pack, pack_elements};
use crate::{Proof, ProveError, Prover, Rejection};

/// A digest, or nothing for preprocessed columns that the verifier holds.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Commitment(pub Option<[u8; 32]>);

impl<F: PrimeField32> CanObserve<Commitment> for Challenger<F> {
    fn observe(&mut self, commitment: Commitment) {
        self.observe_bytes(commitment.0.as_slice().as_flattened());
    }
}

pub(super) struct Config<'a, F, EF> {
    main: Scheme<'a, F, EF>,
    preprocessed: Scheme<'a, F, EF>,
}

impl<'a, F, EF> Config<'a, F, EF> {
    pub fn new(stark: &'a Stark) -> Self {
        let scheme = |preprocessed| Scheme { stark, preprocessed, fields: PhantomData };
        Self { main: scheme(false), preprocessed: scheme(true) }
    }
}

impl<'a, F: PrimeField32, EF: ExtensionField<F>> MultiStarkConfig for Config<'a, F, EF> {
    type Val = F;
    type Challenge = EF;
    type Challenger = Challenger<F>;
    type Pcs = Scheme<'a, F, EF>;

    fn pcs(&self) -> &Self::Pcs {
        &self.main
    }

    fn preprocessed_pcs(&self) -> &Self::Pcs {
        &self.preprocessed
    }

    fn min_num_variables(&self) -> usize {
        1
    }

    fn build_witness(&self, tables: Vec<Table<F>>) -> Vec<Table<F>> {
        tables
    }

    fn committed_table<'b>(&self, data: &'b Rc<Committed<F>>, index: usize) -> &'b Table<F> {
        &data.tables[index]
    }
}

/// What Plonky3's prover keeps from a commitment.
pub(super) struct Committed<F: PrimeField32> {
    tables: Vec<Table<F>>,
    /// Of the main columns.
    tree: Option<(Polynomial, Box<dyn Tree>)>,
}

pub(super) struct Scheme<'a, F, EF> {
    stark: &'a Stark,
    preprocessed: bool,
    fields: PhantomData<(F, EF)>,
}

impl<F: PrimeField32, EF: ExtensionField<F>> Scheme<'_, F, EF> {
    fn stack(&self) -> &Stack {
        if self.preprocessed { self.stark.preprocessed() } else { self.stark.main() }
    }

    fn is_held(&self) -> bool {
        self.preprocessed && !self.stark.opens_preprocessed()
    }

    fn with_job<T>(&self, work: impl FnOnce(&Prover, &Job) -> T) -> T {
        let (prover, schedule, meter) =
            (Prover::new(), self.stark.schedule(), &Meter::new(None, 0));
        work(&prover, &Job { schedule, engine: &*prover.engine, meter, conduct: &Honest })
    }

    /// The tallest table's point, of which each other is a suffix.
    fn point(points: &[Point<EF>]) -> Vec<Element> {
        let longest = points.iter().max_by_key(|point| point.num_variables());
        longest.iter().flat_map(|point| point.as_slice()).copied().map(lower::<F, EF>).collect()
    }

    /// Checks that the values are those of the committed columns.
    fn check(
        &self,
        commitment: [u8; 32],
        opening: &Opening,
        point: &[Element],
        challenger: &mut Challenger<F>,
    ) -> Result<(), Rejection> {
        let (field, Opening { values, reduction: rounds, whir }) = (self.stark.field(), opening);
        let (&value, rounds) = rounds.split_last().expect("the decoder has read it");
        let channel = &mut Channel::new(field, challenger.transcript());
        let point = reduction::verify(field, self.stack(), point, (values, rounds, value), channel);
        let refused =
            || Rejection::Check("the columns' values do not reduce to the opened value".into());
        let point = pack_elements(&point.ok_or_else(refused)?, field.degree());
        let proof = Proof::from_parts(commitment, point, left_aligned(&pack(&value)), whir.clone());
        self.stark.schedule().verify(&proof)
    }
}

impl<F: PrimeField32, EF: ExtensionField<F>> MultilinearPcs<EF, Challenger<F>>
    for Scheme<'_, F, EF>
{
    type Val = F;
    type Commitment = Commitment;
    type ProverData = Rc<Committed<F>>;
    type Proof = Opening;
    type Error = Rejection;
    type ProverError = ProveError;
    type Witness = Vec<Table<F>>;
    type OpeningProtocol = OpeningProtocol;

    fn num_vars(&self) -> usize {
        self.stark.schedule().variables()
    }

    fn commit(
        &self,
        tables: Vec<Table<F>>,
        challenger: &mut Challenger<F>,
    ) -> Result<(Commitment, Self::ProverData), ProveError> {
        if self.preprocessed {
            let commitment = Commitment(self.stark.preprocessed_commitment());
            return Ok((commitment, Rc::new(Committed { tables, tree: None })));
        }
        let cell =
            |table: usize, row, column| tables[table].column(column).value(row).as_canonical_u32();
        let cells = self.stack().fill(1 << self.num_vars(), cell);
        let polynomial = Polynomial::new(self.stark.field(), self.num_vars(), cells);
        self.with_job(|_, job| {
            let tree = job.tree(0, &polynomial)?;
            let commitment = Commitment(Some(job.seal(&polynomial, &*tree)));
            challenger.observe(commitment.clone());
            Ok((commitment, Rc::new(Committed { tables, tree: Some((polynomial, tree)) })))
        })
    }

    fn observe_commitment(&self, commitment: &Commitment, challenger: &mut Challenger<F>) {
        challenger.observe(commitment.clone());
    }

    fn open(
        &self,
        _: Self::ProverData,
        _: OpeningProtocol,
        _: &mut Challenger<F>,
    ) -> Result<Opening, ProveError> {
        Err(ProveError::Backend("an AIR is opened at its zerocheck's point only".into()))
    }

    fn verify(
        &self,
        _: &Commitment,
        _: &Opening,
        _: &mut Challenger<F>,
        _: OpeningProtocol,
    ) -> Result<(), Rejection> {
        Err(Rejection::Check("an AIR is opened at its zerocheck's point only".into()))
    }
}

impl<F: PrimeField32, EF: ExtensionField<F>> PrescribedPointPcs<EF, Challenger<F>>
    for Scheme<'_, F, EF>
{
    fn open_at(
        &self,
        data: Self::ProverData,
        _: &OpeningProtocol,
        points: &[Point<EF>],
        challenger: &mut Challenger<F>,
    ) -> Result<Opening, ProveError> {
        if self.is_held() {
            return Ok(Opening::default());
        }
        let channel = &mut Channel::new(self.stark.field(), challenger.transcript());
        self.with_job(|prover, job| {
            let mut open = |cells: &Polynomial, tree: &dyn Tree| {
                prover.open_stack(
                    job,
                    self.stack(),
                    [cells; 3],
                    tree,
                    &Self::point(points),
                    channel,
                )
            };
            if let Some((cells, tree)) = &data.tree {
                return open(cells, &**tree);
            }
            let cells = self.stark.preprocessed_polynomial();
            open(&cells, &*job.tree(0, &cells)?)
        })
    }

    fn verify_at(
        &self,
        commitment: &Commitment,
        opening: &Opening,
        _: &OpeningProtocol,
        points: &[Point<EF>],
        challenger: &mut Challenger<F>,
    ) -> Result<Vec<OpeningEvals<EF>>, Rejection> {
        let (field, slabs, point) = (self.stark.field(), &self.stack().slabs, Self::point(points));
        let values = match commitment.0 {
            Some(digest) => {
                self.check(digest, opening, &point, challenger).map(|()| opening.values.clone())?
            }
            None => {
                let cells = self.stark.preprocessed_cells();
                slabs.iter().flat_map(|slab| slab.open(field, &cells, &point)).collect()
            }
        };
        let mut values = values.iter().map(|value| lift::<F, EF>(value));
        let mut take = |count| values.by_ref().take(count).collect();
        Ok(slabs
            .iter()
            .map(|slab| OpeningBatch::new(take(slab.width), take(slab.next.len())))
            .collect())
    }
}
