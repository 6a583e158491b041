//! Copies an array to other strides.

use std::array;

use cutone_kernels::abi::restride::{AXES, Parameters, Side};
use cutone_kernels::entry::channels::restriding;

use super::Gpu;
use super::plan::channels::{self as plan, StridedTiling};
use crate::Result;
use crate::job::{CopiedAxis, Restriding};

impl Gpu<'_> {
    pub fn restride(self, copy: &Restriding<'_>) -> Result<()> {
        let Some(StridedTiling { grid, tile, blocks, shared_pitch }) =
            plan::restriding(self.properties, copy)
        else {
            let outer = copy.axes.iter().rposition(|axis| axis.size > 1).unwrap_or(0);
            let (size, half) = (copy.axes[outer].size, copy.axes[outer].size / 2);
            self.restride(&copy.part(outer, 0, half))?;
            return self.restride(&copy.part(outer, half, size - half));
        };
        let strides = |of: fn(&CopiedAxis) -> isize| -> [i64; AXES] {
            array::from_fn(|axis| copy.axes.get(axis).map_or(0, of) as i64)
        };
        let parameters = Parameters {
            src: Side {
                address: copy.from,
                strides: strides(|axis| axis.from),
                follows_second_axis: copy.transposes(),
            },
            dst: Side { address: copy.to, strides: strides(|axis| axis.to), follows_second_axis: false },
            sizes: [0, 1].map(|axis| copy.axes[axis].size as u64),
            tile,
            blocks,
            shared_pitch,
        };
        // SAFETY: the blocks cover each axis once, and every element that the strides reach lies in an operand.
        unsafe { self.queue.launch(restriding(copy.bytes), grid, &parameters, &copy.operands) }
    }
}
