// Mersenne31, its extensions, and the circle. CM31 is a + bi with i^2 = -1, and QM31 is a + bu over
// that, with u^2 = 2 + i. A point of the circle is a CM31 number, and points add by multiplying.

alias Cm31 = vec2<u32>;
alias Qm31 = vec4<u32>;

fn negate(a: u32, when: bool) -> u32 {
    return select(a, sub(0, a), when);
}

fn halve(a: u32) -> u32 {
    return (a >> 1) | ((a & 1) << 30);
}

// By Fermat: P - 2 is twenty-nine ones, a zero and a one.
fn invert(a: u32) -> u32 {
    var power = a;
    for (var i = 0u; i < 28; i++) {
        power = mul(mul(power, power), a);
    }
    power = mul(power, power);
    return mul(mul(power, power), a);
}

fn c_mul(a: Cm31, b: Cm31) -> Cm31 {
    return Cm31(sub(mul(a.x, b.x), mul(a.y, b.y)), add(mul(a.x, b.y), mul(a.y, b.x)));
}

fn conjugate(a: Cm31) -> Cm31 {
    return Cm31(a.x, sub(0, a.y));
}

fn times_u_squared(a: Cm31) -> Cm31 {
    return Cm31(sub(add(a.x, a.x), a.y), add(add(a.y, a.y), a.x));
}

fn q_add(a: Qm31, b: Qm31) -> Qm31 {
    return min(a + b, a + b - P);
}

fn q_sub(a: Qm31, b: Qm31) -> Qm31 {
    return min(a - b, a - b + P);
}

fn q_scale(a: Qm31, b: u32) -> Qm31 {
    return Qm31(mul(a.x, b), mul(a.y, b), mul(a.z, b), mul(a.w, b));
}

fn q_mul(a: Qm31, b: Qm31) -> Qm31 {
    let low = Qm31(c_mul(a.xy, b.xy), c_mul(a.xy, b.zw));
    return q_add(low, Qm31(times_u_squared(c_mul(a.zw, b.zw)), c_mul(a.zw, b.xy)));
}
