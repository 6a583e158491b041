//! Contrast-limited adaptive histogram equalisation.

mod kept;
mod rule;
mod stages;
mod tuning;
mod video;
mod whole;

pub use kept::Kept;
pub use rule::ClaheRule;
pub use stages::{apply_tiles, count_tiles, tile_tables};
pub use video::{ClaheVideo, clahe_video};
pub use whole::clahe;
