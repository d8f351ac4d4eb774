// Blake2s-256 (RFC 7693) of the message whose little-endian words `word` gives.
// The message is not empty, and `word` gives zeros after its end.

alias Row = vec4<u32>;

const IV_LOW = Row(0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a);
const IV_HIGH = Row(0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19);

var<private> v: array<Row, 4>;
var<private> m: array<u32, 16>;

fn rotate(x: Row, bits: u32) -> Row {
    return (x >> vec4(bits)) | (x << vec4(32 - bits));
}

// Half of G, on four columns at once.
fn half_mix(words: Row, first: u32, second: u32) {
    v[0] += v[1] + Row(m[words.x], m[words.y], m[words.z], m[words.w]);
    v[3] = rotate(v[3] ^ v[0], first);
    v[2] += v[3];
    v[1] = rotate(v[1] ^ v[2], second);
}

// The arguments are one row of the message schedule.
fn blake_round(a: Row, b: Row, c: Row, d: Row) {
    half_mix(Row(a.xz, b.xz), 16, 12);
    half_mix(Row(a.yw, b.yw), 8, 7);
    v = array(v[0], v[1].yzwx, v[2].zwxy, v[3].wxyz);
    half_mix(Row(c.xz, d.xz), 16, 12);
    half_mix(Row(c.yw, d.yw), 8, 7);
    v = array(v[0], v[1].wxyz, v[2].zwxy, v[3].yzwx);
}

fn hash(bytes: u32) -> array<u32, 8> {
    // The parameter block: a 32-byte digest, no key, sequential mode.
    var low = IV_LOW ^ Row(0x01010020, 0, 0, 0);
    var high = IV_HIGH;
    for (var done = 0u; done < bytes; done += 64) {
        for (var i = 0u; i < 16; i++) {
            m[i] = word(done / 4 + i);
        }
        let last = select(0u, 0xffffffffu, done + 64 >= bytes);
        v = array(low, high, IV_LOW, IV_HIGH ^ Row(min(done + 64, bytes), 0, last, 0));
        blake_round(Row(0, 1, 2, 3), Row(4, 5, 6, 7), Row(8, 9, 10, 11), Row(12, 13, 14, 15));
        blake_round(Row(14, 10, 4, 8), Row(9, 15, 13, 6), Row(1, 12, 0, 2), Row(11, 7, 5, 3));
        blake_round(Row(11, 8, 12, 0), Row(5, 2, 15, 13), Row(10, 14, 3, 6), Row(7, 1, 9, 4));
        blake_round(Row(7, 9, 3, 1), Row(13, 12, 11, 14), Row(2, 6, 5, 10), Row(4, 0, 15, 8));
        blake_round(Row(9, 0, 5, 7), Row(2, 4, 10, 15), Row(14, 1, 11, 12), Row(6, 8, 3, 13));
        blake_round(Row(2, 12, 6, 10), Row(0, 11, 8, 3), Row(4, 13, 7, 5), Row(15, 14, 1, 9));
        blake_round(Row(12, 5, 1, 15), Row(14, 13, 4, 10), Row(0, 7, 6, 3), Row(9, 2, 8, 11));
        blake_round(Row(13, 11, 7, 14), Row(12, 1, 3, 9), Row(5, 0, 15, 4), Row(8, 6, 2, 10));
        blake_round(Row(6, 15, 14, 9), Row(11, 3, 0, 8), Row(12, 2, 13, 7), Row(1, 4, 10, 5));
        blake_round(Row(10, 2, 8, 4), Row(7, 6, 1, 5), Row(15, 11, 9, 14), Row(3, 12, 13, 0));
        low ^= v[0] ^ v[2];
        high ^= v[1] ^ v[3];
    }
    return array(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
}
