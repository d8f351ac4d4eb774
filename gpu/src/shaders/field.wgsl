// Arithmetic modulo any odd P below 2^31. Data stays canonical; only constant factors are in
// Montgomery form. Needs P, P_INVERSE (modulo 2^32) and R_SQUARED (2^64 modulo P).

fn add(a: u32, b: u32) -> u32 {
    return min(a + b, a + b - P);
}

fn sub(a: u32, b: u32) -> u32 {
    return min(a - b, a - b + P);
}

// a * b / 2^32.
fn montgomery(a: u32, b: u32) -> u32 {
    return sub(mul_high(a, b), mul_high(a * b * P_INVERSE, P));
}

fn mul(a: u32, b: u32) -> u32 {
    if P == 0x7fffffff {
        // Here 2^31 is 1.
        return add((a * b) & P, (mul_high(a, b) << 1) | ((a * b) >> 31));
    }
    return montgomery(montgomery(a, b), R_SQUARED);
}
