//! The search for the least nonce.

use std::ops::Range;
use std::time::{Duration, Instant};

use extfield_prover::engine::{Puzzle, Tick};

use crate::Gpu;
use crate::error::{Error, Result};
use crate::shader::Shader;

/// A submission doubles until it takes this long: far above its overhead, and far below the time
/// after which a desktop resets its GPU.
const STEP_TIME: Duration = Duration::from_millis(8);
const FIRST_STEP: u64 = 1 << 22;
const LAST_STEP: u64 = 1 << 28;

impl Gpu {
    pub(crate) fn least_nonce(
        &self,
        puzzle: &Puzzle,
        mut nonces: Range<u64>,
        unrolled: bool,
        tick: Tick,
    ) -> Result<Option<u64>> {
        let halves = |number: u64| [number as u32, (number >> 32) as u32];
        let state = puzzle.state.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let fixed: Vec<_> = state.chain(halves(puzzle.word((1 << puzzle.bits) - 1))).collect();
        let mut step = FIRST_STEP.min(2 << puzzle.bits);
        while !nonces.is_empty() {
            // The nonces of one step share their upper half.
            let end = nonces.end.min((nonces.start | u64::from(u32::MAX)) + 1);
            let (started, count) = (Instant::now(), step.min(end - nonces.start));
            let parameters =
                [&fixed[..], &halves(nonces.start), &[count as u32, puzzle.wide.into()]];
            let parameters: Vec<_> = parameters.concat().into_iter().map(|x| x as usize).collect();
            let mut batch = self.batch();
            let least = batch.upload(&[u32::MAX])?;
            batch.run(Shader::Grind { unrolled }, count as usize, &[&least], &parameters);
            batch.read(&least, 0..1);
            let offset = batch.finish()?[0];
            if offset != u32::MAX {
                let nonce = nonces.start + u64::from(offset);
                if !puzzle.is_solved_by(nonce) {
                    return Err(Error::WrongResult("a nonce does not solve its grind".into()));
                }
                return Ok(Some(nonce));
            }
            tick(count);
            nonces.start += count;
            if started.elapsed() < STEP_TIME {
                step = LAST_STEP.min(2 * step);
            }
        }
        Ok(None)
    }
}
