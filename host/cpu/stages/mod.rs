//! CLAHE in stages. Strips of one channel pass through the loops as words, whatever their format.

mod apply;
mod count;
mod strips;
mod video;

use cutone_kernels::formula::continuous::Scale;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::range::cast;

pub use self::apply::apply_tiles;
pub use self::count::{count_tiles, finish_tiles, tile_tables};
pub use self::video::{follow_ranges, smooth_tables};
use crate::job::Patch;
use crate::runtime::Region;

/// Evaluates `$body` with what OpenCV's rule equalises in the scene's elements.
macro_rules! with_brightness {
    ($scene:expr, |$brightness:ident| $body:expr) => {{
        use cutone_kernels::formula::clahe::Lightness;
        use cutone_kernels::formula::color::{Lab, YCrCb, lab_tables};
        let (field, blue_first) = ($scene.field, $scene.is_blue_first());
        match $scene.color {
            None => {
                let $brightness = field;
                $body
            }
            Some((crate::job::ColorSpace::Lab, _)) => {
                let $brightness = Lightness { space: Lab(lab_tables()), field, blue_first };
                $body
            }
            Some((crate::job::ColorSpace::YCrCb, _)) => {
                let $brightness = Lightness { space: YCrCb, field, blue_first };
                $body
            }
        }
    }};
}
use with_brightness;

/// The layer's own clip limit, if it has one.
pub(super) fn own_limit(limits: Option<Region<'_>>, layer: usize) -> Option<f64> {
    limits.map(|limits| match limits.pixel_type.depth {
        Depth::F64 => limits.row::<f64>(layer, 0)[0],
        _ => limits.row::<f32>(layer, 0)[0].into(),
    })
}

fn scale_of(Patch { scene, per_frame, .. }: &Patch<'_>, layer: usize, channel: usize) -> Scale {
    Scale::of_channel(
        cast(per_frame.ranges_of(scene).of(layer, channel)),
        scene.bins() as f32,
        channel >= scene.toned_channels,
    )
}
