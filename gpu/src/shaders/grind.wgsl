// One try of a proof of work to a thread: keccak256(state || nonce).

struct Parameters {
    // The transcript's state.
    low: vec4<u32>,
    high: vec4<u32>,
    // The bits of the hash's first lane that must be zero.
    mask: Lane,
    // The lower and the upper half of the first nonce.
    first: vec2<u32>,
    count: u32,
    // 1 if a nonce has 8 bytes, and 0 if it has 4.
    wide: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> least: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let offset = thread_index(thread);
    // A thread gives up only for a lower nonce, so the result does not depend on their order.
    if offset >= p.count || offset > atomicLoad(&least) {
        return;
    }
    let nonce = swap_bytes(p.first.x + offset);
    s[0] = p.low.xy;
    s[1] = p.low.zw;
    s[2] = p.high.xy;
    s[3] = p.high.zw;
    s[4] = select(Lane(nonce, 1), Lane(swap_bytes(p.first.y), nonce), p.wide != 0);
    s[5].x = p.wide;
    s[16].y = 0x80000000;
    permute();
    if all((s[0] & p.mask) == Lane()) {
        atomicMin(&least, offset);
    }
}
