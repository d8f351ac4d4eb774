//! Checked parameters, with the security and the constants that follow from them.

use p3_air::symbolic::AirLayout;
use p3_challenger::CanObserve;
use p3_circle::{CircleDomain, CirclePcsShape, Point};
use p3_field::{Field, PrimeField32};
use p3_security::report::{COLLISION_LABEL, LDT_COMMIT_LABEL};
use p3_security::shape::{InstanceShape, StarkAirParams};
use p3_security::stark::conjectured_security_report;
use p3_uni_stark::{
    ConjecturedSecurity, GrindingSites, OpeningShape, ProvenSecurity, StarkSecurityParams,
    StarkShape,
};

use super::air::Fibonacci;
use super::{CHUNKS, DEGREE, EF, F, Parameters, plonky3};
use crate::challenger::separator;
use crate::{Security, WorkloadError};

/// A Circle STARK whose parameters are in range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stark {
    parameters: Parameters,
}

/// What the Solidity verifier takes from Plonky3. Base-field values are canonical.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Constants {
    /// The separator before the trace's root.
    pub stark_separator: [u8; 32],
    /// The separator before the out-of-domain values.
    pub opening_separator: [u8; 32],
    /// Entry `k` is the circle's generator of order `2^k`, as x and y.
    pub generators: Vec<[u32; 2]>,
    /// The first row's point, on the projective line.
    pub first_row: u32,
    /// The step from one row to the next, on the projective line.
    pub row_step: u32,
    /// One over the last row's selector at that row.
    pub last_row_scale: u32,
}

impl Stark {
    /// Checks the parameters.
    pub fn new(parameters: Parameters) -> Result<Self, WorkloadError> {
        parameters.check()?;
        Ok(Self { parameters })
    }

    /// The parameters.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// The depth of the trace's tree. The tree before fold `k`, from 0, is `k + 1` levels lower.
    pub fn depth(&self) -> usize {
        self.parameters.log_rows + self.parameters.log_inv_rate
    }

    /// The bits of each proof of work, in transcript order, without those of zero bits.
    pub fn grinds(&self) -> Vec<usize> {
        let p = &self.parameters;
        let folds = std::iter::repeat_n(p.commit_pow_bits, p.log_rows - 1);
        let all = [p.ood_pow_bits, p.batch_pow_bits].into_iter().chain(folds);
        all.chain([p.query_pow_bits]).filter(|&bits| bits > 0).collect()
    }

    /// The **conjectured** security, from the terms of Plonky3's `ConjecturedSecurity`.
    ///
    /// Plonky3 has one term for all folds, and credits it with `commit_pow_bits`. Here each fold
    /// has its own, and the first has no such credit, as nothing is ground before it.
    pub fn security(&self) -> Security {
        let (p, model) = (&self.parameters, self.model());
        let air = StarkAirParams {
            num_constraints: model.num_constraints,
            max_constraint_degree: model.air_max_constraint_degree,
            num_quotient_chunks: model.num_quotient_chunks,
            max_combo: model.max_combo,
        };
        let shape = InstanceShape {
            log_trace_length: p.log_rows,
            modulus_bits: model.num_modulus_bits,
            collision_resistance: model.collision_resistance,
            num_batched_functions: model.num_batched_functions,
        };
        let regime = plonky3::fri(p, ()).security_regime();
        let report = conjectured_security_report(&regime, &air, &shape, &[], &model.grinding);
        let mut terms = Vec::new();
        for term in report.terms().iter().filter(|term| term.label != COLLISION_LABEL) {
            let bits = term.bits.bits();
            if term.label == LDT_COMMIT_LABEL {
                terms.push(bits - p.commit_pow_bits as f64);
                terms.extend(std::iter::repeat_n(bits, p.log_rows - 1));
            } else {
                terms.push(bits);
            }
        }
        Security {
            per_term: terms.iter().copied().fold(f64::INFINITY, f64::min),
            overall: -terms.iter().map(|bits| (-bits).exp2()).sum::<f64>().min(1.0).log2(),
            collision: model.collision_resistance as f64,
        }
    }

    /// The bits by Plonky3's `ConjecturedSecurity`: its least term, collisions included.
    pub fn conjectured_bits(&self) -> usize {
        ConjecturedSecurity::compute_from_params(&self.model(), self.parameters.log_rows)
            .security_bits
    }

    /// The bits by Plonky3's `ProvenSecurity`: its least term, collisions included.
    pub fn proven_bits(&self) -> usize {
        ProvenSecurity::compute_from_proof(self.parameters.log_rows, &self.model()).security_bits()
    }

    /// The constants of the Solidity verifier.
    #[doc(hidden)]
    pub fn constants(&self) -> Constants {
        let p = &self.parameters;
        let stark =
            StarkShape::new(&self.air(), 0, p.log_rows, p.log_rows, CHUNKS, false, p.ood_pow_bits);
        let widths = vec![vec![vec![p.columns; 2]], vec![vec![DEGREE]; CHUNKS]];
        let opening = CirclePcsShape::new(&plonky3::fri(p, ()), widths, self.depth(), 1);
        let mut heard = Separators(Vec::new());
        stark.domain_separator::<F, EF>().seed(&mut heard);
        opening.domain_separator::<F, EF>().seed(&mut heard);

        let first = Point::<F>::generator(p.log_rows + 1);
        let projected = |point: Point<F>| (point.y / (point.x + F::new(1))).as_canonical_u32();
        let generators = (0..=self.depth() + 1).map(Point::<F>::generator);
        Constants {
            stark_separator: heard.0[0],
            opening_separator: heard.0[1],
            generators: generators.map(|g| [g.x, g.y].map(|c| c.as_canonical_u32())).collect(),
            first_row: projected(first),
            row_step: projected(first.double()),
            last_row_scale: (-first).s_p_at_p(p.log_rows).inverse().as_canonical_u32(),
        }
    }

    /// The prover's peak memory, roughly: both codewords, all trees and the quotient's tables.
    pub(crate) fn memory_bytes(&self) -> u64 {
        (4 * self.parameters.columns as u64 + 400) << self.depth()
    }

    pub(super) fn air(&self) -> Fibonacci {
        Fibonacci { columns: self.parameters.columns }
    }

    fn model(&self) -> StarkSecurityParams {
        let (p, air) = (&self.parameters, self.air());
        let fri = plonky3::fri(p, ());
        StarkSecurityParams::from_air::<F, EF, _>(
            fri.security_regime(),
            &air,
            AirLayout::from_air(&air),
            CircleDomain::<F>::standard(p.log_rows),
            EF::bits(),
            4 * p.digest_bytes,
            2,
            OpeningShape::Circle,
            GrindingSites { out_of_domain: p.ood_pow_bits, ..fri.grinding_sites() },
        )
    }
}

/// A challenger that keeps the separators.
struct Separators(Vec<[u8; 32]>);

impl CanObserve<F> for Separators {
    fn observe(&mut self, _: F) {}

    fn observe_slice(&mut self, values: &[F]) {
        self.0.extend(separator(values));
    }
}
