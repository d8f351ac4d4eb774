// Keccak-256 or SHA3-256, by PADDING, of the message whose little-endian words `word` gives.
// `word` gives zeros after its end.

const RATE = 136u;

fn padded(at: u32, bytes: u32) -> u32 {
    return word(at) | select(0u, PADDING << (8 * (bytes % 4)), at == bytes / 4);
}

fn padded_lane(at: u32, bytes: u32) -> Lane {
    return Lane(padded(at, bytes), padded(at + 1, bytes));
}

fn hash(bytes: u32) -> array<u32, 8> {
    s = array<Lane, 25>();
    for (var block = 0u; block <= bytes / RATE; block++) {
        let at = block * (RATE / 4);
        s[0] ^= padded_lane(at, bytes);
        s[1] ^= padded_lane(at + 2, bytes);
        s[2] ^= padded_lane(at + 4, bytes);
        s[3] ^= padded_lane(at + 6, bytes);
        s[4] ^= padded_lane(at + 8, bytes);
        s[5] ^= padded_lane(at + 10, bytes);
        s[6] ^= padded_lane(at + 12, bytes);
        s[7] ^= padded_lane(at + 14, bytes);
        s[8] ^= padded_lane(at + 16, bytes);
        s[9] ^= padded_lane(at + 18, bytes);
        s[10] ^= padded_lane(at + 20, bytes);
        s[11] ^= padded_lane(at + 22, bytes);
        s[12] ^= padded_lane(at + 24, bytes);
        s[13] ^= padded_lane(at + 26, bytes);
        s[14] ^= padded_lane(at + 28, bytes);
        s[15] ^= padded_lane(at + 30, bytes);
        s[16] ^= padded_lane(at + 32, bytes);
        s[16].y ^= select(0u, 0x80000000u, block == bytes / RATE);
        for (var i = 0u; i < 24; i++) {
            keccak_round(ROUND_CONSTANTS[i]);
        }
    }
    return array(s[0].x, s[0].y, s[1].x, s[1].y, s[2].x, s[2].y, s[3].x, s[3].y);
}
