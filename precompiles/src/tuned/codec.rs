//! Operands from bytes into lanes, and results back.

use alloc::vec::Vec;

use super::element::{Element, Prime};
use super::lanes::{Lanes, MAX_LANES};
use crate::encoding::{COEFFICIENT, WORD};
use crate::error::Error;

/// Room for the last items of an input, where they do not fill the lanes.
pub(super) struct Spare(Option<[u8; MAX_LANES * 3 * WORD]>);

impl Spare {
    #[inline(always)]
    pub fn new() -> Self {
        Self(None)
    }

    /// `bytes`, padded with zeros to an item of `stride` bytes for every lane.
    #[inline(always)]
    pub fn pad<'a, S: Lanes>(&'a mut self, bytes: &'a [u8], stride: usize) -> &'a [u8] {
        let size = S::COUNT * stride;
        if S::COUNT == 1 || bytes.len() == size {
            return &bytes[..size];
        }
        let room = &mut self.0.get_or_insert([0; _])[..size];
        room[..bytes.len()].copy_from_slice(bytes);
        room[bytes.len()..].fill(0);
        room
    }
}

/// Reads an operand into each lane, and remembers enough to tell at the end if all were canonical.
pub(super) struct Reader<S, const K: usize, const ID: u16> {
    noted: S,
    padding: S,
}

impl<S: Lanes, const K: usize, const ID: u16> Reader<S, K, ID> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { noted: S::splat(0), padding: S::splat(0) }
    }

    /// Reads words that lie `stride` bytes apart.
    #[inline(always)]
    pub fn words(&mut self, bytes: &[u8], stride: usize) -> Element<S, K, ID> {
        self.split(S::load_rows(bytes, stride, WORD))
    }

    /// Reads adjacent elements that have no padding.
    #[inline(always)]
    pub fn packed(&mut self, bytes: &[u8]) -> Element<S, K, ID> {
        if K == 1 {
            return Element::constant(self.bases(bytes, COEFFICIENT));
        }
        self.split(S::load_rows(bytes, COEFFICIENT * K, COEFFICIENT * K))
    }

    /// Reads base-field values of 4 bytes that lie `stride` bytes apart.
    #[inline(always)]
    pub fn bases(&mut self, bytes: &[u8], stride: usize) -> S {
        let values = if stride == COEFFICIENT {
            S::load_halves(bytes)
        } else {
            S::load_rows(bytes, stride, COEFFICIENT)[0]
        };
        let values = values.swap_bytes();
        self.noted = self.noted.note(values, Prime::<ID>::P);
        values
    }

    /// Reads base-field values of 32 bytes that lie `stride` bytes apart.
    #[inline(always)]
    pub fn scalars(&mut self, bytes: &[u8], stride: usize) -> S {
        let [a, b, c, d] = S::load_rows(bytes, stride, WORD);
        self.padding = self.padding.or(a).or(b).or(c).or(d.low());
        let values = d.swap_bytes().high();
        self.noted = self.noted.note(values, Prime::<ID>::P);
        values
    }

    #[inline(always)]
    fn split(&mut self, quarters: [S; 4]) -> Element<S, K, ID> {
        let mut coefficients = [S::splat(0); K];
        // An iterator over the array would not be unrolled.
        for j in 0..4 {
            let quarter = quarters[j];
            if 2 * j >= K {
                self.padding = self.padding.or(quarter);
                continue;
            }
            let pair = quarter.swap_bytes();
            self.noted = self.noted.note(pair, Prime::<ID>::P);
            coefficients[2 * j] = pair.low();
            match coefficients.get_mut(2 * j + 1) {
                Some(coefficient) => *coefficient = pair.high(),
                None => self.padding = self.padding.or(pair.high()),
            }
        }
        Element(coefficients)
    }

    /// Checks adjacent elements of `size` bytes, which are then safe to read with [`checked`].
    #[inline(always)]
    pub fn check(&mut self, bytes: &[u8], size: usize) {
        let mut spare = Spare::new();
        for block in bytes.chunks(S::COUNT * size) {
            let block = spare.pad::<S>(block, size);
            if size == WORD {
                self.words(block, WORD);
            } else {
                self.packed(block);
            }
        }
    }

    /// Whether everything read was canonical.
    #[inline(always)]
    pub fn verdict(&self) -> Result<(), Error> {
        // Adding 2^32 - p to a half carries exactly when that half is p or more.
        let complement = S::splat((1 << 32) - Prime::<ID>::P);
        let carries = self.noted.low().add(complement).or(self.noted.high().add(complement));
        let faults = carries.high().or(self.padding).to_array();
        if faults.iter().fold(0, |any, lane| any | lane) == 0 {
            Ok(())
        } else {
            Err(Error::NonCanonical)
        }
    }
}

/// Reads one element that is known to be canonical.
#[inline(always)]
pub(super) fn checked<const K: usize, const ID: u16>(bytes: &[u8]) -> Element<u64, K, ID> {
    let values = &bytes.as_chunks().0[..K];
    Element(core::array::from_fn(|k| u32::from_be_bytes(values[k]).into()))
}

/// Writes the first lanes as words, as many as fill `output`.
#[inline(always)]
pub(super) fn write<S: Lanes, const K: usize, const ID: u16>(
    Element(coefficients): Element<S, K, ID>,
    output: &mut [u8],
) {
    let mut quarters = [S::splat(0); 4];
    for (j, pair) in coefficients.chunks(2).enumerate() {
        quarters[j] =
            if let [low, high] = *pair { low.or(high.raise()) } else { pair[0] }.swap_bytes();
    }
    if S::COUNT == 1 || output.len() == S::COUNT * WORD {
        S::store_rows(quarters, output);
    } else {
        let mut words = [0; MAX_LANES * WORD];
        S::store_rows(quarters, &mut words);
        output.copy_from_slice(&words[..output.len()]);
    }
}

/// The output of an operation with one result.
#[inline(always)]
pub(super) fn one_word<const K: usize, const ID: u16>(result: Element<u64, K, ID>) -> Vec<u8> {
    let mut word = [0; WORD];
    write(result, &mut word);
    word.to_vec()
}
