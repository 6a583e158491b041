//! How threads go over a tile a pixel at a time.
//!
//! Single pixels need no alignment and are mirrored one by one. In a small tile that saves more than vector
//! loads would.

use crate::abi::Plane;
use crate::abi::clahe::Tiling;
use crate::backend::gpu;
use crate::device::stepping;
use crate::device::thread_group::ThreadGroup;
use crate::formula::clahe::Axis;

/// The rows that a thread loads before it uses them.
const ROWS_IN_FLIGHT: u32 = 8;
/// What one prefetch is sure to bring.
const SECTOR_BYTES: u32 = 32;
/// The most sectors that a thread asks for.
const PREFETCHES: u32 = 4;

#[derive(Clone, Copy)]
pub struct Tile {
    pub frame: u32,
    pub row: u32,
    pub column: u32,
}

impl Tile {
    #[inline(always)]
    pub fn number(&self, tiling: &Tiling) -> u32 {
        (self.frame * tiling.down.tiles + self.row) * tiling.across.tiles + self.column
    }

    /// Tiles are numbered in frame, row and column order.
    #[inline(always)]
    pub fn numbered(tiling: &Tiling, index: u32) -> Self {
        let (row, column) = (index / tiling.across.tiles, index % tiling.across.tiles);
        Self { frame: row / tiling.down.tiles, row: row % tiling.down.tiles, column }
    }
}

/// One channel of a picture, or its colours.
#[derive(Clone, Copy)]
pub struct Pixels {
    first: Plane,
    /// From one pixel to the next.
    step: u32,
}

impl Pixels {
    /// One `channel` of so many `channels`, each of so many `bytes`.
    #[inline(always)]
    pub fn new(image: &Plane, frame: u32, (channel, channels): (u32, u32), bytes: u32) -> Self {
        Self { first: image.patch(frame, channel * bytes, 0), step: channels * bytes }
    }

    #[inline(always)]
    pub fn from(&self, x: u32, y: u32) -> Plane {
        self.first.patch(0, x * self.step, y)
    }
}

/// A column of the source, with that of its mask.
pub struct MaskedColumn {
    pub pixels: Plane,
    pub mask: Plane,
    pub is_masked: bool,
}

impl MaskedColumn {
    #[inline(always)]
    pub fn new(tiling: &Tiling, picture: u32, pixels: &Pixels, x: u32) -> Self {
        Self {
            pixels: pixels.from(x, 0),
            mask: tiling.mask.patch(picture, x, 0),
            is_masked: tiling.mask.is_present(),
        }
    }

    /// The pixel that `load` finds in row `y`, and a byte that is zero if the mask leaves it out.
    #[inline(always)]
    pub unsafe fn load(&self, y: u32, load: impl Fn(u64) -> u32) -> (u32, u32) {
        (load(self.pixels.row(0, y)), if self.is_masked { gpu::load(self.mask.row(0, y), 1)[0] } else { 1 })
    }
}

impl ThreadGroup {
    /// Asks the L2 cache for the first rows of a rectangle, while the kernel ahead is still running.
    #[inline(always)]
    pub unsafe fn prefetch(self, patch: &Plane, row_bytes: u32, rows: u32) {
        let sectors = row_bytes.div_ceil(SECTOR_BYTES).max(1);
        for sector in stepping(self.rank, (sectors * rows).min(self.size * PREFETCHES), self.size) {
            gpu::prefetch(patch.row(0, sector / sectors) + u64::from(sector % sectors * SECTOR_BYTES));
        }
    }

    /// As [`prefetch`](Self::prefetch), for the part of a tile that lies in the image.
    #[inline(always)]
    pub unsafe fn prefetch_tile(self, tiling: &Tiling, tile: Tile, first_channel: &Pixels) {
        let inside = |axis: &Axis, tile: u32| {
            let start = tile * axis.tile_length;
            (start, axis.length.saturating_sub(start).min(axis.tile_length))
        };
        let ((x, width), (y, height)) = (inside(&tiling.across, tile.column), inside(&tiling.down, tile.row));
        if width > 0 {
            self.prefetch(&first_channel.from(x, y), width * first_channel.step, height);
        }
    }

    /// Calls `visit` with this thread's share of a tile's `pixels`, the mirrored ones included.
    #[inline(always)]
    pub unsafe fn visit_tile(
        self,
        tiling: &Tiling,
        tile: Tile,
        (pixels, load): (&Pixels, impl Fn(u64) -> u32),
        mut visit: impl FnMut(u32),
    ) {
        let width = tiling.across.tile_length;
        let walk = self.walk(width);
        for x in walk.columns(tile.column * width, width) {
            let x = tiling.across.mirror(x);
            for (y, height) in tiling.down.runs(tile.row) {
                walk.down(&pixels.from(x, y), height, &load, &mut visit);
            }
        }
    }

    /// The same for those that a mask selects, if there is one. It takes less code and more time.
    #[inline(always)]
    pub unsafe fn visit_selected(
        self,
        tiling: &Tiling,
        tile: Tile,
        (pixels, load): (&Pixels, impl Fn(u64) -> u32),
        mut visit: impl FnMut(u32),
    ) {
        let width = tiling.across.tile_length;
        let walk = self.walk(width);
        for x in walk.columns(tile.column * width, width) {
            let column = MaskedColumn::new(tiling, tile.frame, pixels, tiling.across.mirror(x));
            for (top, height) in tiling.down.runs(tile.row) {
                walk.for_each_row(
                    height,
                    #[inline(always)]
                    |y| column.load(top + y, &load),
                    #[inline(always)]
                    |_, (pixel, selects)| {
                        if selects != 0 {
                            visit(pixel);
                        }
                    },
                );
            }
        }
    }

    /// Spreads the threads, whose number is a power of two, over a rectangle of this `width`.
    #[inline(always)]
    pub fn walk(self, width: u32) -> Walk {
        // The logarithm of the width, rounded up, or else of the number of threads.
        let shift = (2 * width.max(1) - 1).min(self.size | 1).ilog2();
        let columns_at_once = 1 << shift;
        Walk {
            first_column: self.rank & (columns_at_once - 1),
            first_row: self.rank >> shift,
            columns_at_once,
            rows_at_once: self.size >> shift,
        }
    }
}

/// A thread's columns and rows of a rectangle.
#[derive(Clone, Copy)]
pub struct Walk {
    first_column: u32,
    first_row: u32,
    columns_at_once: u32,
    rows_at_once: u32,
}

impl Walk {
    #[inline(always)]
    pub fn columns(&self, left: u32, width: u32) -> impl Iterator<Item = u32> {
        stepping(left + self.first_column, left + width, self.columns_at_once)
    }

    /// Calls `visit(y, load(y))` for each of the thread's rows, with a few loads in flight.
    #[inline(always)]
    pub fn for_each_row<L: Copy + Default>(
        &self,
        height: u32,
        load: impl Fn(u32) -> L,
        mut visit: impl FnMut(u32, L),
    ) {
        const AT_ONCE: usize = 4;
        for first in stepping(self.first_row, height, AT_ONCE as u32 * self.rows_at_once) {
            let (y, mut loaded) =
                (|row: usize| first + row as u32 * self.rows_at_once, [L::default(); AT_ONCE]);
            for row in 0..AT_ONCE {
                loaded[row] = load(y(row).min(height - 1));
            }
            for row in 0..AT_ONCE {
                if row == 0 || y(row) < height {
                    visit(y(row), loaded[row]);
                }
            }
        }
    }

    /// The address of the thread's first pixel in a `column`.
    #[inline(always)]
    pub fn start(&self, column: &Plane) -> u64 {
        column.row(0, self.first_row)
    }

    /// The distance to the thread's next pixel in a `column`. Hiding the pitch, which has 32 bits, keeps this and
    /// the addition one instruction. The compiler would otherwise work out 64-bit multiples of it.
    #[inline(always)]
    pub fn step(&self, column: &Plane) -> u64 {
        u64::from(gpu::recomputed(column.pitch as u32)) * u64::from(self.rows_at_once)
    }

    /// Calls `visit` with the thread's pixels of a `column`, from the top.
    #[inline(always)]
    pub fn down(&self, column: &Plane, height: u32, load: impl Fn(u64) -> u32, mut visit: impl FnMut(u32)) {
        let (mut at, mut y) = (self.start(column), self.first_row);
        // Ever shorter batches take the last rows, so that no load needs a test of its own.
        for halvings in 0..ROWS_IN_FLIGHT.ilog2() + 1 {
            let rows = ROWS_IN_FLIGHT >> halvings;
            while y + (rows - 1) * self.rows_at_once < height {
                let mut pixels = [0; ROWS_IN_FLIGHT as usize];
                for row in 0..rows as usize {
                    pixels[row] = load(at);
                    at += self.step(column);
                }
                for row in 0..rows as usize {
                    visit(pixels[row]);
                }
                y += rows * self.rows_at_once;
            }
        }
    }
}
