// Several levels of a tree. A workgroup passes each level to the next through its own memory.

struct Parameters {
    // In the lowest level to be made.
    nodes: u32,
    levels: u32,
}

var<immediate> p: Parameters;

var<workgroup> below: array<Digest, THREADS>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    if thread_index(thread) < p.nodes {
        left = tree[2 * (p.nodes + thread_index(thread))];
        right = tree[2 * (p.nodes + thread_index(thread)) + 1];
    }
    for (var level = 0u; level < p.levels; level++) {
        let at = group_index(thread) * (THREADS >> level) + thread.local;
        if thread.local < (THREADS >> level) && at < (p.nodes >> level) {
            let digest = parent();
            tree[(p.nodes >> level) + at] = digest;
            below[thread.local] = digest;
        }
        workgroupBarrier();
        left = below[(2 * thread.local) % THREADS];
        right = below[(2 * thread.local + 1) % THREADS];
        workgroupBarrier();
    }
}
