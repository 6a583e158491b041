//! The bodies of CLAHE's kernels; [`crate::launch::clahe`] has the overview.

pub mod blend;
pub mod corners;
pub mod format;
pub mod tables;
