// Adds, to each of the first `kept` values, those a multiple of `kept` after it.

struct Parameters {
    len: u32,
    kept: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> values: array<u32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    if thread_index(thread) < p.kept {
        var sum = 0u;
        for (var at = thread_index(thread); at < p.len; at += p.kept) {
            sum = add(sum, values[at]);
        }
        values[thread_index(thread)] = sum;
    }
}
