//! CLAHE, histograms and the steps around them on NVIDIA GPUs. Results are the same bytes as those of
//! OpenCV's CPU functions, apart from a few corners that the manual's numerical rules list.
//!
//! ```
//! use cutone::{Clahe, Device, HostView};
//!
//! let pixels: Vec<u8> = (0..640 * 480).map(|i| 100 + (i % 23) as u8).collect();
//!
//! let stream = Device::best().stream()?;
//! let frame = stream.upload(HostView::new(&pixels, (640, 480))?)?;
//! let enhanced = stream.clahe(&frame, Clahe::new().clip_limit(2.0).grid(8, 8))?;
//! assert_ne!(stream.download(&enhanced)?, pixels);
//! # Ok::<(), cutone::Error>(())
//! ```
//!
//! A [`Device`] makes [`Stream`]s, and every operation is a method of [`Stream`]. An [`Image`] is typed by its
//! [`Pixel`] and holds one frame or a batch; a [`View`] is any part of one. Where the pixel type is known only
//! at run time, use [`dynamic`].
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `cuda` | GPUs. A program built with it needs the NVIDIA driver to start. |
//! | `cuda-dynamic` | GPUs, with no toolkit to build and no driver to start. Without either feature, all runs on the CPU |
//! | `image` | Transfers from and to buffers of the `image` crate |
//! | `ndarray` | Transfers from and to arrays of the `ndarray` crate |
#![warn(missing_docs, missing_debug_implementations)]

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("cutone needs a 64-bit little-endian target");

#[forbid(unsafe_code)]
mod error;
#[forbid(unsafe_code)]
mod geometry;
#[forbid(unsafe_code)]
mod job;
#[forbid(unsafe_code)]
mod layout;
#[forbid(unsafe_code)]
mod pixel_type;
#[forbid(unsafe_code)]
mod sync;

mod api;
mod array;
mod cpu;
mod dispatch;
mod driver;
mod gpu;
#[forbid(unsafe_code)]
mod ops;
#[forbid(unsafe_code)]
mod pieces;
mod runtime;

pub use api::device::{Device, MemoryUsage};
pub use api::dynamic;
pub use api::dynamic::table::TablePath;
pub use api::event::Event;
pub use api::image::{HostView, HostViewMut, Image, Masked, PinnedImage, RawImage, View, ViewMut};
pub use api::operations::{
    ChannelStatistics, Histogram, Levels, LookUpTable, Statistics, Tensor, TileCounts, TileTables,
};
pub use api::pixel::{Pixel, Sample};
pub use api::stream::Stream;
pub use api::traits;
pub use cutone_kernels::formula::adjust::Step;
pub use error::{Error, Result};
pub use geometry::{Origin, Rect, Shape};
#[doc(no_inline)]
pub use half::{bf16, f16};
pub use job::{ChannelOrder, ColorModel, ColorSpace};
pub use ops::{
    Adjust, AutoRange, Clahe, ClaheRule, ClaheVideo, ContinuousClahe, Divide, Equalize, EqualizeRule,
    EvenBins, Matching, Planar, Stretch, even_levels,
};

// Only a checkout's tests turn `__twin` on, and a published package has no docs/.
#[cfg(all(doctest, feature = "__twin"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/recipes.md")]
struct Manual;
