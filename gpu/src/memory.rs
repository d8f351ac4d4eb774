//! Buffers, which return to a pool: allocating and clearing one costs more than most kernels.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wgpu::BufferUsages;

use crate::Gpu;
use crate::error::{Error, Result};

/// The most that spare buffers may hold.
const SPARE_BYTES: u64 = 1 << 30;
/// Fewer sizes mean more reuse.
const LEAST_WORDS: usize = 1 << 8;

pub(crate) const ON_DEVICE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
pub(crate) const UPLOAD: BufferUsages = BufferUsages::MAP_WRITE.union(BufferUsages::COPY_SRC);
pub(crate) const DOWNLOAD: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);

/// Spare buffers, the least recently used first.
pub(crate) type Pool = Mutex<Vec<wgpu::Buffer>>;

/// Words that start with whatever their last user left. A clone shares them.
#[derive(Clone)]
pub(crate) struct Buffer(Arc<Lease>);

struct Lease {
    buffer: wgpu::Buffer,
    pool: Weak<Pool>,
}

impl Buffer {
    pub fn raw(&self) -> &wgpu::Buffer {
        &self.0.buffer
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(pool) = self.pool.upgrade() else { return };
        let mut spare = pool.lock();
        spare.push(self.buffer.clone());
        while spare.iter().map(wgpu::Buffer::size).sum::<u64>() > SPARE_BYTES {
            spare.remove(0);
        }
    }
}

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
        Ok(Buffer(Arc::new(Lease { buffer, pool: Arc::downgrade(&self.0.pool) })))
    }
}
