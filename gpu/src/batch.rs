//! Recording copies and kernels, to be submitted together.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::Gpu;
use crate::device::PARAMETER_BYTES;
use crate::error::{Error, Result};
use crate::memory::{Buffer, DOWNLOAD, UPLOAD};
use crate::shader::{GROUPS_ACROSS, Shader, THREADS};

/// What one thread copies to the device.
const COPY_WORDS: usize = 1 << 17;

/// Commands that run in the order recorded.
pub(crate) struct Batch<'a> {
    pub gpu: &'a Gpu,
    encoder: wgpu::CommandEncoder,
    /// What the commands use must not return to the pool before they are submitted.
    held: Vec<Buffer>,
    reads: Vec<(Buffer, Range<usize>)>,
}

impl Gpu {
    pub(crate) fn batch(&self) -> Batch<'_> {
        let encoder = self.0.device.create_command_encoder(&Default::default());
        Batch { gpu: self, encoder, held: Vec::new(), reads: Vec::new() }
    }
}

impl Batch<'_> {
    /// A new buffer that starts with `words`.
    pub fn upload(&mut self, words: &[u32]) -> Result<Buffer> {
        let buffer = self.gpu.buffer(words.len())?;
        self.write(&buffer, 0, &[words])?;
        Ok(buffer)
    }

    /// Writes `parts` end to end from word `at`, in a buffer that this batch has not used yet.
    pub fn write(&mut self, buffer: &Buffer, at: usize, parts: &[&[u32]]) -> Result<()> {
        self.held.push(buffer.clone());
        let words: usize = parts.iter().map(|part| part.len()).sum();
        self.gpu.0.bytes_up.fetch_add(4 * words, Relaxed);
        if words <= COPY_WORDS {
            let queue = &self.gpu.0.queue;
            queue.write_buffer(buffer.raw(), 4 * at as u64, bytemuck::cast_slice(&parts.concat()));
            return Ok(());
        }
        let staging = self.gpu.lease(words, UPLOAD)?;
        self.gpu.map(&staging, wgpu::MapMode::Write, words)?;
        let mut view = staging.raw().get_mapped_range_mut(..4 * words as u64).map_err(unmapped)?;
        let (mut rest, mut copies) = (view.slice(..), Vec::new());
        for source in parts.iter().flat_map(|part| part.chunks(COPY_WORDS)) {
            let (target, later) = rest.split_at(4 * source.len());
            copies.push((target, source));
            rest = later;
        }
        copies
            .into_par_iter()
            .for_each(|(mut target, source)| target.copy_from_slice(bytemuck::cast_slice(source)));
        drop(view);
        staging.raw().unmap();
        self.copy(&staging, 0..words, buffer, at);
        Ok(())
    }

    fn copy(&mut self, source: &Buffer, words: Range<usize>, target: &Buffer, at: usize) {
        let [from, to, len] = [words.start, at, words.len()].map(|words| 4 * words as u64);
        self.encoder.copy_buffer_to_buffer(source.raw(), from, target.raw(), to, len);
        self.held.extend([source.clone(), target.clone()]);
    }

    /// Runs a kernel on at least `threads` threads. `parameters` are its struct's fields.
    pub fn run(
        &mut self,
        shader: Shader,
        threads: usize,
        buffers: &[&Buffer],
        parameters: &[usize],
    ) {
        let pipeline = self.gpu.pipeline(shader);
        let entries = (0..).zip(buffers).map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.raw().as_entire_binding(),
        });
        let group = self.gpu.0.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        let words: [u32; PARAMETER_BYTES / 4] =
            std::array::from_fn(|i| parameters.get(i).map_or(0, |&word| word as u32));
        let groups = threads.div_ceil(THREADS);
        let down = groups.div_ceil(GROUPS_ACROSS);

        let mut pass = self.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.set_immediates(0, bytemuck::cast_slice(&words));
        pass.dispatch_workgroups(groups.min(GROUPS_ACROSS) as u32, down as u32, 1);
        self.held.extend(buffers.iter().copied().cloned());
    }

    /// Asks for some words as they are after the batch's last kernel.
    pub fn read(&mut self, buffer: &Buffer, words: Range<usize>) {
        self.reads.push((buffer.clone(), words));
    }

    /// Asks for items of `words` words, each named by its buffer and its index there. One kernel
    /// collects them far sooner than a copy for each.
    pub fn gather(
        &mut self,
        parts: &[Buffer],
        items: &[(usize, usize)],
        words: usize,
    ) -> Result<()> {
        for items in items.chunks(self.gpu.items_per_buffer(words.max(2))?) {
            let mut order: Vec<_> = (0..items.len()).collect();
            order.sort_by_key(|&at| items[at].0);
            let moves: Vec<_> = order.iter().map(|&at| [items[at].1 as u32, at as u32]).collect();
            let moves = self.upload(moves.as_flattened())?;
            let (gathered, mut first) = (self.gpu.buffer(items.len() * words)?, 0);
            for run in order.chunk_by(|&a, &b| items[a].0 == items[b].0) {
                let buffers = [&parts[items[run[0]].0], &moves, &gathered];
                self.run(Shader::Gather, run.len() * words, &buffers, &[first, run.len(), words]);
                first += run.len();
            }
            self.read(&gathered, 0..items.len() * words);
        }
        Ok(())
    }

    /// Starts the device on what is recorded so far, and does not wait.
    pub fn submit(&mut self) -> Option<wgpu::SubmissionIndex> {
        let fresh = self.gpu.0.device.create_command_encoder(&Default::default());
        let index = self.gpu.0.queue.submit([std::mem::replace(&mut self.encoder, fresh).finish()]);
        self.held.clear();
        index
    }

    /// Submits, waits, and returns all the words asked for, end to end.
    pub fn finish(mut self) -> Result<Vec<u32>> {
        let mut reads = std::mem::take(&mut self.reads);
        let total: usize = reads.iter().map(|(_, words)| words.len()).sum();
        self.gpu.0.bytes_down.fetch_add(4 * total, Relaxed);
        let (mut output, mut next) = (Vec::with_capacity(total), 0);
        let staging = self.gpu.lease(self.gpu.0.buffer_words.min(total), DOWNLOAD)?;
        // The reads together may exceed a buffer, and then come back in several turns.
        loop {
            let (words, mut at) = (self.gpu.0.buffer_words.min(total - output.len()), 0);
            while at < words {
                let (buffer, left) = &mut reads[next];
                let len = left.len().min(words - at);
                self.copy(buffer, left.start..left.start + len, &staging, at);
                (left.start, at) = (left.start + len, at + len);
                next += usize::from(left.start == left.end);
            }
            self.submit();
            self.gpu.map(&staging, wgpu::MapMode::Read, words)?;
            let view = staging.raw().get_mapped_range(..4 * words as u64).map_err(unmapped)?;
            output.extend(view.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
            drop(view);
            staging.raw().unmap();
            if output.len() == total {
                return Ok(output);
            }
        }
    }
}

fn unmapped(error: wgpu::MapRangeError) -> Error {
    Error::Device(error.to_string())
}
