// One level of a tree, a node to a thread.

struct Parameters {
    nodes: u32,
}

var<immediate> p: Parameters;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    if thread_index(thread) < p.nodes {
        let node = p.nodes + thread_index(thread);
        left = tree[2 * node];
        right = tree[2 * node + 1];
        tree[node] = parent();
    }
}
