//! The search for the least nonce.

use std::ops::Range;
use std::time::{Duration, Instant};

use extfield_prover::engine::{Tick, keccak};

use crate::Gpu;
use crate::error::{Error, Result};
use crate::shader::Shader;

/// A submission doubles until it takes this long: far above its overhead, and far below the time
/// after which a desktop resets its GPU.
const STEP_TIME: Duration = Duration::from_millis(8);
const FIRST_STEP: u32 = 1 << 22;
const LAST_STEP: u32 = 1 << 28;

impl Gpu {
    pub(crate) fn least_nonce(
        &self,
        state: &[u8; 32],
        bits: usize,
        mut nonces: Range<u32>,
        unrolled: bool,
        tick: Tick,
    ) -> Result<Option<u32>> {
        let mask = (1u32 << bits) - 1;
        let mut parameters: Vec<_> =
            state.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word) as usize).collect();
        let mut step = FIRST_STEP.min(2 << bits);
        while !nonces.is_empty() {
            let (started, count) = (Instant::now(), step.min(nonces.end - nonces.start));
            parameters.splice(8.., [nonces.start, count, mask.swap_bytes()].map(|x| x as usize));
            let mut batch = self.batch();
            let least = batch.upload(&[u32::MAX])?;
            batch.run(Shader::Grind { unrolled }, count as usize, &[&least], &parameters);
            batch.read(&least, 0..1);
            let nonce = batch.finish()?[0];
            if nonce != u32::MAX {
                let hash = keccak(&[&state[..], &nonce.to_be_bytes()].concat());
                if u32::from_be_bytes(hash.as_chunks().0[0]) & mask != 0 {
                    return Err(Error::WrongResult("a nonce does not solve its grind".into()));
                }
                return Ok(Some(nonce));
            }
            tick(count.into());
            nonces.start += count;
            if started.elapsed() < STEP_TIME {
                step = LAST_STEP.min(2 * step);
            }
        }
        Ok(None)
    }
}
