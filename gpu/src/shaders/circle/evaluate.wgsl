// Columns at one point, from their coefficients. A thread sums one run of rows of one column.

struct Parameters {
    threads: u32,
    width: u32,
    run: u32,
    // The index of the buffer's first run in the whole matrix.
    first_run: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> coefficients: array<u32>;
// The basis within a run, then a factor for each bit of a run's index.
@group(0) @binding(1) var<storage, read_write> basis: array<Qm31>;
@group(0) @binding(2) var<storage, read_write> sums: array<Qm31>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    if thread_index(thread) >= p.threads {
        return;
    }
    let run = thread_index(thread) / p.width;
    let at = run * p.run * p.width + thread_index(thread) % p.width;
    var sum = Qm31();
    for (var row = 0u; row < p.run; row++) {
        sum = q_add(sum, q_scale(basis[row], coefficients[at + row * p.width]));
    }
    for (var bits = p.first_run + run; bits != 0; bits &= bits - 1) {
        sum = q_mul(sum, basis[p.run + firstTrailingBit(bits)]);
    }
    sums[p.first_run * p.width + thread_index(thread)] = sum;
}
