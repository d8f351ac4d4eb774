// Linear combinations of elements, one for each table of coefficients and each item.

struct Parameters {
    tables: u32,
    items: u32,
    terms: u32,
    // The words in a source element: 1 or DEGREE.
    planes: u32,
    // The place of a term, in source elements.
    source_first: u32,
    source_table: u32,
    source_item: u32,
    source_term: u32,
    // The place of a result, in elements.
    out_first: u32,
    out_table: u32,
    out_item: u32,
    // Whether to add to what `out` holds.
    carry: u32,
}

var<immediate> p: Parameters;
@group(0) @binding(0) var<storage, read_write> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> coefficients: array<Element>;
@group(0) @binding(2) var<storage, read_write> out: array<Element>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let table = thread_index(thread) / p.items;
    let item = thread_index(thread) % p.items;
    if table >= p.tables {
        return;
    }
    let place = p.out_first + table * p.out_table + item * p.out_item;
    var sum: Element;
    if p.carry != 0 {
        sum = out[place];
    }
    for (var term = 0u; term < p.terms; term++) {
        let at = p.source_first + table * p.source_table + item * p.source_item + term * p.source_term;
        let coefficient = coefficients[table * p.terms + term];
        if p.planes == 1 {
            sum = element_add(sum, element_scale(coefficient, source[at]));
        } else {
            var value: Element;
            for (var i = 0u; i < DEGREE; i++) {
                value[i] = source[at * DEGREE + i];
            }
            sum = element_add(sum, element_mul(coefficient, value));
        }
    }
    out[place] = sum;
}
