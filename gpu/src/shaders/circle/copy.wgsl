// Copies columns from one matrix to another. The source's rows repeat after `period` of them.

struct Parameters {
    threads: u32,
    columns: u32,
    period: u32,
    source_start: u32,
    source_width: u32,
    copy_start: u32,
    copy_width: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> copy: array<u32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    if thread_index(thread) < p.threads {
        let row = thread_index(thread) / p.columns;
        let column = thread_index(thread) % p.columns;
        copy[p.copy_start + row * p.copy_width + column] =
            source[p.source_start + (row & (p.period - 1)) * p.source_width + column];
    }
}
