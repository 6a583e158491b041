//! From a caller's images or arrays to the [calls](crate::ops::Call) of an operation, by its outline alone.
//!
//! An image is checked and becomes one call. Arrays are [aligned](align) along common axes into a [task], whose axes are
//! [folded](fold) into frames, rows and columns. What does not fit that, or lies on the host, goes through [copies].

#[forbid(unsafe_code)]
mod align;
mod array;
mod calls;
mod copies;
#[forbid(unsafe_code)]
mod fold;
#[forbid(unsafe_code)]
mod image;
mod list;
mod plain;
mod run;
#[forbid(unsafe_code)]
mod task;

pub use align::arrange;
pub use array::{Destination, run_array};
pub use copies::read_back;
pub use image::{Place, run_image, run_images};
pub use list::run_arrays;
pub use task::{Part, Slot};
