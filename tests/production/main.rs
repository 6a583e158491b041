//! What a long-running pipeline relies on: threads, streams, memory, a missing driver and other CUDA libraries.

#[path = "../common/mod.rs"]
mod common;

mod heap;
mod operands;
mod operations;
mod stall;

mod capture;
mod chains;
mod driver;
#[cfg(feature = "__gpu")]
mod gigapixels;
#[cfg(feature = "__gpu")]
mod interop;
mod memory;
mod ordering;
#[cfg(all(feature = "__gpu", target_os = "linux"))]
mod other_drivers;
mod owners;
mod stress;
mod threads;
mod transfers;
mod warm_calls;
