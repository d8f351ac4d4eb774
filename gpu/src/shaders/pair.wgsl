// The message of a node: two digests with no gap, though they may end inside a word.

var<private> left: Digest;
var<private> right: Digest;

// An index below zero has wrapped, and so is past the end too.
fn right_word(at: u32) -> u32 {
    return select(0u, right[min(at, WORDS - 1)], at < WORDS);
}

fn word(at: u32) -> u32 {
    const SHIFT = 8 * (DIGEST_BYTES % 4);
    let beyond = at - DIGEST_BYTES / 4;
    // Two shifts, since one by 32 would shift by nothing.
    let carried = (right_word(beyond - 1) >> 1) >> (31 - SHIFT);
    return select(0u, left[min(at, WORDS - 1)], at < WORDS) | (right_word(beyond) << SHIFT) | carried;
}

fn parent() -> Digest {
    return truncate(hash(2 * DIGEST_BYTES));
}
