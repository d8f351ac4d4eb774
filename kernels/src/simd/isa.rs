//! The choice of an instruction set.

#[cfg(target_arch = "aarch64")]
use super::neon;
use super::portable::Portable;
use super::vector::Kernel;
#[cfg(target_arch = "x86_64")]
use super::x86;

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "aarch64")]
    Neon,
    #[cfg(target_arch = "aarch64")]
    NeonSha3,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Isa {
    /// Those that this processor has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            (Level::Portable, true),
            #[cfg(target_arch = "aarch64")]
            (Level::Neon, neon::present()),
            #[cfg(target_arch = "aarch64")]
            (Level::NeonSha3, neon::present() && std::arch::is_aarch64_feature_detected!("sha3")),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "x86_64")]
            (
                Level::Avx512,
                is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw"),
            ),
        ]
        .into_iter()
        .filter_map(|(level, present)| present.then_some(Self(level)))
    }

    /// The names of those of its architecture that this processor lacks.
    pub fn missing() -> impl Iterator<Item = &'static str> {
        let arm = cfg!(target_arch = "aarch64");
        (if arm { ["neon", "neon-sha3"] } else { ["avx2", "avx512"] })
            .into_iter()
            .filter(|&name| Self::available().all(|isa| isa.name() != name))
    }

    /// The fastest one.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self(Level::Portable))
    }

    /// The name that the command line prints.
    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "aarch64")]
            Level::Neon => "neon",
            #[cfg(target_arch = "aarch64")]
            Level::NeonSha3 => "neon-sha3",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
        }
    }

    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Level::Portable => kernel.run(Portable),
            // SAFETY: `available` makes this level only where the processor has NEON.
            #[cfg(target_arch = "aarch64")]
            Level::Neon => unsafe { neon::with_neon(kernel) },
            // SAFETY: `available` makes this level only where the processor has NEON and SHA-3.
            #[cfg(target_arch = "aarch64")]
            Level::NeonSha3 => unsafe { neon::with_sha3(kernel) },
            // SAFETY: `available` makes this level only where the processor has AVX2.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::with_avx2(kernel) },
            // SAFETY: `available` makes this level only where the processor has AVX-512 F and BW.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::with_avx512(kernel) },
        }
    }
}
