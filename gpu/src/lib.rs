//! A GPU back end for the prover, and the planner that picks its kernels.
//!
//! One set of WGSL kernels serves Vulkan, Metal and DirectX 12. [`Gpu::prover`] makes the same
//! proofs as the CPU, byte for byte. The library functions each have a twin in [`cpu`].
//!
//! ```
//! use extfield_gpu::{Gpu, Prime, cpu};
//!
//! let inverses = match Gpu::open() {
//!     Ok(gpu) => gpu.invert(Prime::Mersenne31, &[1, 2])?,
//!     Err(_) => cpu::invert(Prime::Mersenne31, &[1, 2])?,
//! };
//! assert_eq!(inverses, [1, 1 << 30]);
//! # Ok::<(), extfield_gpu::Error>(())
//! ```

mod accelerator;
mod batch;
mod cache;
mod circle;
mod commit;
pub mod cpu;
mod device;
mod engine;
mod error;
#[cfg(test)]
mod gpu_tests;
mod grind;
mod hashing;
mod memory;
mod merkle;
mod message;
#[doc(hidden)]
pub mod plan;
mod pool;
mod prime;
mod remainders;
mod shader;
mod sumcheck;
mod vector;

#[doc(hidden)]
pub use accelerator::Accelerator;
pub use device::{Adapter, Gpu};
pub use error::Error;
pub use hashing::Hash;
pub use merkle::MerkleTree;
pub use prime::Prime;
pub use vector::Operation;
