//! The bodies of CLAHE's kernels; [`crate::abi::clahe`] has the overview.

pub mod blend;
pub mod continuous;
pub mod corners;
mod cursor;
pub mod format;
pub mod large_tiles;
pub mod listed;
mod ranks;
pub mod small_frames;
pub mod small_tiles;
pub mod sparse;
pub mod sparse_tones;
mod strip;
pub mod table;
mod territory;
mod walk;
