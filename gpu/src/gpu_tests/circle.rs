use std::sync::atomic::Ordering::Relaxed;

use extfield_prover::circle::{Parameters, Stark};
use extfield_prover::{Backend, Prover, Workload};

use super::devices;
use crate::Gpu;

fn workload(log_rows: usize, columns: usize, log_inv_rate: usize) -> Workload {
    let mut parameters = Parameters::new(log_rows, columns, log_inv_rate, 12);
    parameters.digest_bytes = 20;
    Workload::new("test", Stark::new(parameters).unwrap()).unwrap()
}

/// On the lesser device the last three split their trace, their layers, or only their codewords.
#[test]
fn the_proof_is_plonky3s() {
    for gpu in devices() {
        for (log_rows, columns, log_inv_rate) in [(2, 8, 1), (8, 64, 1), (10, 8, 2), (4, 24, 5)] {
            let workload = workload(log_rows, columns, log_inv_rate);
            let expected = Prover::new().backend(Backend::Reference).prove(&workload, 3).unwrap();
            assert!(gpu.prover().prove(&workload, 3).unwrap() == expected, "{log_rows}, {columns}");
        }
    }
}

#[test]
fn the_trace_goes_up_once_and_only_the_proof_comes_back() {
    if devices().is_empty() {
        return;
    }
    let (gpu, trace_bytes) = (Gpu::open().unwrap(), (4 * 64) << 12);
    let proof = gpu.prover().prove(&workload(12, 64, 1), 0).unwrap();
    // Two bytes of header and the trace's root aside, the proof is what came back.
    assert_eq!(gpu.0.bytes_down.load(Relaxed) - 20, proof.bytes().len() - 2);
    // Beside the trace go the challenges' tables and the places to open.
    let beside = gpu.0.bytes_up.load(Relaxed) - trace_bytes;
    assert!(beside < proof.bytes().len(), "{beside}");
}
