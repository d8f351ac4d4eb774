// The DEEP quotient, a row to a thread. A first run leaves the norm of each row's denominator in a
// heap, and the second finds its inverse there.

struct Parameters {
    rows: u32,
    first_leaf: u32,
    width: u32,
    log_rows: u32,
    inverted: u32,
}

struct Batch {
    x: Qm31,
    y: Qm31,
    scale: Qm31,
    slope: Qm31,
    claim: Qm31,
}

struct Deep {
    batches: array<Batch, 4>,
    powers: array<Qm31>,
}

var<immediate> p: Parameters;
@group(0) @binding(1) var<storage, read_write> deep: Deep;
@group(0) @binding(2) var<storage, read_write> trace: array<u32>;
@group(0) @binding(3) var<storage, read_write> quotient: array<Qm31>;
@group(0) @binding(4) var<storage, read_write> norms: array<u32>;
@group(0) @binding(5) var<storage, read_write> values: array<Qm31>;
// Each value times the vanishing polynomial.
@group(0) @binding(6) var<storage, read_write> overlaps: array<Qm31>;

fn real(batch: u32, at: Cm31) -> Qm31 {
    let x = q_add(q_scale(deep.batches[batch].x, at.x), q_scale(deep.batches[batch].y, at.y));
    return q_sub(Qm31(1, 0, 0, 0), x);
}

fn imaginary(batch: u32, at: Cm31) -> Qm31 {
    return q_sub(q_scale(deep.batches[batch].y, at.x), q_scale(deep.batches[batch].x, at.y));
}

fn term(index: u32, ratio: Qm31, row: Qm31) -> Qm31 {
    let batch = deep.batches[index];
    return q_mul(q_sub(batch.scale, q_mul(batch.slope, ratio)), q_sub(row, batch.claim));
}

fn chunk(columns: Qm31) -> Qm31 {
    let low = q_add(q_scale(deep.powers[0], columns.x), q_scale(deep.powers[1], columns.y));
    return q_add(low, q_add(q_scale(deep.powers[2], columns.z), q_scale(deep.powers[3], columns.w)));
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let row = thread_index(thread);
    if row >= p.rows {
        return;
    }
    let at = row_point(p.first_leaf + row);
    let reals = array(real(0, at), real(1, at));
    let both = q_mul(reals[0], reals[1]);
    let other = Qm31(both.xy, sub(0, both.z), sub(0, both.w));
    let complex = q_mul(both, other).xy;
    if p.inverted == 0 {
        norms[p.rows + row] = c_mul(complex, conjugate(complex)).x;
        return;
    }
    let inverse = q_mul(other, q_scale(Qm31(conjugate(complex), 0, 0), norms[p.rows + row]));
    let own = q_mul(imaginary(0, at), q_mul(inverse, reals[1]));
    let next = q_mul(imaginary(1, at), q_mul(inverse, reals[0]));

    var columns = Qm31();
    for (var column = 0u; column < p.width; column++) {
        columns = q_add(columns, q_scale(deep.powers[column], trace[row * p.width + column]));
    }
    let value = q_add(
        q_add(term(0, own, columns), term(1, next, columns)),
        q_add(term(2, own, chunk(quotient[2 * row])), term(3, own, chunk(quotient[2 * row + 1]))));
    values[row] = value;
    overlaps[row] = q_scale(value, coordinate(p.first_leaf + row, p.log_rows));
}
