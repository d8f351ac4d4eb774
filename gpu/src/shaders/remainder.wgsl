// Horner's rule on blocks of rows: the remainder of every column modulo X^m - y, for several y.

struct Parameters {
    // The values in m rows.
    len: u32,
    points: u32,
    blocks: u32,
    // From the source of one point to that of the next: zero if they share it.
    stride: u32,
    // Whether `out` holds the remainder of higher blocks.
    carry: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> source: array<u32>;
// In Montgomery form.
@group(0) @binding(1) var<storage, read_write> points: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let at = thread_index(thread);
    if at >= p.len * p.points {
        return;
    }
    let y = points[at / p.len];
    let first = at / p.len * p.stride + at % p.len;
    var sum = select(0u, out[at], p.carry != 0);
    for (var block = p.blocks; block > 0; block--) {
        sum = add(montgomery(sum, y), source[first + (block - 1) * p.len]);
    }
    out[at] = sum;
}
