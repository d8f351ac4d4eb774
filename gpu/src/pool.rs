//! Taking buffers from the pool, within what the device allows.

use wgpu::BufferUsages;

use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::memory::{Buffer, ON_DEVICE};

/// Fewer sizes mean more reuse.
const LEAST_WORDS: usize = 1 << 8;

impl Gpu {
    /// At least `words` words for kernels.
    pub(crate) fn buffer(&self, words: usize) -> Result<Buffer> {
        self.fits(words)?;
        self.lease(words, ON_DEVICE)
    }

    pub(crate) fn fits(&self, words: usize) -> Result<()> {
        let [needed, limit] = [words, self.0.buffer_words].map(|words| 4 * words as u64);
        if needed > limit { Err(Error::TooLarge { needed, limit }) } else { Ok(()) }
    }

    /// The most items of `words` words each that fill one buffer: a power of two.
    pub(crate) fn items_per_buffer(&self, words: usize) -> Result<usize> {
        self.fits(words)?;
        Ok(1 << (self.0.buffer_words / words).ilog2())
    }

    pub(crate) fn lease(&self, words: usize, usage: BufferUsages) -> Result<Buffer> {
        let size = 4 * words.max(LEAST_WORDS).next_power_of_two() as u64;
        let spare = {
            let mut spare = self.0.pool.lock();
            let found = spare.iter().rposition(|one| (one.size(), one.usage()) == (size, usage));
            found.map(|at| spare.remove(at))
        };
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let buffer =
            spare.unwrap_or_else(|| self.set_up(|| self.0.device.create_buffer(&descriptor)));
        self.check()?;
        Ok(Buffer::new(buffer, &self.0.pool))
    }
}
