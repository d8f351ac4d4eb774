//! WHIR's software kernels at their overflow bounds, against the builds that call precompiles.

use alloy_primitives::U256;
use alloy_sol_types::{SolCall, sol};
use extfield_precompiles::PrecompileSet;
use extfield_prover::Workload;
use extfield_solc::Sources;
use extfield_systems::verifier_sources;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::builds;
use crate::chain::Contract;

sol! {
    function run(bytes values, uint256[] r, uint256[] points);
}

fn sources(workload: &Workload, set: &PrecompileSet) -> Sources {
    let verifier = verifier_sources(workload, set).unwrap();
    verifier
        .with_file("Kernels.sol", include_str!("../Kernels.sol"))
        .with_contract("Kernels.sol", "Kernels")
}

fn sets() -> [(&'static str, PrecompileSet); 3] {
    [
        ("software", PrecompileSet::none()),
        ("minimal", PrecompileSet::minimal()),
        ("all", PrecompileSet::all()),
    ]
}

pub fn wanted() -> Vec<(String, Sources)> {
    let both = |workload: Workload| {
        sets().map(|(name, set)| {
            (format!("kernels-{}.{name}", workload.name()), sources(&workload, &set))
        })
    };
    builds::workloads().into_iter().flat_map(both).collect()
}

#[test]
fn extreme_values_give_what_the_precompiles_give() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for workload in builds::workloads() {
        let [software, eip, calls] = sets()
            .map(|(_, set)| Contract::deploy(&builds::artifact(&sources(&workload, &set)), &set));
        let schedule = workload.whir().unwrap();
        let (prime, degree) = (schedule.field().prime(), schedule.field().degree());
        // The largest values, and those with a full low half.
        let extremes = [prime - 1, prime - 2, 1, (prime & 0xffff_0000) - 1, prime - 1 - (1 << 16)];
        for case in 0..40 {
            let mut value = || {
                extremes
                    [if case < extremes.len() { case } else { rng.random_range(0..extremes.len()) }]
            };
            let values: Vec<u8> = (0..128 * degree).flat_map(|_| value().to_be_bytes()).collect();
            let mut element = || (0..degree).map(|i| U256::from(value()) << (224 - 32 * i)).sum();
            let r = (0..schedule.variables()).map(|_| element()).collect();
            let points = extremes.map(U256::from).into();
            let calldata = runCall { values: values.into(), r, points }.abi_encode();
            let expected = calls.call(&calldata).unwrap();
            for build in [&software, &eip] {
                let result = build.call(&calldata);
                assert_eq!(result.as_ref(), Ok(&expected), "{}, case {case}", workload.name());
            }
        }
    }
}
