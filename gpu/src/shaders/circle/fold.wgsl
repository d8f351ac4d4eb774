// One fold of FRI, a pair to a thread. The heap is that of the inverses.

struct Parameters {
    beta: Qm31,
    pairs: u32,
    first_node: u32,
    first_folded: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(1) var<storage, read_write> values: array<Qm31>;
@group(0) @binding(2) var<storage, read_write> folded: array<Qm31>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let pair = thread_index(thread);
    if pair < p.pairs {
        let low = values[2 * pair];
        let high = values[2 * pair + 1];
        let odd = q_scale(q_sub(low, high), twiddles[p.first_node + pair]);
        folded[p.first_folded + pair] = q_scale(q_add(q_add(low, high), q_mul(p.beta, odd)), halve(1));
    }
}
