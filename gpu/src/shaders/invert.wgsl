// Batch inversion on a heap whose leaves are the values: products going up, one inversion at the
// root, and going down each child takes its parent's inverse times its sibling.

struct Parameters {
    // The parents in this level.
    nodes: u32,
    // Nodes from here on are padding, and count as one.
    end: u32,
    down: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> heap: array<u32>;

// By Fermat's little theorem.
fn invert(value: u32) -> u32 {
    var power = 1u;
    for (var bit = 1u << 30; bit > 0; bit >>= 1) {
        power = mul(mul(power, power), select(1u, value, ((P - 2) & bit) != 0));
    }
    return power;
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    if thread_index(thread) >= p.nodes {
        return;
    }
    let node = p.nodes + thread_index(thread);
    let left = select(1u, heap[2 * node], 2 * node < p.end);
    let right = select(1u, heap[2 * node + 1], 2 * node + 1 < p.end);
    if p.down != 0 {
        heap[2 * node] = mul(heap[node], right);
        heap[2 * node + 1] = mul(heap[node], left);
    } else if node == 1 {
        heap[node] = invert(mul(left, right));
    } else {
        heap[node] = mul(left, right);
    }
}
