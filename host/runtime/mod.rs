//! What lies under the operations: memory, streams, and the order of work between them.
//!
//! Borrows order submissions, and each allocation orders their execution. Nothing relies on a destructor.

mod allocation;
mod context;
mod host_region;
mod outbox;
mod pending_copies;
mod pinned;
mod queue;
mod reclaim;
mod region;
mod scratch;
mod staging;
mod transfer;
mod users;

pub use allocation::{ALIGNMENT, Allocation, Buffer};
pub use context::Context;
pub use host_region::{HostRegion, HostRegionMut};
pub use pinned::Pinned;
pub use queue::{Access, Queue};
pub use reclaim::Owner;
pub use region::{Region, RegionMut};
pub use scratch::{Buffers, Constant, Scratch, Zeros, frame_chunks, packed_bytes};
