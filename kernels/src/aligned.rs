//! Buffers for vector loads.

/// A zeroed buffer that starts on a cache line, so that no vector straddles two.
pub struct Aligned(Vec<u32>);

impl Aligned {
    const SLACK: usize = 16;

    /// `len` zeros.
    pub fn new(len: usize) -> Self {
        Self(vec![0; len + Self::SLACK])
    }

    #[inline]
    fn range(&self) -> std::ops::Range<usize> {
        let start = self.0.as_ptr().align_offset(64).min(Self::SLACK);
        start..start + self.0.len() - Self::SLACK
    }

    /// The values.
    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        &self.0[self.range()]
    }

    /// The same, to write.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [u32] {
        let range = self.range();
        &mut self.0[range]
    }
}
