//! Our AIR prover in a default build against stock `p3-multi-stark`, built for this machine.
//!
//! Run `cargo bench -p extfield-circuits --bench air`. Both prove 2^14 rows of `p3-poseidon1-air`,
//! with one schedule. Each measurement is a process of its own, with its own peak of memory.

#[path = "../../prover/benches/peer/mod.rs"]
mod peer;
#[path = "../examples/plonky3/poseidon1.rs"]
mod poseidon1;

use std::time::Instant;

use extfield_prover::air::{Instance, Stark, export};
use extfield_prover::whir::Parameters;
use extfield_prover::{Prover, Workload};
use p3_challenger::{HashChallenger, SerializingChallenger32};
use p3_dft::Radix2DFTSmallBatch;
use p3_field::extension::QuinticTrinomialExtensionField;
use p3_keccak::{Keccak256Hash, KeccakF, VECTOR_LEN};
use p3_koala_bear::KoalaBear as F;
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_multi_stark::config::MultiStarkConfig;
use p3_multi_stark::{ProverInstance, ProverInstances, VerifierInstance, VerifierInstances};
use p3_sumcheck::layout::{Layout, PrefixProver, Table, Witness};
use p3_symmetric::{CompressionFunctionFromHasher, PaddingFreeSponge, SerializingHasher};
use p3_whir::{
    FoldingFactor, ProtocolParameters, SecurityAssumption, WhirConfig, WhirProver, WhirProverData,
};

use self::peer::{Figures, median, peak_mib, run};

const TURNS: usize = 7;
const LOG_HEIGHT: usize = 14;
const VARIABLES: usize = 22;
const FOLDS: [usize; 4] = [4; 4];
const RATES: [usize; 4] = [2, 5, 8, 11];
const LEVEL: usize = 102;
const POW_BITS: usize = 16;

type EF = QuinticTrinomialExtensionField<F>;
/// Plonky3's fastest Keccak trees, which hash several rows at once.
type Sponge = PaddingFreeSponge<KeccakF, 25, 17, 4>;
type Compress = CompressionFunctionFromHasher<Sponge, 2, 4>;
type Trees =
    MerkleTreeMmcs<[F; VECTOR_LEN], [u64; VECTOR_LEN], SerializingHasher<Sponge>, Compress, 2, 4>;
type Challenger = SerializingChallenger32<F, HashChallenger<u8, Keccak256Hash, 32>>;
type Order = PrefixProver<F, EF>;

struct Stock(WhirProver<EF, F, Radix2DFTSmallBatch<F>, Trees, Challenger, Order>);

impl MultiStarkConfig for Stock {
    type Val = F;
    type Challenge = EF;
    type Challenger = Challenger;
    type Pcs = WhirProver<EF, F, Radix2DFTSmallBatch<F>, Trees, Challenger, Order>;

    fn pcs(&self) -> &Self::Pcs {
        &self.0
    }

    fn min_num_variables(&self) -> usize {
        FOLDS[0]
    }

    fn build_witness(&self, tables: Vec<Table<F>>) -> Witness<F> {
        Order::new_witness(tables, FOLDS[0])
    }

    fn committed_table<'a>(
        &self,
        data: &'a WhirProverData<F, EF, Trees, Order>,
        index: usize,
    ) -> &'a Table<F> {
        data.table(index)
    }
}

fn main() {
    let trace = || poseidon1::air().generate_trace_rows(1 << LOG_HEIGHT, 0);
    let figures = match std::env::args().nth(1).as_deref() {
        Some("--ours") => {
            let instance = Instance::from_matrices(&[], &[trace()]);
            ours(&instance)
        }
        Some("--stock") => stock(trace()),
        Some("--bench") => return compare(),
        // `cargo test --all-targets` runs benchmarks without `--bench`.
        _ => return,
    };
    println!("{}", serde_json::to_string(&figures).unwrap());
}

fn timed<T>(prove: impl FnOnce() -> T) -> (T, Figures) {
    let start = Instant::now();
    let proof = prove();
    (proof, [("seconds".into(), start.elapsed().as_secs_f64()), ("mib".into(), peak_mib())].into())
}

/// This includes the check of the trace, which the stock prover does not make.
fn ours(instance: &Instance) -> Figures {
    let stark =
        Stark::new(export::<F>("poseidon1", &poseidon1::air()).unwrap(), &[1 << LOG_HEIGHT], 100)
            .unwrap();
    let mut parameters = Parameters::new(stark.field(), VARIABLES, &FOLDS, &RATES);
    (parameters.security_level, parameters.pow_bits, parameters.digest_bytes) =
        (LEVEL, POW_BITS, 32);
    let stark = stark.with_schedule(parameters).unwrap();
    let (proof, figures) = timed(|| Prover::new().prove_air(&stark, instance).unwrap());
    extfield_prover::verify(&Workload::new("chain", stark).unwrap(), &proof).unwrap();
    figures
}

fn stock(trace: RowMajorMatrix<F>) -> Figures {
    let air = poseidon1::air();
    let parameters = ProtocolParameters {
        starting_log_inv_rate: RATES[0],
        round_log_inv_rates: RATES[1..].to_vec(),
        folding_factor: FoldingFactor::PerRound(FOLDS.to_vec()),
        soundness_type: SecurityAssumption::JohnsonBound,
        security_level: LEVEL,
        pow_bits: POW_BITS,
    };
    let sponge = Sponge::new(KeccakF {});
    let trees = Trees::new(SerializingHasher::new(sponge), Compress::new(sponge), 0);
    let whir = WhirConfig::new(VARIABLES, parameters).unwrap();
    let config = Stock(WhirProver::new(whir, Radix2DFTSmallBatch::default(), trees));
    let challenger = || Challenger::from_hasher(Vec::new(), Keccak256Hash);
    let (key, checker) = p3_multi_stark::setup(&config, &[&air], &mut challenger()).unwrap();

    let (proof, figures) = timed(|| {
        let table = Table::new(trace.transpose());
        drop(trace);
        let instances = ProverInstances::new(vec![ProverInstance::new(&air, table, &key, &[])]);
        p3_multi_stark::prove(&config, instances, 0, &mut challenger()).unwrap()
    });
    let instances =
        VerifierInstances::new(vec![VerifierInstance::new(&air, &checker, LOG_HEIGHT, &[])]);
    p3_multi_stark::verify(&config, instances, &proof, 0, &mut challenger()).unwrap();
    figures
}

fn compare() {
    let (program, peer) = (std::env::current_exe().unwrap(), peer::program());
    println!("medians of {TURNS} turns; the peer has -C target-cpu=native");
    for threads in [1, rayon::current_num_threads()] {
        let turn = |_| (run(&program, threads, &["--ours"]), run(&peer, threads, &["--stock"]));
        let (ours, stock): (Vec<_>, Vec<_>) = (0..TURNS).map(turn).unzip();
        let (ours, stock) = (median(&ours), median(&stock));
        println!("\nthreads: {threads}");
        println!("  stock {:.3} s {:4.0} MiB", stock["seconds"], stock["mib"]);
        println!("  ours  {:.3} s {:4.0} MiB", ours["seconds"], ours["mib"]);
        println!(
            "  {:.2} times as fast (target 2), in 1/{:.1} of the memory (target 1/4)",
            stock["seconds"] / ours["seconds"],
            stock["mib"] / ours["mib"],
        );
    }
}
