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

use extfield_protocol::air::{Channel, Opening, Slab, Stack, Stark};
use extfield_protocol::field::{Element, lift, lower};
use extfield_protocol::polynomial::Polynomial;
use extfield_protocol::whir::Statement;
use extfield_protocol::wire::{left_aligned, pack, pack_elements};
use extfield_protocol::{Field, Proof, ProveError, Rejection};

use super::reduction;
use crate::challenger::Challenger;
use crate::whir;

/// Columns that our prover has committed to, for a proof that Plonky3's makes.
pub trait Committed {
    /// The commitment.
    fn digest(&self) -> [u8; 32];

    /// Sends the values of the stack's columns at `point`, and proves them.
    fn open(
        &self,
        stack: &Stack,
        point: &[Element],
        channel: &mut Channel,
    ) -> Result<Opening, ProveError>;
}

/// Has our prover commit to the cells of a stack.
pub type Commit<'a> = &'a dyn Fn(Polynomial) -> Result<Box<dyn Committed + 'a>, ProveError>;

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
    /// Only a prover has `commit`.
    pub fn new(
        stark: &'a Stark,
        preprocessed: Option<[u8; 32]>,
        commit: Option<Commit<'a>>,
    ) -> Self {
        let scheme = |preprocessed| Scheme { stark, preprocessed, commit, fields: PhantomData };
        Self { main: scheme(None), preprocessed: scheme(Some(Commitment(preprocessed))) }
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

    fn committed_table<'b>(&self, data: &'b Rc<Data<'a, F>>, index: usize) -> &'b Table<F> {
        &data.tables[index]
    }
}

/// What Plonky3's prover keeps from a commitment.
pub(super) struct Data<'a, F: PrimeField32> {
    tables: Vec<Table<F>>,
    /// Of the main columns.
    committed: Option<Box<dyn Committed + 'a>>,
}

pub(super) struct Scheme<'a, F, EF> {
    stark: &'a Stark,
    /// Present if this scheme is that of the preprocessed columns.
    preprocessed: Option<Commitment>,
    commit: Option<Commit<'a>>,
    fields: PhantomData<(F, EF)>,
}

impl<'a, F: PrimeField32, EF: ExtensionField<F>> Scheme<'a, F, EF> {
    fn stack(&self) -> &Stack {
        if self.preprocessed.is_some() { self.stark.preprocessed() } else { self.stark.main() }
    }

    fn committed(&self, cells: Polynomial) -> Result<Box<dyn Committed + 'a>, ProveError> {
        self.commit.expect("a verifier commits to nothing")(cells)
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
        let (field, Opening { values, reduction: rounds, whir: bytes }) =
            (self.stark.field(), opening);
        let (&value, rounds) = rounds.split_last().expect("the decoder has read it");
        let channel = &mut Channel::new(field, challenger.transcript());
        let point = reduction::verify(field, self.stack(), point, (values, rounds, value), channel);
        let refused =
            || Rejection::Check("the columns' values do not reduce to the opened value".into());
        let points = pack_elements(&point.ok_or_else(refused)?, field.degree());
        let statement = Statement { commitment, points, values: vec![left_aligned(&pack(&value))] };
        whir::verify(self.stark.schedule(), &Proof::new(statement, bytes.clone()))
    }
}

impl<'a, F: PrimeField32, EF: ExtensionField<F>> MultilinearPcs<EF, Challenger<F>>
    for Scheme<'a, F, EF>
{
    type Val = F;
    type Commitment = Commitment;
    type ProverData = Rc<Data<'a, F>>;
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
        if let Some(commitment) = self.preprocessed.clone() {
            return Ok((commitment, Rc::new(Data { tables, committed: None })));
        }
        let cell =
            |table: usize, row, column| tables[table].column(column).value(row).as_canonical_u32();
        let cells = self.stack().fill(1 << self.num_vars(), cell);
        let committed =
            self.committed(Polynomial::new(self.stark.field(), self.num_vars(), cells))?;
        let commitment = Commitment(Some(committed.digest()));
        challenger.observe(commitment.clone());
        Ok((commitment, Rc::new(Data { tables, committed: Some(committed) })))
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
        let (stack, point) = (self.stack(), Self::point(points));
        let channel = &mut Channel::new(self.stark.field(), challenger.transcript());
        match &data.committed {
            Some(main) => main.open(stack, &point, channel),
            None if self.stark.opens_preprocessed() => {
                self.committed(self.stark.preprocessed_polynomial())?.open(stack, &point, channel)
            }
            None => Ok(Opening::default()),
        }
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
                slabs.iter().flat_map(|slab| held_values(field, slab, &cells, &point)).collect()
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

/// The values at `point` of columns that the verifier holds, and of their next rows.
fn held_values(field: Field, slab: &Slab, cells: &[u32], point: &[Element]) -> Vec<Element> {
    let [eq, next] = slab.row_weights(field, point);
    let columns = (0..slab.width).map(|c| (c, &eq)).chain(slab.next.iter().map(|&c| (c, &next)));
    let value = |(column, weights): (usize, &Vec<Element>)| {
        let column = slab.column(cells, column).iter().map(|&cell| left_aligned(&[cell]));
        field.dot(&Vec::from_iter(column), weights)
    };
    columns.map(value).collect()
}
