//! Stock Plonky3 proves 2,621 Keccak permutations without grinding, and prints its time and memory.
//!
//! The arguments are the first oracle's log inverse rate, and `early` or `late` for the round in
//! which its zerocheck turns bits into elements.

use std::time::Instant;

use p3_binary_field::{BinaryChallenger, BinaryField2, BinaryField128 as F, Ghash128};
use p3_binary_pcs::BooleanTraceCommitmentData;
use p3_binary_pcs::whir::{
    BooleanWhirData, BooleanWhirDomain, BooleanWhirPcs, BooleanWhirProver, BooleanWhirTracePcs,
    recommended_cap_height,
};
use p3_challenger::{
    CanObserve, CanSample, CanSampleBits, CanSampleUniformBits, FieldChallenger,
    GrindingChallenger, HashChallenger, ResamplingError,
};
use p3_keccak::Keccak256Hash;
use p3_keccak_air::KeccakBinaryAir;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_multi_stark::config::MultiStarkConfig;
use p3_multi_stark::{
    ProverInstance, ProverInstances, ReprBackend, VerifierInstance, VerifierInstances,
    prove_with_backend, setup, verify,
};
use p3_sumcheck::layout::Table;
use p3_symmetric::{CompressionFunctionFromHasher, SerializingHasher};
use p3_whir::{FoldingFactor, ProtocolParameters, SecurityAssumption, WhirConfig};

const LOG_HEIGHT: usize = 16;
const VARIABLES: usize = 20;

/// Both hash several messages at once.
type Leaves = SerializingHasher<Keccak256Hash>;
type Nodes = CompressionFunctionFromHasher<Keccak256Hash, 2, 32>;
type Trees = MerkleTreeMmcs<F, u8, Leaves, Nodes, 2, 32>;
type Pcs = BooleanWhirTracePcs<F, BooleanWhirDomain, Trees, NoWork>;
type Inner = BinaryChallenger<F, HashChallenger<u8, Keccak256Hash, 32>>;

/// Plonky3's challenger, for which any nonce will do.
#[derive(Clone)]
struct NoWork(Inner);

impl<T> CanObserve<T> for NoWork
where
    Inner: CanObserve<T>,
{
    fn observe(&mut self, value: T) {
        self.0.observe(value);
    }
}

impl CanSample<F> for NoWork {
    fn sample(&mut self) -> F {
        self.0.sample()
    }
}

impl CanSampleBits<usize> for NoWork {
    fn sample_bits(&mut self, bits: usize) -> usize {
        self.0.sample_bits(bits)
    }
}

impl CanSampleUniformBits<F> for NoWork {
    fn sample_uniform_bits<const RESAMPLE: bool>(
        &mut self,
        bits: usize,
    ) -> Result<usize, ResamplingError> {
        self.0.sample_uniform_bits::<RESAMPLE>(bits)
    }
}

impl FieldChallenger<F> for NoWork {}

impl GrindingChallenger for NoWork {
    type Witness = F;

    fn grind(&mut self, _: usize) -> F {
        F::default()
    }

    fn check_witness(&mut self, _: usize, _: F) -> bool {
        true
    }
}

struct Stock(Pcs);

impl MultiStarkConfig for Stock {
    type Val = F;
    type Challenge = F;
    type Challenger = NoWork;
    type Pcs = Pcs;

    fn pcs(&self) -> &Pcs {
        &self.0
    }

    fn min_num_variables(&self) -> usize {
        1
    }

    fn build_witness(&self, tables: Vec<Table<F>>) -> Vec<Table<F>> {
        tables
    }

    fn committed_table<'a>(
        &self,
        data: &'a BooleanTraceCommitmentData<F, BooleanWhirData<F, Trees>>,
        index: usize,
    ) -> &'a Table<F> {
        data.table(index)
    }
}

fn main() {
    let args = Vec::from_iter(std::env::args().skip(1));
    let rate: usize = args[0].parse().unwrap();
    let parameters = ProtocolParameters {
        starting_log_inv_rate: rate,
        round_log_inv_rates: vec![rate + 3, rate + 6, rate + 9],
        folding_factor: FoldingFactor::Constant(4),
        soundness_type: SecurityAssumption::JohnsonBound,
        security_level: 105,
        pow_bits: 28,
    };
    let domain = BooleanWhirDomain::default();
    let whir = WhirConfig::new_with_domain(VARIABLES, parameters, &domain).unwrap();
    let cap = recommended_cap_height(&whir);
    let trees = Trees::new(Leaves::new(Keccak256Hash), Nodes::new(Keccak256Hash), cap);
    let bits = BooleanWhirPcs::new(BooleanWhirProver::new(whir, domain, trees), VARIABLES + 7);
    let config = Stock(Pcs::from_commitment(bits.unwrap()));
    let challenger = || NoWork(Inner::from_hasher(Vec::new(), Keccak256Hash));
    let air = KeccakBinaryAir::assuming_boolean_trace();
    let trace = Table::from_packed_bits(air.generate_random_trace_packed::<F>(2621), LOG_HEIGHT);
    let (proving_key, key) = setup(&config, &[&air], &mut challenger()).unwrap();

    let start = Instant::now();
    let instances = ProverInstances::new(vec![ProverInstance::new(&air, trace, &proving_key, &[])]);
    let prove = match &args[1][..] {
        "late" => prove_with_backend::<_, _, ReprBackend<BinaryField2, Ghash128, true>>,
        _ => prove_with_backend::<_, _, ReprBackend<BinaryField2, Ghash128, false>>,
    };
    let proof = prove(&config, instances, 0, &mut challenger()).unwrap();
    let seconds = start.elapsed().as_secs_f64();

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find(|line| line.starts_with("VmHWM:"));
    let mib = peak.and_then(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok());
    let instances =
        VerifierInstances::new(vec![VerifierInstance::new(&air, &key, LOG_HEIGHT, &[])]);
    verify(&config, instances, &proof, 0, &mut challenger()).unwrap();
    let mib = mib.map_or("null".to_owned(), |kib| (kib / 1024.0).to_string());
    println!(r#"{{"seconds": {seconds}, "mib": {mib}}}"#);
}
