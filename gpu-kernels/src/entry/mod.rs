//! The list of kernels. Each declaration yields an entry point on the GPU and a typed handle on the host.

pub mod adjust;
pub mod channels;
pub mod clahe;
pub mod count;
pub mod map;
pub mod measure;
pub mod stages;
pub mod statistics;
pub mod survey;
