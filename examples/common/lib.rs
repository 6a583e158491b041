//! What the examples share: arguments, files and timing.
//!
//! A file's pixel type is known only at run time, so the examples use [`cutone::dynamic`]. Each of its functions has a
//! typed method of the same name.

mod chart;
mod floats;
mod hyperstack;
mod job;
mod no_data;
mod number;
mod options;
mod part;
mod picture;
mod read;
pub mod samples;
mod selection;
mod side_by_side;
mod tiff_file;
mod write;

pub use job::{Common, Job};
pub use number::{all_values, white};
pub use options::{Bits, ClaheOptions, DeviceChoice, ValueRange, parse_pair};
pub use part::{Part, under};
pub use picture::Picture;
