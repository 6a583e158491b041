//! Global histogram equalisation.

use cutone_kernels::formula::clahe::{Axis, BitField};
use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::tile_table::Rule;

use super::depths::TONE_DEPTHS;
use super::summary::{Counted, map_by_summary};
use super::{Backend, Call, Equalize, EqualizeRule, Operation, list};
use crate::job::{PerFrameSettings, Picture, Summary, Target, TileGrid};
use crate::layout::PixelType;
use crate::runtime::{Region, Scratch};
use crate::{Result, Shape};

/// [`Stream::equalize`](crate::Stream::equalize). With the default settings it is also
/// [`Stream::equalize_hist`](crate::Stream::equalize_hist).
pub fn equalize(settings: Equalize) -> impl Operation {
    Equalization(settings)
}

struct Equalization(Equalize);

impl Equalization {
    /// Checks the settings, and gives the channels that change and whether the rule is Pillow's.
    fn checked(&self, pixels: PixelType) -> Result<(usize, bool)> {
        let is_pillow = self.0.get_rule() == EqualizeRule::Pillow;
        pixels.check_depth("source", TONE_DEPTHS)?;
        if is_pillow {
            pixels.check_depth("source for Pillow's rule", Depths::of(&[Depth::U8]))?;
        }
        Ok((pixels.changed_channels(self.0.get_keep_alpha()), is_pillow))
    }
}

fn spread(
    backend: Backend<'_>,
    target: Target<'_>,
    mask: Option<Region<'_>>,
    (channels, is_pillow): (usize, bool),
) -> Result<()> {
    let counting = (Counted { mask, is_pooled: false }, Summary::EqualizingTable { channels, is_pillow });
    map_by_summary(backend, target, counting, |target, tables| backend.look_up(target, tables, None))
}

impl Operation for Equalization {
    fn run(&self, mut call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, .. } = call;
        let (settings, mask) = (self.checked(pixel_type)?, call.take_count_mask()?);
        spread(backend, call.target(pixel_type)?, mask, settings)
    }

    /// A GPU takes each picture as a scene of one tile.
    fn run_each(&self, calls: Vec<Call<'_>>) -> Result<()> {
        let Some(&Call { backend, pixel_type, .. }) = calls.first() else { return Ok(()) };
        let settings @ (channels, is_pillow) = self.checked(pixel_type)?;
        let rule = if is_pillow {
            Rule::EqualizedByPillow(channels as u32)
        } else {
            Rule::Equalized(channels as u32)
        };
        let field = BitField { shift: 0, last_bin: pixel_type.values() as u32 - 1 };
        let pictures = list::pictures(calls, pixel_type, |Shape { width, height, .. }| {
            let [across, down] = Axis::pair([width as u32, height as u32], [1, 1]);
            Ok(TileGrid {
                axes: [across, down, Axis::deep(1, 0)],
                pixel_type,
                planes: 1,
                rule,
                field,
                color: None,
            })
        })?;
        match backend.gpu {
            Some(gpu) => gpu.enhance_list(
                &pictures,
                &PerFrameSettings::new(0.0),
                &mut Scratch::of(backend.queue)?.buffers,
            ),
            None => pictures
                .into_iter()
                .try_for_each(|Picture { target, mask, .. }| spread(backend, target, mask, settings)),
        }
    }
}
