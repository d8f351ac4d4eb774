// LAYERS layers of the number-theoretic transform, in registers.
//
// With rows in bit-reversed order, block b of any m rows holds each column modulo X^m - point(b).
// A layer splits it into blocks 2b and 2b + 1 with the one twiddle point(2b). Rows lie end to end,
// so neighbouring threads touch neighbouring words in every layer. The host appends `split` and
// the `_all` functions, which call the functions below with constant indices.

struct Parameters {
    threads: u32,
    // The values in one of the 2^LAYERS parts of a block.
    part: u32,
    // The index of the buffer's first block in the whole codeword.
    first_block: u32,
    // Whether every block starts as the message, and not as what the buffer holds.
    from_message: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> codeword: array<u32>;
@group(0) @binding(1) var<storage, read_write> message: array<u32>;
// point(2b) in Montgomery form, for each b below 2^TABLE_BITS, then for those b times 2^TABLE_BITS.
@group(0) @binding(2) var<storage, read_write> twiddles: array<u32>;

var<private> x: array<u32, 1u << LAYERS>;
var<private> block: u32;
var<private> offset: u32;
var<private> start: u32;

// The point of a row is multiplicative over the bits of its index.
fn twiddle(layer: u32, index: u32) -> u32 {
    const TABLE = 1u << TABLE_BITS;
    let first = (p.first_block + block) << layer;
    return montgomery(twiddles[first % TABLE + index], twiddles[TABLE + first / TABLE]);
}

fn butterfly(low: u32, high: u32, factor: u32) {
    let product = montgomery(x[high], factor);
    x[high] = sub(x[low], product);
    x[low] = add(x[low], product);
}

fn load_message(i: u32) {
    x[i] = message[offset + i * p.part];
}

fn load_codeword(i: u32) {
    x[i] = codeword[start + i * p.part];
}

fn store(i: u32) {
    codeword[start + i * p.part] = x[i];
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    if thread_index(thread) >= p.threads {
        return;
    }
    block = thread_index(thread) / p.part;
    offset = thread_index(thread) % p.part;
    start = ((block * p.part) << LAYERS) + offset;
    if p.from_message != 0 {
        load_message_all();
    } else {
        load_codeword_all();
    }
    split();
    store_all();
}
