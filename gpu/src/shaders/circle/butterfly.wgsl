// From a + b * t and a - b * t to a and b if INVERSE, where the factor is 1 / t. Else the other way.

fn mix_pair(low: u32, high: u32, factor: u32) -> vec2<u32> {
    if INVERSE != 0 {
        return vec2(halve(add(low, high)), halve(mul(sub(low, high), factor)));
    }
    let product = mul(high, factor);
    return vec2(add(low, product), sub(low, product));
}
