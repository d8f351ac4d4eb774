// Keccak-f[1600], one state to a thread. A lane is its low and its high word. Every index into
// the state is a constant, so that it stays in registers.

alias Lane = vec2<u32>;

const ROUND_CONSTANTS = array<Lane, 24>(
    Lane(0x00000001, 0x00000000), Lane(0x00008082, 0x00000000), Lane(0x0000808a, 0x80000000),
    Lane(0x80008000, 0x80000000), Lane(0x0000808b, 0x00000000), Lane(0x80000001, 0x00000000),
    Lane(0x80008081, 0x80000000), Lane(0x00008009, 0x80000000), Lane(0x0000008a, 0x00000000),
    Lane(0x00000088, 0x00000000), Lane(0x80008009, 0x00000000), Lane(0x8000000a, 0x00000000),
    Lane(0x8000808b, 0x00000000), Lane(0x0000008b, 0x80000000), Lane(0x00008089, 0x80000000),
    Lane(0x00008003, 0x80000000), Lane(0x00008002, 0x80000000), Lane(0x00000080, 0x80000000),
    Lane(0x0000800a, 0x00000000), Lane(0x8000000a, 0x80000000), Lane(0x80008081, 0x80000000),
    Lane(0x00008080, 0x80000000), Lane(0x80000001, 0x00000000), Lane(0x80008008, 0x80000000),
);

var<private> s: array<Lane, 25>;

// To the left, by a constant that is no multiple of 32.
fn rotate(lane: Lane, bits: u32) -> Lane {
    let x = select(lane, lane.yx, bits > 32);
    return (x << vec2(bits % 32)) | (x.yx >> vec2(32 - bits % 32));
}

fn keccak_round(constant: Lane) {
    // Theta.
    let c0 = s[0] ^ s[5] ^ s[10] ^ s[15] ^ s[20];
    let c1 = s[1] ^ s[6] ^ s[11] ^ s[16] ^ s[21];
    let c2 = s[2] ^ s[7] ^ s[12] ^ s[17] ^ s[22];
    let c3 = s[3] ^ s[8] ^ s[13] ^ s[18] ^ s[23];
    let c4 = s[4] ^ s[9] ^ s[14] ^ s[19] ^ s[24];
    let d0 = c4 ^ rotate(c1, 1);
    let d1 = c0 ^ rotate(c2, 1);
    let d2 = c1 ^ rotate(c3, 1);
    let d3 = c2 ^ rotate(c4, 1);
    let d4 = c3 ^ rotate(c0, 1);
    // Rho and pi.
    let b0 = s[0] ^ d0;
    let b1 = rotate(s[6] ^ d1, 44);
    let b2 = rotate(s[12] ^ d2, 43);
    let b3 = rotate(s[18] ^ d3, 21);
    let b4 = rotate(s[24] ^ d4, 14);
    let b5 = rotate(s[3] ^ d3, 28);
    let b6 = rotate(s[9] ^ d4, 20);
    let b7 = rotate(s[10] ^ d0, 3);
    let b8 = rotate(s[16] ^ d1, 45);
    let b9 = rotate(s[22] ^ d2, 61);
    let b10 = rotate(s[1] ^ d1, 1);
    let b11 = rotate(s[7] ^ d2, 6);
    let b12 = rotate(s[13] ^ d3, 25);
    let b13 = rotate(s[19] ^ d4, 8);
    let b14 = rotate(s[20] ^ d0, 18);
    let b15 = rotate(s[4] ^ d4, 27);
    let b16 = rotate(s[5] ^ d0, 36);
    let b17 = rotate(s[11] ^ d1, 10);
    let b18 = rotate(s[17] ^ d2, 15);
    let b19 = rotate(s[23] ^ d3, 56);
    let b20 = rotate(s[2] ^ d2, 62);
    let b21 = rotate(s[8] ^ d3, 55);
    let b22 = rotate(s[14] ^ d4, 39);
    let b23 = rotate(s[15] ^ d0, 41);
    let b24 = rotate(s[21] ^ d1, 2);
    // Chi and iota.
    s[0] = b0 ^ (~b1 & b2) ^ constant;
    s[1] = b1 ^ (~b2 & b3);
    s[2] = b2 ^ (~b3 & b4);
    s[3] = b3 ^ (~b4 & b0);
    s[4] = b4 ^ (~b0 & b1);
    s[5] = b5 ^ (~b6 & b7);
    s[6] = b6 ^ (~b7 & b8);
    s[7] = b7 ^ (~b8 & b9);
    s[8] = b8 ^ (~b9 & b5);
    s[9] = b9 ^ (~b5 & b6);
    s[10] = b10 ^ (~b11 & b12);
    s[11] = b11 ^ (~b12 & b13);
    s[12] = b12 ^ (~b13 & b14);
    s[13] = b13 ^ (~b14 & b10);
    s[14] = b14 ^ (~b10 & b11);
    s[15] = b15 ^ (~b16 & b17);
    s[16] = b16 ^ (~b17 & b18);
    s[17] = b17 ^ (~b18 & b19);
    s[18] = b18 ^ (~b19 & b15);
    s[19] = b19 ^ (~b15 & b16);
    s[20] = b20 ^ (~b21 & b22);
    s[21] = b21 ^ (~b22 & b23);
    s[22] = b22 ^ (~b23 & b24);
    s[23] = b23 ^ (~b24 & b20);
    s[24] = b24 ^ (~b20 & b21);
}
