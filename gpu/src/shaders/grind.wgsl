// One try of a proof of work to a thread: keccak256(state || u32be(nonce)).

struct Parameters {
    // The transcript's state.
    low: vec4<u32>,
    high: vec4<u32>,
    first: u32,
    count: u32,
    // The bits of the first little-endian word that must be zero.
    mask: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> least: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let nonce = p.first + thread_index(thread);
    // A thread gives up only for a lower nonce, so the result does not depend on their order.
    if thread_index(thread) >= p.count || nonce > atomicLoad(&least) {
        return;
    }
    s[0] = p.low.xy;
    s[1] = p.low.zw;
    s[2] = p.high.xy;
    s[3] = p.high.zw;
    s[4] = Lane(swap_bytes(nonce), 1);
    s[16].y = 0x80000000;
    permute();
    if (s[0].x & p.mask) == 0 {
        atomicMin(&least, nonce);
    }
}
