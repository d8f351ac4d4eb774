//! The time that new blocks get.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::error::{ChainError, Result, within};
use crate::limits;

/// Follows the wall clock at a distance that test methods can change.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    offset: i64,
    next: Option<u64>,
    /// The fixed distance between blocks, in place of the wall clock.
    pub interval: Option<u32>,
}

pub fn wall_time() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs())
}

impl Clock {
    pub fn starting_at(time: u64) -> Self {
        let mut clock = Self::default();
        clock.set(time);
        clock
    }

    fn now(&self) -> u64 {
        wall_time().saturating_add_signed(self.offset)
    }

    /// The timestamp for the child of a block mined at `parent`. Unless it was chosen, it is later.
    pub fn next_timestamp(&self, parent: u64) -> u64 {
        let spaced = self.interval.map(|interval| parent + u64::from(interval));
        self.next.or(spaced).unwrap_or_else(|| self.now().max(parent + 1))
    }

    /// Puts the next block `seconds` after its parent, unless its time is chosen already.
    pub fn space(&mut self, seconds: u64, parent: u64) {
        self.next.get_or_insert(parent + seconds);
    }

    /// Sets the clock, also back. It returns the seconds by which it went ahead.
    pub fn jump(&mut self, time: u64) -> Result<u64> {
        within("the timestamp", time, limits::TIMESTAMP)?;
        let ahead = time.saturating_sub(self.now());
        self.next = Some(time);
        self.set(time);
        Ok(ahead)
    }

    /// Lets time run on from a timestamp that was chosen for the block just mined.
    pub fn tick(&mut self) {
        if let Some(chosen) = self.next.take() {
            self.set(chosen);
        }
    }

    fn set(&mut self, time: u64) {
        self.offset = time as i64 - wall_time() as i64;
    }

    pub fn set_next(&mut self, timestamp: u64, parent: u64) -> Result<()> {
        within("the timestamp", timestamp, limits::TIMESTAMP)?;
        if timestamp <= parent {
            return Err(ChainError::invalid(format!(
                "timestamp {timestamp} is not later than the last block's, {parent}"
            )));
        }
        self.next = Some(timestamp);
        Ok(())
    }

    /// Jumps ahead, and returns the distance from the wall clock. Fast mining pushes timestamps
    /// past the clock, so the jump starts from whichever is later.
    pub fn advance(&mut self, seconds: u64, parent: u64) -> Result<i64> {
        let fixed = self.next.or(self.interval.map(|_| self.next_timestamp(parent)));
        let time = fixed.unwrap_or_else(|| self.now().max(parent)).saturating_add(seconds);
        within("the timestamp", time, limits::TIMESTAMP)?;
        self.next = fixed.map(|_| time);
        self.set(time);
        Ok(self.offset)
    }
}
