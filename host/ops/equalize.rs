//! Global histogram equalisation.

use cutone_kernels::formula::depth::{Depth, Depths};

use super::depths::TONE_DEPTHS;
use super::summary::{Counted, map_by_summary};
use super::{Call, Equalize, EqualizeRule, Operation};
use crate::Result;
use crate::job::Summary;

/// [`Stream::equalize`](crate::Stream::equalize). With the default settings it is also
/// [`Stream::equalize_hist`](crate::Stream::equalize_hist).
pub fn equalize(settings: Equalize) -> impl Operation {
    Equalization(settings)
}

struct Equalization(Equalize);

impl Operation for Equalization {
    fn run(&self, mut call: Call<'_>) -> Result<()> {
        let Call { backend, pixel_type, .. } = call;
        let is_pillow = self.0.get_rule() == EqualizeRule::Pillow;
        call.check_depth(TONE_DEPTHS)?;
        if is_pillow {
            pixel_type.check_depth("source for Pillow's rule", Depths::of(&[Depth::U8]))?;
        }
        let counted = Counted { mask: call.take_count_mask()?, is_pooled: false };
        let table = Summary::EqualizingTable {
            channels: pixel_type.changed_channels(self.0.get_keep_alpha()),
            is_pillow,
        };
        map_by_summary(backend, call.target(pixel_type)?, (counted, table), |target, tables| {
            backend.look_up(target, tables, None)
        })
    }
}
