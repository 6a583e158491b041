//! What lies under the operations: memory, streams, and the order of work between them.
//!
//! Borrows order submissions, and each allocation orders their execution. Nothing relies on a destructor.

mod allocation;
mod context;
#[cfg(feature = "cuda")]
pub mod cuda;
mod driver;
mod host;
mod host_region;
mod layout;
mod pinned;
mod queue;
mod reclaim;
mod region;
mod scratch;
#[cfg(feature = "__twin")]
pub mod twin;
mod users;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use allocation::{Allocation, Buffer, Contents};
pub use context::{Context, Properties};
pub use driver::RawEvent;
pub use host_region::{HostRegion, HostRegionMut};
pub use layout::{Format, Layout};
pub use pinned::Pinned;
pub use queue::{Access, Queue};
pub use region::{Region, RegionMut, Source, Target};
pub use scratch::{Buffers, Scratch, frame_chunks, packed_bytes};

/// Every guarded value is valid between any two statements, so a panic elsewhere cannot have spoilt it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
