//! What host and kernel agree on: each kernel's parameters and the layout of its shared memory.

pub mod adjust;
pub mod clahe;
pub mod color;
pub mod count;
pub mod map;
pub mod measure;
mod ranges;
pub mod regroup;
pub mod relight;
pub mod restride;
pub mod stages;
pub mod statistics;
pub mod survey;
mod sweep;

pub use ranges::Ranges;
pub use sweep::{Packing, SharedSweep, Strip, Sweep};

pub use crate::formula::MAX_CHANNELS;
pub use crate::launch::{Grid, Kernel, Mask, Plane, WARP};
