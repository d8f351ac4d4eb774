// One layer of the circle FFT or its inverse, between two buffers.

struct Parameters {
    count: u32,
    node: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(1) var<storage, read_write> lows: array<u32>;
@group(0) @binding(2) var<storage, read_write> highs: array<u32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let at = thread_index(thread);
    if at < p.count {
        let pair = mix_pair(lows[at], highs[at], twiddles[p.node]);
        lows[at] = pair.x;
        highs[at] = pair.y;
    }
}
