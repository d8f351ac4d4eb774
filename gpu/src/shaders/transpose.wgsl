// From columns in planes, as the prover holds a polynomial, to rows.

struct Parameters {
    rows: u32,
    width: u32,
    planes: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> columns: array<u32>;
@group(0) @binding(1) var<storage, read_write> rows: array<u32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let at = thread_index(thread);
    if at < p.rows * p.width {
        let column = at % p.width;
        let source = (column % p.planes) * (p.width / p.planes) + column / p.planes;
        rows[at] = columns[source * p.rows + at / p.width];
    }
}
