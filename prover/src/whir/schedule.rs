//! The rounds that Plonky3 derives from a workload's parameters.

use super::{Parameters, Separators};
use crate::transcript::MAX_BITS;
use crate::{Field, ProofVersion, WorkloadError};

/// One committed codeword, with the sumcheck that folds it and the queries that test it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Oracle {
    /// The variables of the polynomial that it encodes.
    pub variables: usize,
    /// The variables that its sumcheck binds. A row has `2^fold` entries.
    pub fold: usize,
    /// The base-2 logarithm of its inverse rate.
    pub log_inv_rate: usize,
    /// Its tree has `2^depth` rows.
    pub depth: usize,
    /// The coefficients in an entry: 1 for the first oracle, then the field's degree.
    pub entry_degree: usize,
    /// The out-of-domain samples that follow its root.
    pub ood_samples: usize,
    /// The proof of work after each message of its sumcheck.
    pub sumcheck_pow_bits: usize,
    /// The proof of work before its rows are drawn.
    pub query_pow_bits: usize,
    /// The draws from its rows: at least one, and fewer than the rows.
    pub queries: usize,
}

impl Oracle {
    /// A codeword that belongs to no schedule, for testing and timing an engine's commitment.
    #[doc(hidden)]
    pub fn shape(variables: usize, fold: usize, log_inv_rate: usize, entry_degree: usize) -> Self {
        Self {
            variables,
            fold,
            log_inv_rate,
            depth: variables - fold + log_inv_rate,
            entry_degree,
            ood_samples: 0,
            sumcheck_pow_bits: 0,
            query_pow_bits: 0,
            queries: 1,
        }
    }

    /// The base-field values in a row.
    pub fn row_width(&self) -> usize {
        self.entry_degree << self.fold
    }

    /// The Keccak permutations for a leaf and one node.
    pub(crate) fn permutations_per_row(&self) -> u64 {
        (4 * self.row_width() / 136 + 2) as u64
    }

    /// The butterflies that encode it. Layers that would only copy are not counted.
    #[doc(hidden)]
    pub fn butterflies(&self) -> u64 {
        ((self.row_width() / 2 * (self.variables - self.fold)) as u64) << self.depth
    }

    /// The Keccak permutations that hash its tree.
    #[doc(hidden)]
    pub fn permutations(&self) -> u64 {
        self.permutations_per_row() << self.depth
    }
}

/// Checked parameters, with everything that a prover or a verifier derives from them.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    pub(super) parameters: Parameters,
    pub(super) oracles: Vec<Oracle>,
    pub(super) final_sumcheck_pow_bits: usize,
    pub(super) version: ProofVersion,
}

impl Schedule {
    /// Has Plonky3 derive the rounds, and refuses those that this format cannot carry.
    pub fn new(parameters: Parameters) -> Result<Self, WorkloadError> {
        parameters.check()?;
        let field = parameters.field;
        let schedule = field.whir().derive(parameters)?;
        for (t, oracle) in schedule.oracles.iter().enumerate() {
            let Oracle { depth, queries, .. } = *oracle;
            // Plonky3 checks the depth of the first oracle only.
            let fault = if depth > field.two_adicity() {
                let most = field.two_adicity();
                format!("has 2^{depth} rows, and the field allows 2^{most}; lower its rate entry")
            } else if queries >= 1 << depth {
                format!("has {queries} queries for 2^{depth} rows; raise its rate entry")
            } else {
                continue;
            };
            return Err(WorkloadError::Schedule(format!("oracle {t} {fault}")));
        }
        Ok(schedule)
    }

    /// The same schedule in another proof format. A new one is in the latest.
    #[must_use]
    pub fn with_proof_version(self, version: ProofVersion) -> Self {
        Self { version, ..self }
    }

    /// The format of its proofs.
    pub fn proof_version(&self) -> ProofVersion {
        self.version
    }

    /// What the schedule was derived from.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// The field of the challenges.
    pub fn field(&self) -> Field {
        self.parameters.field
    }

    /// The variables of the committed polynomial.
    pub fn variables(&self) -> usize {
        self.parameters.variables
    }

    /// The length of a Merkle digest.
    pub fn digest_bytes(&self) -> usize {
        self.parameters.digest_bytes
    }

    /// The oracles, first to last. There is at least one.
    pub fn oracles(&self) -> &[Oracle] {
        &self.oracles
    }

    /// The variables of the polynomial that is sent whole, which the last sumcheck binds.
    pub fn final_variables(&self) -> usize {
        self.variables() - self.parameters.folds.iter().sum::<usize>()
    }

    /// The proof of work after each message of the last sumcheck.
    pub fn final_sumcheck_pow_bits(&self) -> usize {
        self.final_sumcheck_pow_bits
    }

    /// The bits of every proof of work that has a nonce, in transcript order.
    pub fn grinds(&self) -> Vec<usize> {
        let repeat = std::iter::repeat_n;
        (self.oracles.iter())
            .flat_map(|o| repeat(o.sumcheck_pow_bits, o.fold).chain([o.query_pow_bits]))
            .chain(repeat(self.final_sumcheck_pow_bits, self.final_variables()))
            .filter(|&bits| bits > 0)
            .collect()
    }

    /// Whether each nonce has 8 bytes. A base-field value is too short for more than 30 bits.
    pub fn has_wide_nonces(&self) -> bool {
        self.parameters.pow_bits > MAX_BITS
    }

    /// The mean number of nonces tried, if every proof of work has one.
    pub(crate) fn expected_tries(&self) -> u64 {
        self.grinds().into_iter().map(|bits| 1 << bits).sum()
    }

    /// The constants that Plonky3's verifier puts into the transcript of format 1.
    pub fn separators(&self) -> Separators {
        self.field().whir().separators(self, 1).hashes()
    }
}
