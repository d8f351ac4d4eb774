// Takes a multiple of the vanishing polynomial away, which leaves a codeword that FRI can fold.

struct Parameters {
    lambda: Qm31,
    rows: u32,
    first_leaf: u32,
    log_rows: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(1) var<storage, read_write> values: array<Qm31>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let row = thread_index(thread);
    if row < p.rows {
        values[row] = q_sub(values[row], q_scale(p.lambda, coordinate(p.first_leaf + row, p.log_rows)));
    }
}
