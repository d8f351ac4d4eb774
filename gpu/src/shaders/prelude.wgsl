// What every kernel shares. The host prepends THREADS, GROUPS_ACROSS and each kernel's own constants.

// A dispatch is two-dimensional only because one dimension holds too few workgroups. Its width is
// a constant, since on DirectX 12 `num_workgroups` is right only in the entry point's own body.
struct Thread {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
}

fn group_index(thread: Thread) -> u32 {
    return thread.group.y * GROUPS_ACROSS + thread.group.x;
}

fn thread_index(thread: Thread) -> u32 {
    return group_index(thread) * THREADS + thread.local;
}

fn swap_bytes(x: u32) -> u32 {
    return (x << 24) | ((x & 0xff00) << 8) | ((x >> 8) & 0xff00) | (x >> 24);
}
