//! Sending samples through a table.

use cutone_kernels::formula::depth::Depths;

use super::operands::{Given, OperandChannels};
use super::{Call, DynOperand, Form, Operand, Operation, Outline, Subject};
use crate::Result;
use crate::layout::PixelType;

/// [`Stream::look_up`](crate::Stream::look_up) with no table to prepare. `rows` has one row of entries for each frame,
/// or one for all. Samples beyond a row get its last entry. As an array it has the axes `W` or `WC`, and
/// those of pictures may precede the latter.
pub fn look_up_rows<'a>(rows: impl Into<DynOperand<'a>>) -> impl Operation {
    ThroughTable { rows: rows.into(), index: Depths::COUNTABLE, texture: None }
}

pub struct ThroughTable<'a> {
    pub rows: DynOperand<'a>,
    /// What the source may have.
    pub index: Depths,
    /// Over the one row.
    pub texture: Option<u64>,
}

impl Operation for ThroughTable<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let (channels, entry) = (src.pixel_type.channels, self.rows.pixel_type());
        src.check_depth(self.index, "`stretch` takes any type to u8 or u16")?;

        if channels > 1 && entry.channels != 1 && channels != entry.channels {
            return Err(entry.mismatch("table", format_args!("1 or {channels} channels")));
        }
        let result = PixelType::new(entry.depth, channels.max(entry.channels));
        let table = Operand {
            channels: OperandChannels::OneOrAll,
            ..Operand::new("table", self.rows, Form::Table, result)
        };
        Ok(Outline::per_pixel(result).with(table))
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let rows = call.operands[0].expect("the outline has a table");
        // A texture does not cover a copy of one of the table's channels.
        let is_whole = matches!(self.rows.0, Given::Image(table) if *table.0 == *rows);
        call.backend.look_up(call.target, rows, self.texture.filter(|_| is_whole))
    }
}
