//! Copying an array to other strides.

use crate::array::{PerAxis, Samples};
use crate::runtime::Access;

/// Its strides are in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CopiedAxis {
    pub size: usize,
    pub from: isize,
    pub to: isize,
}

/// A copy along as few axes, and in as wide elements, as its strides allow.
#[derive(Clone)]
pub struct Restriding<'a> {
    pub operands: [Option<Access<'a>>; 2],
    pub from: u64,
    pub to: u64,
    /// Of an element: 1, 2, 4 or 8.
    pub bytes: usize,
    /// At least two. The first is the destination's innermost. The source's innermost is the first or the second.
    pub axes: PerAxis<CopiedAxis>,
}

impl<'a> Restriding<'a> {
    /// Along each axis the source has the destination's size, or one sample for all.
    pub fn new(src: &Samples<'a>, dst: &Samples<'a>) -> Self {
        let (from, to, mut bytes) = (&src.strided, &dst.strided, dst.strided.depth.bytes());
        assert!(
            from.depth == to.depth
                && from.sizes.iter().zip(&to.sizes).all(|(&own, &size)| own == 1 || own == size)
        );
        let mut axes = PerAxis::<CopiedAxis>::new();
        for axis in to.memory_order().into_iter().filter(|&axis| to.sizes[axis] > 1) {
            let [from_step, to_step] = [from, to].map(|side| side.step(axis) * bytes as isize);
            let continues = |inner: &CopiedAxis| {
                [(inner.from, from_step), (inner.to, to_step)]
                    .iter()
                    .all(|&(stride, next)| stride.checked_mul(inner.size as isize) == Some(next))
            };
            match axes.last_mut() {
                Some(inner) if continues(inner) => inner.size *= to.sizes[axis],
                _ => axes.push(CopiedAxis { size: to.sizes[axis], from: from_step, to: to_step }),
            }
        }
        if let [inner, outer @ ..] = &mut axes[..]
            && [inner.from, inner.to] == [bytes as isize; 2]
        {
            let offsets = outer
                .iter()
                .fold(from.address | to.address, |bits, axis| bits | (axis.from | axis.to) as u64);
            let wide = 1 << (offsets | (inner.size * bytes) as u64 | 8).trailing_zeros();
            (*inner, bytes) = (
                CopiedAxis { size: inner.size * bytes / wide, from: wide as isize, to: wide as isize },
                wide,
            );
        }
        axes.retain(|axis| axis.size > 1);
        axes.resize(axes.len().max(2), CopiedAxis { size: 1, from: 0, to: 0 });
        let innermost = (0..axes.len()).min_by_key(|&axis| axes[axis].from.unsigned_abs().wrapping_sub(1));
        axes[1..=innermost.unwrap_or(0).max(1)].rotate_right(1);
        Self {
            operands: [src.access(false), dst.access(true)],
            from: from.address,
            to: to.address,
            bytes,
            axes,
        }
    }

    /// Whether the source's innermost axis is the second.
    pub fn transposes(&self) -> bool {
        let [first, second] = [0, 1].map(|axis| self.axes[axis].from.unsigned_abs().wrapping_sub(1));
        second < first
    }

    /// The part with so many indices of an `axis`, from `start` on.
    pub fn part(&self, axis: usize, start: usize, size: usize) -> Self {
        let (mut part, CopiedAxis { from, to, .. }) = (self.clone(), self.axes[axis]);
        part.from = self.from.wrapping_add_signed((from * start as isize) as i64);
        part.to = self.to.wrapping_add_signed((to * start as isize) as i64);
        part.axes[axis].size = size;
        part
    }
}
