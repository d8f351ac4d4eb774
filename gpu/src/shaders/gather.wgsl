// Collects scattered items of `words` words each.

struct Parameters {
    first: u32,
    count: u32,
    words: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> source: array<u32>;
// An item's index in `source`, and in `gathered`.
@group(0) @binding(1) var<storage, read_write> moves: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> gathered: array<u32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let item = thread_index(thread) / p.words;
    if item < p.count {
        let at = moves[p.first + item] * p.words + thread_index(thread) % p.words;
        gathered[at.y] = source[at.x];
    }
}
