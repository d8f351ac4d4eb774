// Makes a domain's heap and that of its inverses, a node to a thread.

struct Parameters {
    depth: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(1) var<storage, read_write> inverses: array<u32>;
// Entry k has the order 2^k.
@group(0) @binding(2) var<storage, read_write> generators: array<Cm31>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let node = thread_index(thread);
    if node == 0 || (node >> p.depth) != 0 {
        return;
    }
    let bits = firstLeadingBit(node);
    // Doubling a generator gives the one before it.
    let skipped = select(1u, 0u, bits + 1 == p.depth);
    var sum = generators[bits + 2 + skipped];
    for (var bit = 0u; bit < bits; bit++) {
        if ((node >> bit) & 1) != 0 {
            sum = c_mul(sum, generators[bit + 1 + skipped]);
        }
    }
    twiddles[node] = select(sum.y, sum.x, skipped != 0);
    inverses[node] = invert(twiddles[node]);
}
