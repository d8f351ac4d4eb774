//! Keccak-256 on as many messages as a register has words.

use std::ops::Range;

use super::simd::{Isa, Kernel, Simd};
use extfield_protocol::digest::Digest;
use extfield_protocol::puzzle::Puzzle;

/// The words that one permutation absorbs.
pub(super) const RATE_WORDS: usize = 17;

/// The round constants, from the shift register of FIPS 202, section 3.2.5.
const ROUND_CONSTANTS: [u64; 24] = {
    let (mut constants, mut register, mut step) = ([0; 24], 1u8, 0);
    while step < 24 * 7 {
        constants[step / 7] |= ((register & 1) as u64) << ((1 << (step % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x71);
        step += 1;
    }
    constants
};

/// The rotation of word `x + 5y`, from section 3.2.2.
const ROTATIONS: [u32; 25] = {
    let (mut rotations, mut x, mut y, mut t) = ([0; 25], 1, 0, 0);
    while t < 24 {
        rotations[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y, t) = (y, (2 * x + 3 * y) % 5, t + 1);
    }
    rotations
};

#[inline(always)]
fn round<S: Simd>(s: S, a: [S::W; 25], constant: u64) -> [S::W; 25] {
    let mut parity = [a[0]; 5];
    let mut rotated = parity;
    unroll!(x in [0, 1, 2, 3, 4] {
        parity[x] = s.xor3(s.xor3(a[x], a[x + 5], a[x + 10]), a[x + 15], a[x + 20]);
        rotated[x] = s.rotate(parity[x], 1);
    });
    let mut out = a;
    unroll!(y in [0, 1, 2, 3, 4] {
        let mut row = parity;
        unroll!(x in [0, 1, 2, 3, 4] {
            let column = (x + 3 * y) % 5;
            let word = s.xor3(parity[(column + 4) % 5], rotated[(column + 1) % 5], a[column + 5 * x]);
            row[x] = s.rotate(word, ROTATIONS[column + 5 * x]);
        });
        unroll!(x in [0, 1, 2, 3, 4] {
            out[x + 5 * y] = s.chi(row[x], row[(x + 1) % 5], row[(x + 2) % 5]);
        });
    });
    out[0] = s.xor(out[0], s.splat_word(constant));
    out
}

/// The outer rounds stand apart so that constant input and unread output cost nothing.
#[inline(always)]
fn permute<S: Simd>(s: S, state: [S::W; 25]) -> [S::W; 25] {
    let mut state = round(s, state, ROUND_CONSTANTS[0]);
    for &[first, second] in ROUND_CONSTANTS[1..23].as_chunks().0 {
        state = round(s, round(s, state, first), second);
    }
    round(s, state, ROUND_CONSTANTS[23])
}

/// Whole blocks that hold the padding of a message of `bytes` bytes, and zeros in its place.
#[inline(always)]
pub(super) fn padded<S: Simd>(s: S, bytes: usize) -> Vec<S::W> {
    let mut words = vec![s.splat_word(0); (bytes / (8 * RATE_WORDS) + 1) * RATE_WORDS];
    words[bytes / 8] = s.splat_word(1 << (8 * (bytes % 8)));
    let last = words.len() - 1;
    words[last] = s.xor(words[last], s.splat_word(1 << 63));
    words
}

/// The digest of padded messages.
#[inline(always)]
pub(super) fn sponge<S: Simd>(s: S, message: &[S::W]) -> [S::W; 4] {
    let mut state = [s.splat_word(0); 25];
    for block in message.as_chunks::<RATE_WORDS>().0 {
        for i in 0..RATE_WORDS {
            state[i] = s.xor(state[i], block[i]);
        }
        state = permute(s, state);
    }
    [state[0], state[1], state[2], state[3]]
}

/// Writes out the digests of the first `out.len()` messages.
#[inline(always)]
pub(super) fn digests<S: Simd>(s: S, words: [S::W; 4], out: &mut [Digest]) {
    for (i, word) in words.into_iter().enumerate() {
        for (digest, word) in out.iter_mut().zip(s.store_words(word)) {
            digest.as_chunks_mut().0[i] = word.to_le_bytes();
        }
    }
}

impl Isa {
    /// Hashes `out.len()` messages of equal length, which lie end to end.
    pub fn hash_many(self, messages: &[u8], out: &mut [Digest]) {
        if !out.is_empty() {
            assert!(messages.len().is_multiple_of(out.len()));
            self.run(HashMany { messages, out });
        }
    }

    /// The least of `nonces` that solves the puzzle.
    pub fn grind(self, puzzle: &Puzzle, nonces: Range<u64>) -> Option<u64> {
        self.run(Grind { puzzle, nonces })
    }

    /// Runs `count` bare permutations, the limit of every hashing kernel.
    pub fn permutations(self, count: usize) -> u64 {
        self.run(Permutations(count))
    }
}

struct HashMany<'a> {
    messages: &'a [u8],
    out: &'a mut [Digest],
}

impl Kernel for HashMany<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let len = self.messages.len() / self.out.len();
        let mut message = padded(s, len);
        let padding = message[len / 8];
        let mut words = vec![[0; 8]; len / 8 + 1];
        for (group, out) in self.out.chunks_mut(S::WORDS).enumerate() {
            for lane in 0..out.len() {
                let (whole, rest) =
                    self.messages[(group * S::WORDS + lane) * len..][..len].as_chunks();
                for (word, &bytes) in words.iter_mut().zip(whole) {
                    word[lane] = u64::from_le_bytes(bytes);
                }
                words[len / 8][lane] =
                    rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
            }
            for (word, &lanes) in message.iter_mut().zip(&words) {
                *word = s.load_words(lanes);
            }
            message[len / 8] = s.xor(message[len / 8], padding);
            digests(s, sponge(s, &message), out);
        }
    }
}

struct Grind<'a> {
    puzzle: &'a Puzzle,
    nonces: Range<u64>,
}

impl Kernel for Grind<'_> {
    type Output = Option<u64>;

    #[inline(always)]
    fn run<S: Simd>(self, s: S) -> Option<u64> {
        let Self { puzzle, nonces } = self;
        let mut block = [s.splat_word(0); 25];
        for (word, &bytes) in block.iter_mut().zip(puzzle.state.as_chunks().0) {
            *word = s.splat_word(u64::from_le_bytes(bytes));
        }
        // Word 4 starts with the nonce, whose last byte numbers the lanes. The padding follows it.
        let padding = if puzzle.wide { 0 } else { 1 << 32 };
        let lanes = s.load_words(std::array::from_fn(|lane| puzzle.word(lane as u64) | padding));
        block[5] = s.splat_word(puzzle.wide.into());
        block[RATE_WORDS - 1] = s.splat_word(1 << 63);
        let mask = s.splat_word(puzzle.word((1 << puzzle.bits) - 1));
        for first in (nonces.start & !7..nonces.end).step_by(S::WORDS) {
            block[4] = s.xor(lanes, s.splat_word(puzzle.word(first)));
            let misses = s.store_words(s.and(permute(s, block)[0], mask));
            if misses[..S::WORDS].iter().fold(false, |hit, &miss| hit | (miss == 0)) {
                for (nonce, &miss) in (first..).zip(&misses[..S::WORDS]) {
                    if miss == 0 && nonces.contains(&nonce) {
                        return Some(nonce);
                    }
                }
            }
        }
        None
    }
}

struct Permutations(usize);

impl Kernel for Permutations {
    type Output = u64;

    #[inline(always)]
    fn run<S: Simd>(self, s: S) -> u64 {
        let mut state = [s.load_words(std::hint::black_box([1, 2, 3, 4, 5, 6, 7, 8])); 25];
        for _ in 0..self.0 / S::WORDS {
            state = permute(s, state);
        }
        s.store_words(state[0]).into_iter().fold(0, u64::wrapping_add)
    }
}
