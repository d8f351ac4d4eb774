use extfield_prover::engine::{Cpu, Engine, Puzzle, keccak};

use super::devices;

#[test]
fn finds_the_least_nonce() {
    let Some(gpu) = devices().first() else { return };
    for (unrolled, wide) in [(false, false), (false, true), (true, false), (true, true)] {
        for bits in [0, 1, 7, 8, 9, 16, 17] {
            let puzzle = Puzzle { state: keccak(&[bits as u8]), bits, wide };
            let on_cpu = |nonces| Cpu::default().grind(&puzzle, nonces, &|_| {}).unwrap();
            let least = on_cpu(0..1 << 31).unwrap();
            let top = if wide { (5 << 32) - 100..6 << 32 } else { (1 << 32) - 1000..1 << 32 };
            for nonces in [0..1 << 31, 0..least, 0..least + 1, least + 1..1 << 31, 5..5, top] {
                let found = gpu.least_nonce(&puzzle, nonces.clone(), unrolled, &|_| {});
                assert_eq!(found.unwrap(), on_cpu(nonces), "{bits} bits");
            }
        }
    }
}
