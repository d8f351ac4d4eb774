// The high half of a product, from 16-bit limbs. No sum overflows: (2^16 - 1)^2 + 2^16 < 2^32.

fn mul_high(a: u32, b: u32) -> u32 {
    let x = vec2(a & 0xffff, a >> 16);
    let y = vec2(b & 0xffff, b >> 16);
    let first = x.y * y.x + ((x.x * y.x) >> 16);
    let second = x.x * y.y + (first & 0xffff);
    return x.y * y.y + (first >> 16) + (second >> 16);
}
