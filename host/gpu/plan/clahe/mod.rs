//! CLAHE's kernels.

pub mod blend;
pub mod small_frames;
pub mod sparse;
pub mod stages;
pub mod tables;

use cutone_kernels::abi::clahe::{Format, THREADS};

/// The threads of a block that takes the registers which so many `threads` usually do.
fn block(format: Format, threads: u32) -> u32 {
    if threads >= THREADS / 2 { threads * format.threads() / THREADS } else { threads }
}
