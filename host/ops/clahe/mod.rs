//! Contrast-limited adaptive histogram equalisation.

mod per_frame;
mod plane;
mod routes;
mod rule;
mod scene;
mod scene_settings;
mod stages;
mod video;
mod whole;

pub use rule::ClaheRule;
pub use scene::Scene;
pub use scene_settings::SceneSettings;
pub use stages::{apply_tiles, count_tiles, tile_tables};
pub use video::{ClaheVideo, clahe_video};
pub use whole::clahe;
