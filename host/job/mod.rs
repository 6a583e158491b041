//! Checked operands and settings, in the form that both back ends take.

mod adjusting;
mod binning;
mod channels;
mod color;
mod images;
mod lighting;
mod map;
mod patch;
mod ranges;
mod restriding;
mod route;
mod rows;
mod summary;
mod tile_grid;
mod tiles;

pub use adjusting::Adjustment;
pub use binning::{Binning, Rules, for_channels};
pub use channels::{Channels, Regrouping};
pub use color::{ChannelOrder, ColorModel, ColorSpace};
pub use images::{Source, Target};
pub use lighting::Lighting;
pub use map::{Map, SOURCE};
pub use patch::{Patch, PerFrameSettings, Picture, Previous};
pub use ranges::ToneRanges;
pub use restriding::{CopiedAxis, Restriding};
pub use route::{Route, RouteInput, route};
pub use rows::{Row, with_rows};
pub use summary::{RangeSearch, Summary};
pub use tile_grid::TileGrid;
pub use tiles::Tiles;
