//! The typed methods. Each hands its arguments to the operation in `ops`, with their types as values.

#[macro_use]
mod forms;

// In the order of the manual.
mod transfer;

mod clahe;
mod continuous;

mod stages;

mod equalize;
mod lists;

mod counting;
mod histogram;

mod matching;
mod range;
mod statistics;
mod stretch;
mod threshold;

mod adjust;
mod look_up;

mod arithmetic;
mod divide;
mod flat_field;

mod bitwise;
mod convert;

mod channels;
mod color;
mod planar;

mod levels;
mod table;
mod tensor;
mod tiles;

pub use histogram::Histogram;
pub use levels::Levels;
pub use statistics::{ChannelStatistics, Statistics};
pub use table::LookUpTable;
pub use tensor::Tensor;
pub use tiles::{TileCounts, TileTables};
