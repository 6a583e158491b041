//! Global histogram equalisation.

use cutone_kernels::formula::curve::Purpose;
use cutone_kernels::formula::depth::Depths;
use cutone_kernels::formula::tile_table::Rule;

use super::Method;
use super::curves::map_by_curves;
use super::list::Calls;
use super::summary::{Counted, by_ranks, map_by_summary};
use super::{Call, Equalize, EqualizeRule, Form, Operation, Outline, Subject, list};
use crate::Result;
use crate::job::{PerFrameSettings, Summary, TileGrid};
use crate::runtime::Scratch;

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
}

impl Operation for Equalization {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        if self.is_pillow() {
            src.check_depth(Depths::of_size(1).and(Depths::FLOATS), "only OpenCV's rule takes any type")?;
        }
        let outline = Outline::counting(src, src.pixel_type.tones(), Form::Image)?;
        Ok(Outline { takes_lists: true, ..outline.toning(src, src.toned_channels(self.0.keep_alpha)) })
    }

    fn method(&self, _: &Subject<'_>) -> Method<'_> {
        Method::Equalize { is_pillow: self.is_pillow() }
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, channels, is_pillow) = (call.backend, call.toned_channels(), self.is_pillow());
        if !call.pixel_type().is_countable() {
            return map_by_curves(
                call,
                if is_pillow { Purpose::EqualizeByPillow } else { Purpose::Equalize },
                None,
            );
        }
        if let Some((gpu, tiles)) = by_ranks(&call) {
            return gpu.tone_sparse(call.target, &tiles, None);
        }
        let mask = call.count_mask;
        let counting = (Counted { mask, is_pooled: false }, Summary::EqualizingTable { channels, is_pillow });
        map_by_summary(backend, call.target, counting, |target, tables| backend.look_up(target, tables, None))
    }

    /// A GPU takes each picture of `u8` or `u16` as a scene of one tile.
    fn run_each(&self, calls: Calls<'_, '_>) -> Result<()> {
        let mut calls = calls.peekable();
        let Some(first) = calls.peek() else { return Ok(()) };
        let (backend, pixels, channels) = (first.backend, first.pixel_type(), first.toned_channels() as u32);
        let Some(gpu) = backend.gpu.filter(|_| pixels.is_countable() && pixels == pixels.tones()) else {
            return calls.try_for_each(|call| self.run(call));
        };
        let rule =
            if self.is_pillow() { Rule::EqualizedByPillow(channels) } else { Rule::Equalized(channels) };
        let pictures = list::pictures(calls, |call| {
            Ok(TileGrid::of_one_tile(call.shape(), pixels, rule, pixels.values()))
        })?;
        gpu.enhance_list(&pictures, &PerFrameSettings::new(0.0), &mut Scratch::of(backend.queue)?.buffers)
    }
}
