//! The one loop of both stages: how warps share a box of elements, and go down their strips of it.

use core::ops::Range;

use super::Format;
use super::header::Shared;
use crate::abi::WARP;
use crate::abi::stages::{Elements, Pixels};
use crate::backend::gpu;
use crate::device::lanes::pixel_and_channel;
use crate::device::scan::lane;
use crate::device::stepping;

/// Room for any format's rows and columns.
pub type Batch = [[u32; MOST_COLUMNS]; 8];
pub const MOST_COLUMNS: usize = 4;

/// A warp gets up to so many strips, which evens out their shares, if each still has [`LEAST_ROWS`].
const MOST_ROUNDS: u32 = 4;
const LEAST_ROWS: u32 = 16;
/// A warp asks the cache for four sectors of so many rows at once.
const PREFETCHED_ROWS: u32 = WARP / 4;

/// This warp among those that share some elements.
#[derive(Clone, Copy)]
pub struct Team {
    rank: u32,
    warps: u32,
}

impl Team {
    /// For the block that is `part` of the work on so many `elements`. `None` if fewer blocks are enough.
    #[inline(always)]
    pub fn new(pixels: &Pixels, part: u32, elements: f32) -> Option<Self> {
        let wanted = crate::backend::math::truncate(elements / pixels.elements_per_part as f32);
        let (parts, warps) = (wanted.max(1).min(pixels.parts), gpu::threads() / WARP);
        (part < parts && elements > 0.0)
            .then_some(Self { rank: part * warps + gpu::thread() / WARP, warps: parts * warps })
    }

    /// Calls `visit` with this warp's strips of the box that has these `runs` of pixels across, down and deep. They are
    /// asked for anew for each strip, which costs less than the registers to keep them.
    #[inline(always)]
    pub fn share<F: Format>(
        self,
        pixels: &Pixels,
        runs: impl Fn() -> [(u32, u32); 3],
        mut visit: impl FnMut(Strip),
    ) {
        let (mut item, mut rows_done, mut is_last) = (self.rank, 0, false);
        while !is_last {
            let ([(left, width), (top, height), (front, depth)], warps) =
                (runs(), gpu::recomputed(self.warps).max(1));
            let (left, right, breadth) =
                (left * pixels.channels, (left + width) * pixels.channels, WARP * F::COLUMNS as u32);
            // The rows of all frames are numbered on from each other, and cut into bands.
            let (strips, rows) = ((right - left).div_ceil(breadth).max(1), height * depth);
            let rounds = (1..MOST_ROUNDS)
                .map(|round| u32::from(strips.saturating_mul(rows) >= (round + 1) * LEAST_ROWS * warps))
                .sum::<u32>()
                + 1;
            let bands = (rounds * warps / strips).max(1);
            let band_rows = rows.div_ceil(bands).saturating_add(F::ROWS as u32 - 1) & !(F::ROWS as u32 - 1);
            let (x, start) = (left + item % strips * breadth, (item / strips).saturating_mul(band_rows));
            let (row, end) = (start + rows_done, start.saturating_add(band_rows).min(rows));
            if row >= end {
                return;
            }
            let (z, y) = (row / height.max(1), row % height.max(1));
            let len = (end - row).min(height - y);
            (item, rows_done) = if row + len < end { (item, rows_done + len) } else { (item + warps, 0) };
            is_last = item >= strips * bands;
            visit(Strip { left: x, right, frame: front + z, rows: top + y..top + y + len });
        }
    }
}

/// A warp's columns of some rows of one frame of the patch.
pub struct Strip {
    left: u32,
    /// The columns from here on are missing.
    right: u32,
    pub frame: u32,
    rows: Range<u32>,
}

/// One of the thread's columns in an image.
#[derive(Clone, Copy)]
pub struct Cursor {
    top: u64,
    pitch: u32,
    pub channel_stride: u64,
}

impl Cursor {
    #[inline(always)]
    pub fn at(&self, y: u32) -> u64 {
        self.top + u64::from(y) * u64::from(self.pitch)
    }
}

impl Strip {
    #[inline(always)]
    fn x(&self, column: usize) -> u32 {
        self.left + lane() + WARP * column as u32
    }

    #[inline(always)]
    pub fn has(&self, column: usize) -> bool {
        self.x(column) < self.right
    }

    /// A missing column stands for the last one, so that what is looked up for it stays in bounds.
    #[inline(always)]
    pub fn pixel_and_channel(&self, pixels: &Pixels, column: usize) -> (u32, u32) {
        pixel_and_channel(self.x(column).min(self.right - 1), pixels.channels)
    }

    /// In the thread's first column.
    #[inline(always)]
    pub fn cursor(&self, image: Elements, element_bytes: u32) -> Cursor {
        let top = image.plane.row(self.frame, 0) + u64::from(self.x(0) * element_bytes);
        Cursor { top, pitch: image.plane.pitch as u32, channel_stride: image.channel_stride }
    }

    /// Calls `visit(first row, rows, elements, mask bytes)` for each batch of rows. Without a mask, the bytes are 1.
    #[inline(always)]
    pub unsafe fn for_each_batch<F: Format>(
        &self,
        pixels: &Pixels,
        is_masked: bool,
        mut visit: impl FnMut(u32, u32, Batch, Batch),
    ) {
        let (src, mask, Range { start: top, end: bottom }) =
            (Shared::<F>::src(), Shared::<F>::mask(), self.rows.clone());
        let (from, bytes) = (self.cursor(src, F::element_bytes(pixels)), F::element_bytes(pixels));
        let mask = Cursor { top: mask.plane.row(self.frame, 0), ..self.cursor(mask, 0) };
        let (mut present, mut mask_offsets) = ([false; MOST_COLUMNS], [0; MOST_COLUMNS]);
        for column in 0..F::COLUMNS {
            (present[column], mask_offsets[column]) =
                (self.has(column), self.pixel_and_channel(pixels, column).0);
        }
        let prefetch = |first: u32| {
            let (y, x) = (
                first + lane() / 4,
                (self.left + lane() % 4 * WARP * F::COLUMNS as u32 / 4).min(self.right - 1),
            );
            if y < bottom {
                gpu::prefetch(from.at(y) - u64::from(self.x(0) * bytes) + u64::from(x * bytes));
                if is_masked {
                    gpu::prefetch(mask.at(y) + u64::from(pixel_and_channel(x, pixels.channels).0));
                }
            }
        };
        prefetch(top);
        prefetch(top + PREFETCHED_ROWS);
        for y in stepping(top, bottom, F::ROWS as u32) {
            // The last row is read again in place of missing ones, since a branch would keep the loads apart.
            let (row_at, mut elements, mut selected) =
                (|row: usize| (y + row as u32).min(bottom - 1), Batch::default(), [[1; _]; _]);
            F::SOURCES.select(
                pixels.depth,
                #[inline(always)]
                |depth| {
                    for row in 0..F::ROWS {
                        for column in 0..F::COLUMNS {
                            if present[column] {
                                let at = from.at(row_at(row)) + u64::from(WARP * column as u32 * bytes);
                                elements[row][column] = F::load(pixels, at, from.channel_stride, depth);
                            }
                        }
                    }
                },
            );
            for row in 0..if is_masked { F::ROWS } else { 0 } {
                for column in 0..F::COLUMNS {
                    selected[row][column] =
                        gpu::load(mask.at(row_at(row)) + u64::from(mask_offsets[column]), 1)[0];
                }
            }
            if (y - top).is_multiple_of(PREFETCHED_ROWS) {
                prefetch(y + 2 * PREFETCHED_ROWS);
            }
            visit(y, bottom - y, elements, selected);
        }
    }
}

/// Calls `work` with the value, from a separate branch for each.
#[inline(always)]
pub fn settled(value: bool, mut work: impl FnMut(bool)) {
    if value { work(true) } else { work(false) }
}
