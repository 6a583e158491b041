//! The C library: a thin door to [`cutone::dynamic`].
//!
//! The structs with pointers have private fields, so only C can make one, and it vouches for them during a call.
#![allow(non_camel_case_types, reason = "these are the names in C")]
#![allow(
    clippy::missing_safety_doc,
    reason = "the docs are the header's, and every pointer is null or valid"
)]

mod array;
mod measures;
mod per_pixel;
mod settings;
mod status;
mod stream;
mod tones;

pub use array::{cutone_array, cutone_image, cutone_memory, cutone_type};
pub use per_pixel::{cutone_bitwise_not, cutone_model};
pub use settings::{cutone_alpha, cutone_color};
pub use status::cutone_status;
pub use stream::{cutone_stream, cutone_stream_cuda};
pub use tones::{cutone_equalize, cutone_step};
