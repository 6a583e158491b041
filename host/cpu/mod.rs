//! The CPU back end: the kernel crate's formulas in loops that rayon shares out and the compiler vectorises.

#[forbid(unsafe_code)]
pub mod adjust;
#[forbid(unsafe_code)]
mod bands;
#[forbid(unsafe_code)]
pub mod channels;
#[forbid(unsafe_code)]
pub mod clahe;
#[forbid(unsafe_code)]
pub mod color;
#[forbid(unsafe_code)]
pub mod count;
#[forbid(unsafe_code)]
mod direct;
#[forbid(unsafe_code)]
mod keys;
#[forbid(unsafe_code)]
pub mod look_up;
#[forbid(unsafe_code)]
pub mod map;
#[forbid(unsafe_code)]
pub mod measure;
#[forbid(unsafe_code)]
mod moments;
#[forbid(unsafe_code)]
pub mod relight;
pub mod restride;
#[forbid(unsafe_code)]
mod runs;
#[forbid(unsafe_code)]
mod select;
#[forbid(unsafe_code)]
pub mod stages;
#[forbid(unsafe_code)]
pub mod statistics;
#[forbid(unsafe_code)]
pub mod threads;
mod vectors;

pub use bands::with_threads_awake;
