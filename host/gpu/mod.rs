//! The GPU back end: picks a kernel, fills in its parameters and launches it with a [`plan`].
//!
//! # Safety
//! Every launch here rests on the same facts. The operation has checked that the operands are on the stream's
//! device and fit together, the kernel is the one for their formats, the parameters describe only regions in the
//! launch's list, and the plan is for that kernel. The twin checks every access against that list.

mod adjust;
mod channels;
mod clahe;
mod count;
mod map;
mod measure;
#[forbid(unsafe_code)]
mod plan;
mod relight;
mod restride;
mod statistics;
mod survey;

use std::sync::Arc;

use crate::driver::Properties;
use crate::runtime::Queue;

/// A stream of a device that runs kernels.
#[derive(Clone, Copy)]
pub struct Gpu<'a> {
    pub queue: &'a Arc<Queue>,
    pub properties: &'a Properties,
}
