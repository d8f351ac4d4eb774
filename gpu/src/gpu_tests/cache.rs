use std::fs;

use super::devices;
use crate::{Gpu, Prime};

#[test]
fn kernels_are_kept_and_only_a_whole_file_of_ours_is_used() {
    let Some(gpu) = devices().first() else { return };
    if !gpu.0.device.features().contains(wgpu::Features::PIPELINE_CACHE) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (plan, file) = (folder.path().join("new/plan"), folder.path().join("new/plan.kernels"));
    let loads = || {
        let gpu = Gpu::open().unwrap();
        gpu.load_kernels(&plan);
        assert_eq!(gpu.invert(Prime::Mersenne31, &[2]).unwrap(), [1 << 30]);
        gpu.save_kernels().unwrap();
        gpu.0.cache.get().is_some_and(|cache| cache.loaded.is_some())
    };
    assert_eq!([loads(), loads()], [false, true]);
    // A byte of the key's hash, and one of the data.
    for at in [20, fs::read(&file).unwrap().len() - 1] {
        let mut bytes = fs::read(&file).unwrap();
        bytes[at] ^= 1;
        fs::write(&file, bytes).unwrap();
        assert_eq!([loads(), loads()], [false, true]);
    }
    fs::write(&file, "mine").unwrap();
    assert!(!loads());
    assert_eq!(fs::read(&file).unwrap(), b"mine");
}
