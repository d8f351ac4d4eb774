// A tree lies in one buffer as a heap: node 1 is the root, and 2i and 2i + 1 are the children of
// node i. A digest is DIGEST_BYTES long, and padded with zeros to whole words.

const WORDS = (DIGEST_BYTES + 3) / 4;
const LAST_MASK = 0xffffffffu >> (8 * (4 * WORDS - DIGEST_BYTES));

alias Digest = array<u32, WORDS>;

@group(0) @binding(0) var<storage, read_write> tree: array<Digest>;

fn truncate(full: array<u32, 8>) -> Digest {
    var digest: Digest;
    for (var i = 0u; i < WORDS; i++) {
        digest[i] = full[i];
    }
    digest[WORDS - 1] &= LAST_MASK;
    return digest;
}
