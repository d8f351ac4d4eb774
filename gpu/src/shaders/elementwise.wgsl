// a = a + b, a - b or a * b.

struct Parameters {
    len: u32,
    operation: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> a: array<u32>;
@group(0) @binding(1) var<storage, read_write> b: array<u32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let at = thread_index(thread);
    if at < p.len {
        switch p.operation {
            case 0u: { a[at] = add(a[at], b[at]); }
            case 1u: { a[at] = sub(a[at], b[at]); }
            default: { a[at] = mul(a[at], b[at]); }
        }
    }
}
