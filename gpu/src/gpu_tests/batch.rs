use super::{SMALL_BUFFER_BYTES, devices};
use crate::memory::DOWNLOAD;
use crate::plan::random_values;

#[test]
fn reads_may_exceed_a_buffer_together() {
    let [_, gpu] = devices() else { return };
    let words = random_values(u32::MAX, gpu.0.buffer_words, 0);
    let reads = [0..words.len(), 7..7, 5..3000, 1..words.len(), 9..10, 0..0];
    let mut batch = gpu.batch();
    let buffer = batch.upload(&words).unwrap();
    reads.iter().for_each(|read| batch.read(&buffer, read.clone()));
    assert!(batch.finish().unwrap() == reads.map(|read| &words[read]).concat());

    let spare = gpu.0.pool.lock();
    let mut downloads = spare.iter().filter(|buffer| buffer.usage() == DOWNLOAD);
    assert!(downloads.all(|buffer| buffer.size() <= SMALL_BUFFER_BYTES));
}
