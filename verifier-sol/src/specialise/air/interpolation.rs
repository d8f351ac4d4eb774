//! The constants that take a sumcheck round's values at 0, 1, 2 and so on to its coefficients.

pub fn inverse(prime: u32, value: u32) -> u32 {
    let (prime, value) = (u64::from(prime), u64::from(value));
    // One of the first multiples of the prime is one short of a multiple of the value.
    let multiple = (0..value).map(|k| k * prime + 1).find(|multiple| multiple % value == 0);
    (multiple.expect("the value is below the prime") / value) as u32
}

/// Row k has the weight of each value in coefficient k.
pub fn matrix(prime: u32, degree: usize) -> Vec<u32> {
    let p = u64::from(prime);
    // The polynomial that is 1 at this node and 0 at the others.
    let basis = |node: usize| {
        (0..=degree).filter(|&other| other != node).fold(vec![1], |before: Vec<u64>, other| {
            let distance = u64::from(inverse(prime, node.abs_diff(other) as u32));
            let scale = if node > other { distance } else { p - distance };
            let coefficient = |k: usize| before.get(k).copied().unwrap_or(0);
            let times_x = |k: usize| k.checked_sub(1).map_or(0, coefficient);
            let term = |k| (times_x(k) + (p - other as u64) * coefficient(k)) % p * scale % p;
            (0..=before.len()).map(term).collect()
        })
    };
    let bases: Vec<_> = (0..=degree).map(basis).collect();
    (0..=degree).flat_map(|k| bases.iter().map(move |basis| basis[k] as u32)).collect()
}
