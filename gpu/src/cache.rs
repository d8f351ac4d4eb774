//! Compiled kernels, kept in a file beside the plan. Of wgpu's back ends only Vulkan allows it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use extfield_prover::engine::keccak;

use crate::device::{Cache, Gpu};
use crate::plan::Machine;

/// The file starts with this, the hash of the plan's key, and the hash of the rest.
const MAGIC: &[u8] = b"extfield kernels 1\n";
const MAX_BYTES: u64 = 1 << 28;

impl Gpu {
    fn header(&self, data: &[u8]) -> Vec<u8> {
        let Machine { device, driver, shader_hash, .. } = Machine::new(Some(self));
        let key = [device, driver, shader_hash].join("\n");
        [MAGIC, &keccak(key.as_bytes()), &keccak(data)].concat()
    }

    /// Has later compilations use the file beside `plan`. One that is not ours is left alone.
    pub(crate) fn load_kernels(&self, plan: &Path) {
        let (path, mut bytes) = (plan.with_added_extension("kernels"), Vec::new());
        if !self.0.device.features().contains(wgpu::Features::PIPELINE_CACHE) {
            return;
        }
        if path.exists() {
            let mut read = || File::open(&path)?.take(MAX_BYTES).read_to_end(&mut bytes);
            if !path.is_file() || read().is_err() || !bytes.starts_with(MAGIC) {
                return;
            }
        }
        let parts = bytes.split_at_checked(MAGIC.len() + 64);
        let data =
            parts.filter(|(header, data)| *header == self.header(data)).map(|(_, data)| data);
        let descriptor = wgpu::PipelineCacheDescriptor { label: None, data, fallback: true };
        // SAFETY: the hashes show that `data` is whole, and that `save_kernels` took it from this
        // device and driver.
        #[allow(unsafe_code)]
        let pipelines = unsafe { self.0.device.create_pipeline_cache(&descriptor) };
        _ = self.0.cache.set(Cache { pipelines, path, loaded: data.map(<[u8]>::to_vec) });
    }

    /// Writes the file, whole or not at all, if there is something new.
    pub(crate) fn save_kernels(&self) -> io::Result<()> {
        let Some(cache) = self.0.cache.get() else { return Ok(()) };
        let data = cache.pipelines.get_data();
        let Some(data) = data.filter(|data| Some(data) != cache.loaded.as_ref()) else {
            return Ok(());
        };
        let path = std::path::absolute(&cache.path)?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(&[self.header(&data), data].concat())?;
        Ok(draft.persist(&path).map(drop)?)
    }
}
