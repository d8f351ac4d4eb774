// A domain of N points is a heap of twiddles, whose leaves N to 2N - 1 stand for the rows and are
// not stored. The parent of two rows holds the y of the first. The node l + 1 levels above them
// holds the x of its first row's point, doubled l - 1 times. A second child has the negative.

@group(0) @binding(0) var<storage, read_write> twiddles: array<u32>;

// For the row at this leaf. From level 1 on, it vanishes on the domain of 2^level points.
fn coordinate(leaf: u32, level: u32) -> u32 {
    return negate(twiddles[leaf >> (level + 1)], ((leaf >> level) & 1) != 0);
}

fn row_point(leaf: u32) -> Cm31 {
    return Cm31(coordinate(leaf, 1), coordinate(leaf, 0));
}
