// LAYERS layers of the circle FFT or its inverse, in registers. The host appends `split` and the
// `_all` functions, which call the functions below with constant indices.

struct Parameters {
    threads: u32,
    // The values in one of the 2^LAYERS parts of a block.
    part: u32,
    // The node above the buffer's first block.
    first_node: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(1) var<storage, read_write> values: array<u32>;

var<private> x: array<u32, 1u << LAYERS>;
var<private> node: u32;
var<private> start: u32;

fn twiddle(layer: u32, index: u32) -> u32 {
    return twiddles[(node << layer) + index];
}

fn butterfly(low: u32, high: u32, factor: u32) {
    let pair = mix_pair(x[low], x[high], factor);
    x[low] = pair.x;
    x[high] = pair.y;
}

fn load(i: u32) {
    x[i] = values[start + i * p.part];
}

fn store(i: u32) {
    values[start + i * p.part] = x[i];
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    if thread_index(thread) >= p.threads {
        return;
    }
    let block = thread_index(thread) / p.part;
    node = p.first_node + block;
    start = ((block * p.part) << LAYERS) + thread_index(thread) % p.part;
    load_all();
    split();
    store_all();
}
