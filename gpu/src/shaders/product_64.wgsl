// The high half of a product, on a device with 64-bit integers.

fn mul_high(a: u32, b: u32) -> u32 {
    return u32((u64(a) * u64(b)) >> 32);
}
