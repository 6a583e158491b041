//! Runs the kernels' real source on the host, for tests.
//!
//! A block's threads are coroutines. A launch panics on an access outside its operands, a misaligned
//! access, a race or an uninitialised read in shared memory, and a barrier that not all threads reach.

mod block;
mod memory;
pub(crate) mod thread;

pub use block::run;
pub use memory::Grant;

/// The handle of a texture over texels of `texel_bytes` bytes at `address`.
pub fn texture(address: u64, texel_bytes: u32) -> u64 {
    address << 3 | u64::from(texel_bytes)
}
