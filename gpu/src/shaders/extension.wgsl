// Polynomials of degree below DEGREE, where X^DEGREE is REDUCTION (in Montgomery form).

alias Element = array<u32, DEGREE>;

fn element_add(a: Element, b: Element) -> Element {
    var sum: Element;
    for (var i = 0u; i < DEGREE; i++) {
        sum[i] = add(a[i], b[i]);
    }
    return sum;
}

fn element_sub(a: Element, b: Element) -> Element {
    var difference: Element;
    for (var i = 0u; i < DEGREE; i++) {
        difference[i] = sub(a[i], b[i]);
    }
    return difference;
}

fn element_scale(a: Element, b: u32) -> Element {
    let factor = montgomery(b, R_SQUARED);
    var product: Element;
    for (var i = 0u; i < DEGREE; i++) {
        product[i] = montgomery(a[i], factor);
    }
    return product;
}

// Horner's rule over the coefficients of b.
fn element_mul(a: Element, b: Element) -> Element {
    var product: Element;
    for (var step = 1u; step <= DEGREE; step++) {
        var next = element_scale(a, b[DEGREE - step]);
        for (var i = 0u; i < DEGREE; i++) {
            next[i] = add(next[i], montgomery(product[DEGREE - 1], REDUCTION[i]));
        }
        for (var i = 1u; i < DEGREE; i++) {
            next[i] = add(next[i], product[i - 1]);
        }
        product = next;
    }
    return product;
}
