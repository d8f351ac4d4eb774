//! Arithmetic in GF(2^128), with the processor's carry-less product where it has one.

#[cfg(all(feature = "std", target_arch = "aarch64", target_endian = "little"))]
#[allow(unsafe_code)]
mod arm;
mod basis;
mod halves;
mod portable;
#[cfg(all(feature = "std", target_arch = "x86_64"))]
#[allow(unsafe_code)]
mod x86;

pub use self::basis::Basis;
pub(crate) use self::basis::Unreduced;
pub(crate) use self::halves::{Halves, Job};

/// Runs `job` on carry-less instructions, if `carryless` allows it and the processor has them.
#[inline(always)]
pub(crate) fn run<J: Job>(carryless: bool, job: J) -> J::Output {
    match carryless {
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        true => x86::run(job),
        #[cfg(all(feature = "std", target_arch = "aarch64", target_endian = "little"))]
        true => arm::run(job),
        _ => portable::run(job),
    }
}

/// Whether this processor and this build have carry-less instructions.
pub(crate) fn has_carryless() -> bool {
    core::cfg_select! {
        all(feature = "std", target_arch = "x86_64") => x86::is_available(),
        all(feature = "std", target_arch = "aarch64", target_endian = "little") => arm::is_available(),
        _ => false,
    }
}

/// One product.
pub(crate) struct Product(pub Basis, pub u128, pub u128);

impl Job for Product {
    type Output = u128;

    #[inline(always)]
    fn run<H: Halves>(self) -> u128 {
        self.0.product(H::new(self.1), H::new(self.2)).bits()
    }
}

impl Basis {
    /// The product of two elements that are written in this basis.
    pub fn mul(self, a: u128, b: u128) -> u128 {
        run(true, Product(self, a, b))
    }
}
