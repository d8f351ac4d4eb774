//! Reads lines of `COUNT HEX_INPUT`, runs MAC on the input that often, and answers each with
//! `NANOSECONDS HEX_OUTPUT`.

use std::hint::black_box;
use std::time::Instant;

use p3_field::extension::{BinomialExtensionField, QuinticTrinomialExtensionField};
use p3_field::{ExtensionField, PrimeCharacteristicRing, PrimeField32};
use p3_koala_bear::KoalaBear;

#[inline(always)]
fn element<E: ExtensionField<KoalaBear>>(word: &[u8; 32]) -> Option<E> {
    let lanes: [u32; 8] = std::array::from_fn(|i| u32::from_be_bytes(word.as_chunks().0[i]));
    let (coefficients, padding) = lanes.split_at(E::DIMENSION);
    let canonical =
        coefficients.iter().all(|&c| c < KoalaBear::ORDER_U32) && padding.iter().all(|&c| c == 0);
    canonical.then(|| E::from_basis_coefficients_fn(|i| KoalaBear::from_u32(coefficients[i])))
}

fn sum<E: ExtensionField<KoalaBear>>(addend: &[[u8; 32]], pairs: &[[u8; 32]]) -> Option<Vec<u8>> {
    let mut sum = addend.first().map_or(Some(E::ZERO), element)?;
    for [a, b] in pairs.as_chunks().0 {
        sum += element::<E>(a)? * element::<E>(b)?;
    }
    let mut word = [[0; 4]; 8];
    for (lane, coefficient) in word.iter_mut().zip(sum.as_basis_coefficients_slice()) {
        *lane = coefficient.as_canonical_u32().to_be_bytes();
    }
    Some(word.as_flattened().to_vec())
}

#[inline(never)]
fn mac(input: &[u8], gas_limit: u64) -> Option<Vec<u8>> {
    let (header, body) = input.split_first_chunk()?;
    let header = u64::from_be_bytes(*header);
    let (field, n, flags) = (header >> 48, header >> 32 & 0xffff, header & 0xffff_ffff);
    if n > 1024 || flags > 1 || body.len() as u64 != 64 * n + 32 * flags || 50 + 2 * n > gas_limit {
        return None;
    }
    let (addend, pairs) = body.as_chunks().0.split_at(flags as usize);
    match field {
        4 => sum::<BinomialExtensionField<KoalaBear, 4>>(addend, pairs),
        5 => sum::<QuinticTrinomialExtensionField<KoalaBear>>(addend, pairs),
        8 => sum::<BinomialExtensionField<KoalaBear, 8>>(addend, pairs),
        _ => None,
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for line in std::io::stdin().lines() {
        let line = line?;
        let (count, hex) = line.split_once(' ').ok_or("expected a count and an input")?;
        let bytes = (0..hex.len() / 2).map(|i| u8::from_str_radix(&hex[2 * i..][..2], 16));
        let (count, input): (u32, Vec<u8>) = (count.parse()?, bytes.collect::<Result<_, _>>()?);
        let output = mac(&input, u64::MAX).ok_or("invalid input")?;
        let start = Instant::now();
        for _ in 0..count {
            black_box(mac(black_box(&input), black_box(u64::MAX)));
        }
        let nanoseconds = start.elapsed().as_nanos();
        println!("{nanoseconds} {}", output.iter().map(|b| format!("{b:02x}")).collect::<String>());
    }
    Ok(())
}
