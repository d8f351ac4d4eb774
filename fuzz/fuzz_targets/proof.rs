//! The proof decoders never panic, and only the honest proof is accepted.

#![no_main]

use std::sync::LazyLock;

use extfield_prover::{Proof, Workload, circle, prove, regions, verify, whir};

const WORKLOADS: [&str; 2] = [
    r#"
    version = 1
    name = "whir"
    protocol = "whir"
    field = "koalabear-ext4"
    variables = 10
    security_level = 40
    soundness = "capacity"
    pow_bits = 2
    digest_bytes = 16
    folds = [2, 2]
    log_inv_rates = [3, 4]
    "#,
    r#"
    version = 1
    name = "circle"
    protocol = "circle-stark"
    log_rows = 4
    columns = 8
    log_inv_rate = 2
    queries = 8
    digest_bytes = 16
    ood_pow_bits = 1
    batch_pow_bits = 1
    commit_pow_bits = 1
    query_pow_bits = 2
    "#,
];

static HONEST: LazyLock<[(Workload, Proof); 2]> = LazyLock::new(|| {
    WORKLOADS.map(|text| {
        let workload = Workload::from_toml(text).unwrap();
        let proof = prove(&workload, 0).unwrap();
        (workload, proof)
    })
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&HONEST); }, |data: &[u8]| {
    if let Ok(proof) = Proof::decode(data) {
        assert!(Proof::decode(&proof.encode()).unwrap() == proof);
    }

    // Raw bytes seldom pass the first checks, so they are spliced into an honest proof or its file.
    let Some((&[choice, at0, at1, cut], patch)) = data.split_first_chunk() else { return };
    let splice = |original: &[u8]| {
        let at = usize::from(u16::from_be_bytes([at0, at1])) % (original.len() + 1);
        let cut = [patch.len(), cut.into(), original.len()][usize::from(choice >> 4) % 3];
        [&original[..at], patch, &original[original.len().min(at + cut)..]].concat()
    };
    let (workload, honest) = &HONEST[usize::from(choice & 1)];
    let proof = match choice >> 1 & 3 {
        0 => Proof::decode(&splice(&honest.encode())).ok(),
        1 => Some(match honest.statement_as::<whir::Statement>() {
            Ok(own) => Proof::new(whir::Statement { points: splice(&own.points), ..own.clone() }, honest.bytes().into()),
            Err(_) => {
                let own = honest.statement_as::<circle::Statement>().unwrap();
                Proof::new(circle::Statement { inputs: splice(&own.inputs), ..own.clone() }, honest.bytes().into())
            }
        }),
        _ => Some(honest.with_bytes(splice(honest.bytes()))),
    };
    if let Some(proof) = proof {
        let _ = regions(workload, &proof);
        assert_eq!(verify(workload, &proof).is_ok(), proof == *honest);
    }
});
