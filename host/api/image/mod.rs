//! Typed images: owned or borrowed, on a device or on the host.

mod host_view;
mod masked;
mod methods;
mod owned;
mod pinned;
mod raw;
mod raw_array;
mod view;

pub use host_view::{HostView, HostViewMut};
pub use masked::Masked;
pub(crate) use methods::{describe_image, narrow_view, narrow_view_mut, split_view_mut};
pub use owned::Image;
pub use pinned::PinnedImage;
pub use raw::RawImage;
pub use raw_array::RawArray;
pub use view::{View, ViewMut};
