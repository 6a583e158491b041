//! Global histogram equalisation.

use cutone_kernels::formula::clahe::{Axis, BitField};
use cutone_kernels::formula::depth::{Depth, Depths};
use cutone_kernels::formula::tile_table::Rule;

use super::depths::TONE_DEPTHS;
use super::summary::{Counted, map_by_summary};
use super::{Backend, Call, Equalize, EqualizeRule, Form, Operation, Outline, Subject, list};
use crate::job::{PerFrameSettings, Picture, Summary, Target, TileGrid};
use crate::runtime::{Region, Scratch};
use crate::{Result, Shape};

/// [`Stream::equalize`](crate::Stream::equalize). With the default settings it is also
/// [`Stream::equalize_hist`](crate::Stream::equalize_hist).
pub fn equalize(settings: Equalize) -> impl Operation {
    Equalization(settings)
}

struct Equalization(Equalize);

impl Equalization {
    fn is_pillow(&self) -> bool {
        self.0.get_rule() == EqualizeRule::Pillow
    }

    /// The channels that change, and whether the rule is Pillow's.
    fn settings(&self, call: &Call<'_>) -> (usize, bool) {
        (call.changed_channels(self.0.get_keep_alpha()), self.is_pillow())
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
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        src.check_depth(TONE_DEPTHS)?;
        if self.is_pillow() {
            src.pixel_type.check_depth("source for Pillow's rule", Depths::of(&[Depth::U8]))?;
        }
        let outline =
            Outline::counting(src, src.pixel_type, Form::Image)?.keeping_alpha(src, self.0.get_keep_alpha());
        Ok(Outline { takes_lists: true, ..outline })
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let settings = self.settings(&call);
        spread(call.backend, call.target, call.count_mask, settings)
    }

    /// A GPU takes each picture as a scene of one tile.
    fn run_each(&self, calls: Vec<Call<'_>>) -> Result<()> {
        let Some(first) = calls.first() else { return Ok(()) };
        let (backend, pixel_type, settings @ (channels, is_pillow)) =
            (first.backend, first.pixel_type(), self.settings(first));
        let rule = if is_pillow {
            Rule::EqualizedByPillow(channels as u32)
        } else {
            Rule::Equalized(channels as u32)
        };
        let field = BitField { shift: 0, last_bin: pixel_type.values() as u32 - 1 };
        let pictures = list::pictures(calls, |call| {
            let Shape { width, height, .. } = call.shape();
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
