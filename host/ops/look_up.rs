//! Sending samples through a table.

use cutone_kernels::formula::depth::Depths;

use super::depths::{ENTRY_DEPTHS, TONE_DEPTHS};
use super::{Call, DynView, Operation};
use crate::layout::PixelType;
use crate::{Result, Shape};

/// [`Stream::look_up`](crate::Stream::look_up) with no table to prepare. `rows` has one row of entries for each frame,
/// or one for all. Samples beyond a row get its last entry.
pub fn look_up_rows<'a>(rows: impl Into<DynView<'a>>) -> impl Operation {
    ThroughTable { rows: rows.into(), index: TONE_DEPTHS, texture: None }
}

pub struct ThroughTable<'a> {
    pub rows: DynView<'a>,
    /// What the source may have.
    pub index: Depths,
    /// Over the one row.
    pub texture: Option<u64>,
}

impl Operation for ThroughTable<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        let (backend, channels, entry) = (call.backend, call.pixel_type.channels, self.rows.0.pixel_type);
        call.check_depth(self.index)?;
        entry.check_depth("table", ENTRY_DEPTHS)?;
        let rows = call.operand("table", self.rows, Shape::new(self.rows.0.shape.width, 1), entry)?;
        if channels > 1 && entry.channels > 1 && channels != entry.channels {
            return Err(entry.mismatch("table", format_args!("1 or {channels} channels")));
        }
        let target = call.target(PixelType::new(entry.depth, channels.max(entry.channels)))?;
        backend.look_up(target, rows, self.texture)
    }
}
