// Polynomials of degree below DEGREE, where X^DEGREE is REDUCTION (in Montgomery form).
// The host repeats each `@each` line with every index below DEGREE in place of `#`.

alias Element = array<u32, DEGREE>;

fn element_add(a: Element, b: Element) -> Element {
    var sum: Element;
    @each sum[#] = add(a[#], b[#]);
    return sum;
}

fn element_sub(a: Element, b: Element) -> Element {
    var difference: Element;
    @each difference[#] = sub(a[#], b[#]);
    return difference;
}

fn element_scale(a: Element, b: u32) -> Element {
    let factor = montgomery(b, R_SQUARED);
    var product: Element;
    @each product[#] = montgomery(a[#], factor);
    return product;
}

fn times_x(a: Element) -> Element {
    var product: Element;
    @each product[#] = select(0u, a[(# + DEGREE - 1) % DEGREE], # > 0);
    @each product[#] = add(product[#], montgomery(a[DEGREE - 1], REDUCTION[#]));
    return product;
}

// Horner's rule over the coefficients of b.
fn element_mul(a: Element, b: Element) -> Element {
    var product: Element;
    for (var step = 1u; step <= DEGREE; step++) {
        product = element_add(times_x(product), element_scale(a, b[DEGREE - step]));
    }
    return product;
}
