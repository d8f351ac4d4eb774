// Hashes one row of big-endian values to a thread.

struct Parameters {
    rows: u32,
    width: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(1) var<storage, read_write> values: array<u32>;

var<private> row: u32;

fn word(at: u32) -> u32 {
    if at < p.width {
        return swap_bytes(values[row * p.width + at]);
    }
    return 0;
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    row = thread_index(thread);
    if row < p.rows {
        tree[p.rows + row] = truncate(hash(4 * p.width));
    }
}
