use super::devices;
use crate::plan::random_values;
use crate::{Operation, Prime, cpu};

const LENGTHS: [usize; 9] = [0, 1, 2, 3, 128, 129, 2048, 2049, 9001];

/// Random values, after some that bring carries and reductions to their limits.
fn values(prime: Prime, len: usize, seed: u64) -> Vec<u32> {
    let edges = [prime.order() - 1, 1, 0xffff, 0x1_0000, prime.order() - 2];
    let edges = edges.into_iter().flat_map(|edge| vec![edge; seed as usize]);
    edges.chain(random_values(prime.order(), len, seed)).take(len).collect()
}

fn pair(prime: Prime, len: usize) -> [Vec<u32>; 2] {
    let mut b = values(prime, len, 2);
    b.iter_mut().skip(7).step_by(50).for_each(|value| *value = 0);
    [values(prime, len, 1), b]
}

#[test]
fn twins_agree_with_integer_arithmetic() {
    for &prime in Prime::ALL {
        let ([a, b], p) = (pair(prime, 9001), u128::from(prime.order()));
        let each = |with: &[u32], apply: &dyn Fn(u128, u128) -> u128| -> Vec<u32> {
            a.iter().zip(with).map(|(&x, &y)| (apply(x.into(), y.into()) % p) as u32).collect()
        };
        let twin = |operation| cpu::elementwise(prime, operation, &a, &b).unwrap();
        assert_eq!(twin(Operation::Add), each(&b, &|x, y| x + y));
        assert_eq!(twin(Operation::Sub), each(&b, &|x, y| x + p - y));
        assert_eq!(twin(Operation::Mul), each(&b, &|x, y| x * y));
        let sum: u128 = each(&b, &|x, y| x * y).into_iter().map(u128::from).sum();
        assert_eq!(u128::from(cpu::dot(prime, &a, &b).unwrap()), sum % p);
        assert_eq!(each(&cpu::invert(prime, &a).unwrap(), &|x, y| x * y), vec![1; a.len()]);
    }
}

#[test]
fn kernels_agree_with_their_twins() {
    for gpu in devices() {
        for (&prime, len) in Prime::ALL.iter().flat_map(|prime| LENGTHS.map(|len| (prime, len))) {
            let [a, b] = pair(prime, len);
            for operation in [Operation::Add, Operation::Sub, Operation::Mul] {
                let expected = cpu::elementwise(prime, operation, &a, &b).unwrap();
                assert_eq!(gpu.elementwise(prime, operation, &a, &b).unwrap(), expected);
            }
            assert_eq!(gpu.dot(prime, &a, &b).unwrap(), cpu::dot(prime, &a, &b).unwrap());
            assert_eq!(gpu.invert(prime, &a).unwrap(), cpu::invert(prime, &a).unwrap());
        }
    }
}

#[test]
fn a_dispatch_may_exceed_one_dimension() {
    let Some(gpu) = devices().first() else { return };
    let (prime, add) = (Prime::BabyBear, Operation::Add);
    let [a, b] = pair(prime, (1 << 23) + 1);
    let sums = gpu.elementwise(prime, add, &a, &b).unwrap();
    assert!(sums == cpu::elementwise(prime, add, &a, &b).unwrap());
}

#[test]
fn bad_vectors_are_refused() {
    let (prime, order) = (Prime::KoalaBear, Prime::KoalaBear.order());
    let faults = [
        cpu::invert(prime, &[1, 0]).unwrap_err().to_string(),
        cpu::dot(prime, &[1, 2], &[1]).unwrap_err().to_string(),
        cpu::elementwise(prime, Operation::Add, &[1], &[order]).unwrap_err().to_string(),
    ];
    assert!(faults[0].starts_with("value 1 is 0"));
    assert_eq!(faults[1], "the vectors have 2 and 1 values");
    assert!(faults[2].starts_with("value 0 is 2130706433"));
    for gpu in devices() {
        assert_eq!(gpu.invert(prime, &[1, 0]).unwrap_err().to_string(), faults[0]);
        assert_eq!(gpu.dot(prime, &[1, 2], &[1]).unwrap_err().to_string(), faults[1]);
        let sum = gpu.elementwise(prime, Operation::Add, &[1], &[order]);
        assert_eq!(sum.unwrap_err().to_string(), faults[2]);
    }
}
