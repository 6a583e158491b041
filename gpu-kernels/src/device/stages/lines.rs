//! The one loop of both stages. A thread takes a *group* of four neighbouring elements and follows it along a *line*:
//! down the rows of a box, or through its frames if it has several.

use super::header::Shared;
use super::moves::{Four, LineCursor, Moves};
use super::{ElementFormat, GROUP};
use crate::abi::stages::{Elements, PatchPixels};
use crate::backend::{gpu, math};
use crate::device::lanes::pixel_and_channel;
use crate::device::thread_group::ThreadGroup;

/// Room for the groups that any format loads at once.
const MOST_AT_ONCE: usize = 4;
const WHOLE: u32 = (1 << GROUP) - 1;

impl ThreadGroup {
    /// For the block that is `part` of the work on so many `elements`. `None` if fewer blocks are enough.
    #[inline(always)]
    pub fn of_part(pixels: &PatchPixels, part: u32, elements: f32) -> Option<Self> {
        let parts = math::truncate(elements / pixels.elements_per_part as f32).max(1).min(pixels.parts);
        (part < parts && elements > 0.0).then_some(Self::of_blocks(part, parts))
    }

    /// Calls `visit` with this thread's lines of the box that has these `runs` of pixels across, down and deep. Groups are
    /// aligned in the `leading` image, whose elements have so many `bytes`.
    ///
    /// All is worked out anew for each line, which costs less than the registers to keep it.
    #[inline(always)]
    pub fn share_lines(
        self,
        pixels: &PatchPixels,
        (leading, bytes): (impl Fn() -> Elements, u32),
        runs: impl Fn() -> [(u32, u32); 3],
        mut visit: impl FnMut(Line),
    ) {
        let (mut item, mut is_last) = (self.rank, false);
        while !is_last {
            let ([(left, width), (top, height), (front, depth)], plane) = (runs(), leading().plane);
            let (left, width, threads) =
                (left * pixels.channels, width * pixels.channels, gpu::recomputed(self.size));
            // How far into an aligned group the box starts. Three bytes forwards are one back.
            let skew = |row: u64| {
                (left
                    + if bytes == 3 {
                        (row as u32).wrapping_neg() & 3
                    } else {
                        row as u32 >> (bytes / 2 % 4) & 3
                    })
                    % 4
            };
            let are_rows_alike = skew(plane.pitch | plane.frame_stride) == left % 4;
            let groups = (width + if are_rows_alike { skew(plane.address) } else { 3 }).div_ceil(4).max(1);
            let is_deep = depth > 1;
            let (lines, length) = if is_deep { (groups * height, depth) } else { (groups, height) };

            // Several threads take turns along a line. Where that would leave many idle, each takes three lines.
            let once = threads / lines.max(1);
            let is_even = if once > 0 { 8 * once * lines >= 7 * threads } else { lines >= 3 * threads };
            let turns = if is_even || length < 16 * once.max(1) { once } else { 3 * threads / lines.max(1) }
                .min(length)
                .max(1);
            let turns = if are_rows_alike || turns < 4 { turns } else { turns & !3 };
            if item >= lines * turns {
                return;
            }
            let (turn, line) = (item / lines.max(1), item % lines.max(1));
            let (y, group, frame) = if is_deep {
                (top + line / groups, line % groups, front + turn)
            } else {
                (top + turn, line, front)
            };
            item += threads;
            is_last = item >= lines * turns;

            let x = (left + 4 * group).wrapping_sub(skew(plane.row(frame, y)));
            let present = (0..GROUP as u32)
                .map(|index| u32::from(x.wrapping_add(index).wrapping_sub(left) < width) << index)
                .sum();
            if present != 0 {
                visit(Line { x, present, y, frame, is_deep, turns, length: length - turn });
            }
        }
    }
}

/// Positions are counted in the patch.
#[derive(Clone, Copy)]
pub struct Line {
    /// Of the group's first element, which may lie before the row.
    x: u32,
    /// A bit for each element that is in the box.
    present: u32,
    pub y: u32,
    pub frame: u32,
    pub is_deep: bool,
    /// The thread takes every so many of the `length` rows or frames from its first on.
    pub turns: u32,
    length: u32,
}

impl Line {
    #[inline(always)]
    pub fn has(&self, index: usize) -> bool {
        self.present >> index & 1 != 0
    }

    /// An element that is not in the box stands for the nearest that is, so that what is looked up for it stays in bounds.
    #[inline(always)]
    pub fn pixel_and_channel(&self, pixels: &PatchPixels, index: usize) -> (u32, u32) {
        let nearest =
            (index as u32).max(self.present.trailing_zeros()).min(31 - self.present.leading_zeros());
        pixel_and_channel(self.x.wrapping_add(nearest), pixels.channels)
    }

    #[inline(always)]
    fn cursor(&self, image: Elements, offset: u32, alignment: u32, may_be_whole: bool) -> LineCursor {
        let at = image.plane.row(self.frame, self.y).wrapping_add(offset as i32 as u64);
        let step =
            u64::from(self.turns) * if self.is_deep { image.plane.frame_stride } else { image.plane.pitch };
        let planes = if image.channel_stride > 1 { image.channel_stride } else { 0 };
        let is_whole = may_be_whole & ((at | step | planes) as u32 & (alignment - 1) == 0);
        LineCursor { at, step, channel_stride: image.channel_stride, is_whole }
    }

    /// For the destination, whose elements have so many `bytes`.
    #[inline(always)]
    pub unsafe fn destination<F: ElementFormat>(&self, bytes: u32) -> LineCursor {
        self.cursor(
            Shared::<F>::dst(),
            self.x.wrapping_mul(bytes),
            F::Moves::alignment(bytes),
            self.present == WHOLE,
        )
    }

    /// Calls `visit(elements, mask bytes)` for each group, having loaded so many `at_once`. Without a mask, no byte is 0.
    #[inline(always)]
    pub unsafe fn for_each_group<F: ElementFormat>(
        &self,
        pixels: &PatchPixels,
        at_once: usize,
        is_masked: bool,
        mut visit: impl FnMut(Four, u32),
    ) {
        // A group that reaches out of the box can still be read whole, as long as it lies in the patch.
        let (bytes, in_row) = (F::element_bytes(pixels), Shared::<F>::extent(0).size * pixels.channels);
        let is_inside = self.x < in_row && in_row - self.x >= GROUP as u32;
        let mut src = self.cursor(
            Shared::<F>::src(),
            self.x.wrapping_mul(bytes),
            F::Moves::alignment(bytes),
            is_inside,
        );
        let is_mask_whole = is_inside & (pixels.channels == 1);
        let pixel = |index| {
            if is_mask_whole { self.x + index as u32 } else { self.pixel_and_channel(pixels, index).0 }
        };
        let (mask, channel_stride) = (Shared::<F>::mask(), 0);
        let in_mask = Self { frame: mask.serving(self.frame), ..*self };
        let mut mask =
            in_mask.cursor(Elements { plane: mask.plane, channel_stride }, pixel(0), 4, is_mask_whole);
        let mask_offsets = (1..GROUP).map(|index| (pixel(index) - pixel(0)) << (8 * index)).sum::<u32>();

        // Neighbouring lanes share a sector, so each asks the cache for another row.
        let prefetch = |(src, mask): (&LineCursor, &LineCursor), first: u32, left: u32| {
            let ahead = first + gpu::thread() % at_once as u32;
            if is_inside & (ahead * self.turns < left) {
                gpu::prefetch(src.at + u64::from(ahead) * src.step);
                if is_masked {
                    gpu::prefetch(mask.at + u64::from(ahead) * mask.step);
                }
            }
        };
        let mut left = self.length;
        prefetch((&src, &mask), at_once as u32, left);
        while left > 0 {
            prefetch((&src, &mask), 2 * at_once as u32, left);
            let exists = |row: usize| row == 0 || row as u32 * self.turns < left;
            let (mut groups, mut selected) =
                ([[0; GROUP]; MOST_AT_ONCE], [if is_masked { 0 } else { u32::MAX }; MOST_AT_ONCE]);
            if is_masked && mask.is_whole {
                for row in 0..at_once {
                    if exists(row) {
                        selected[row] = gpu::load(mask.at, 4)[0];
                    }
                    mask.advance();
                }
            } else if is_masked {
                for row in 0..at_once {
                    for index in 0..if exists(row) { GROUP as u32 } else { 0 } {
                        let at = mask.at + u64::from(math::byte_at(mask_offsets, 8 * index));
                        selected[row] |= gpu::load(at, 1)[0] << (8 * index);
                    }
                    mask.advance();
                }
            }
            F::SOURCES.select_size(
                pixels.depth,
                #[inline(always)]
                |bytes| {
                    if src.is_whole {
                        for row in 0..at_once {
                            if exists(row) {
                                groups[row] = F::Moves::load_group(pixels, &src, bytes);
                            }
                            src.advance();
                        }
                        (0..at_once)
                            .for_each(|row| groups[row] = F::Moves::unpack(pixels, groups[row], bytes));
                    } else {
                        for row in 0..at_once {
                            for index in 0..GROUP {
                                if exists(row) & self.has(index) {
                                    groups[row][index] = F::Moves::load(pixels, &src, index as u32, bytes);
                                }
                            }
                            src.advance();
                        }
                    }
                    F::SOURCES.sized(bytes).select(
                        pixels.depth,
                        #[inline(always)]
                        |depth| {
                            for row in 0..at_once {
                                (0..GROUP).for_each(|index| {
                                    groups[row][index] = F::decode(groups[row][index], depth)
                                });
                            }
                        },
                    );
                },
            );
            for row in 0..at_once {
                if exists(row) {
                    visit(groups[row], selected[row]);
                }
            }
            left = left.saturating_sub(at_once as u32 * self.turns);
        }
    }
}
