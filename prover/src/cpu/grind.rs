//! The search for the least nonce, on all threads.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::engine::Tick;
use crate::kernels::Isa;

/// About a millisecond of work, which is also the most that a thread wastes.
const BATCH: u64 = 1 << 14;

/// Threads take batches in ascending order and finish every batch that starts below the best
/// nonce so far, so the result does not depend on their number or timing.
pub(super) fn least_nonce(
    isa: Isa,
    state: &[u8; 32],
    bits: usize,
    nonces: Range<u32>,
    tick: Tick,
) -> Option<u32> {
    let end = u64::from(nonces.end);
    let (next, best) = (AtomicU64::new(nonces.start.into()), AtomicU64::new(end));
    let threads = rayon::current_num_threads().min((1usize << bits).div_ceil(BATCH as usize));
    (0..threads).into_par_iter().for_each(|_| {
        loop {
            let start = next.fetch_add(BATCH, Relaxed);
            if start >= best.load(Relaxed) {
                break;
            }
            match isa.grind(state, bits, start as u32..end.min(start + BATCH) as u32) {
                Some(nonce) => _ = best.fetch_min(nonce.into(), Relaxed),
                None => tick(BATCH),
            }
        }
    });
    Some(best.into_inner() as u32).filter(|nonce| nonces.contains(nonce))
}
