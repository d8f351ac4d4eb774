//! Buffers, which return to a pool: allocating and clearing one costs more than most kernels.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wgpu::BufferUsages;

/// The most that spare buffers may hold.
const SPARE_BYTES: u64 = 1 << 30;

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
    pub fn new(buffer: wgpu::Buffer, pool: &Arc<Pool>) -> Self {
        Self(Arc::new(Lease { buffer, pool: Arc::downgrade(pool) }))
    }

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
