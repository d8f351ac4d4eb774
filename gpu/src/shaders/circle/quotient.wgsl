// The constraints of the wide Fibonacci sequence over the vanishing polynomial, a row to a thread,
// on twice the trace's rows. `air.rs` in the prover states them, from the highest power down.

struct Parameters {
    // The first two terms and the last, then one over the last row's selector at that row.
    known: vec4<u32>,
    first_point: Cm31,
    rows: u32,
    first_row: u32,
    width: u32,
    log_rows: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(1) var<storage, read_write> trace: array<u32>;
// The first two columns of every row.
@group(0) @binding(2) var<storage, read_write> starts: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read_write> powers: array<Qm31>;
@group(0) @binding(4) var<storage, read_write> quotient: array<Qm31>;

// Even rows step forward through a coset in bit-reversed order, and odd rows backward.
fn next_row(row: u32) -> u32 {
    let step = 1u << (32 - p.log_rows);
    let place = reverseBits(row >> 1);
    return (reverseBits(select(place + step, place - step, (row & 1) != 0)) << 1) | (row & 1);
}

fn term(power: u32, value: u32, expected: u32) -> Qm31 {
    return q_scale(powers[power], sub(value, expected));
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    if thread_index(thread) >= p.rows {
        return;
    }
    let at = thread_index(thread) * p.width;
    let row = p.first_row + thread_index(thread);
    var squares = vec2(mul(trace[at], trace[at]), mul(trace[at + 1], trace[at + 1]));
    var within = Qm31();
    for (var column = 2u; column < p.width; column++) {
        let value = trace[at + column];
        within = q_add(within, term(column - 2, value, add(squares.x, squares.y)));
        squares = vec2(squares.y, mul(value, value));
    }
    let next = starts[next_row(row)];
    let between = q_add(
        term(p.width - 2, next.x, add(squares.x, squares.y)),
        term(p.width - 1, next.y, add(squares.y, mul(next.x, next.x))));
    let first = q_add(term(p.width, trace[at], p.known.x), term(p.width + 1, trace[at + 1], p.known.y));
    let last = term(p.width + 2, trace[at + p.width - 1], p.known.z);

    // A row's selector is the vanishing polynomial times (x + 1) / y of the way from that row.
    let leaf = (2u << p.log_rows) + row;
    let vanishing = coordinate(leaf, p.log_rows);
    let from_first = c_mul(row_point(leaf), conjugate(p.first_point));
    let from_last = c_mul(row_point(leaf), p.first_point);
    let both = mul(from_first.y, from_last.y);
    let inverse = invert(mul(both, vanishing));
    let over_both = mul(inverse, vanishing);
    let is_first = mul(add(from_first.x, 1), mul(over_both, from_last.y));
    let is_last = mul(add(from_last.x, 1), mul(over_both, from_first.y));
    let is_any = mul(inverse, both);
    let is_not_last = sub(is_any, mul(is_last, p.known.w));
    quotient[thread_index(thread)] = q_add(
        q_add(q_scale(within, is_any), q_scale(between, is_not_last)),
        q_add(q_scale(first, is_first), q_scale(last, is_last)));
}
