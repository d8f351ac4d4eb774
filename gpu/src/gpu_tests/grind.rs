use extfield_prover::engine::{Cpu, Engine, keccak};

use super::devices;

#[test]
fn finds_the_least_nonce() {
    let Some(gpu) = devices().first() else { return };
    for unrolled in [false, true] {
        for bits in [0, 1, 7, 8, 9, 16, 17] {
            let state = keccak(&[bits as u8]);
            let on_cpu = |nonces| Cpu::default().grind(&state, bits, nonces, &|_| {}).unwrap();
            let least = on_cpu(0..u32::MAX).unwrap();
            let top = u32::MAX - 1000..u32::MAX;
            for nonces in [0..1 << 31, 0..least, 0..least + 1, least + 1..1 << 31, 5..5, top] {
                let found = gpu.least_nonce(&state, bits, nonces.clone(), unrolled, &|_| {});
                assert_eq!(found.unwrap(), on_cpu(nonces), "{bits} bits");
            }
        }
    }
}
