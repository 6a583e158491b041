//! CLAHE's geometry, clipping and blending.

use bytemuck::{Pod, Zeroable};

use super::color::{ColorConversion, Rgb};
use crate::backend::math;

/// The tiles along one side of an image. A *cell* runs from one tile's centre to the next, so there is one
/// more cell than tiles, and the outer two are half as long.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Axis {
    pub length: u32,
    pub tiles: u32,
    pub tile_length: u32,
    tiles_per_pixel: f32,
}

impl Axis {
    /// The axes across and down. If either side does not divide by the grid, the tiles grow on both.
    pub fn pair(size: [u32; 2], grid: [u32; 2]) -> [Self; 2] {
        let grow = u32::from(!size[0].is_multiple_of(grid[0]) || !size[1].is_multiple_of(grid[1]));
        [0, 1].map(|side| Self::new(size[side], grid[side], size[side] / grid[side] + grow))
    }

    /// The axis along so many `frames`, with so many `tiles`. For 0, or tiles of one frame, each frame is a picture.
    pub fn deep(frames: u32, tiles: u32) -> Self {
        if (1..frames).contains(&tiles) {
            Self::new(frames, tiles, frames.div_ceil(tiles))
        } else {
            Self::new(frames, frames, 1)
        }
    }

    fn new(length: u32, tiles: u32, tile_length: u32) -> Self {
        Self { length, tiles, tile_length, tiles_per_pixel: 1.0 / tile_length as f32 }
    }

    /// The cell that holds `position`, and the weights of the tiles on its two sides.
    #[inline(always)]
    pub fn locate(&self, position: u32) -> (u32, Weights) {
        let cell = (math::floor(self.in_tiles(position)) + 1) as u32;
        (cell, self.weights_in(cell, position))
    }

    /// The weights of a `position` that is known to lie in `cell`.
    #[inline(always)]
    pub fn weights_in(&self, cell: u32, position: u32) -> Weights {
        let far = self.in_tiles(position) - (cell as i32 - 1) as f32;
        Weights { near: 1.0 - far, far }
    }

    /// The distance from the first tile's centre, in tiles.
    #[inline(always)]
    fn in_tiles(&self, position: u32) -> f32 {
        position as f32 * self.tiles_per_pixel - 0.5
    }

    /// The tile that holds a `position` below 2^16. Its distance from a boundary dwarfs the rounding.
    #[inline(always)]
    pub fn tile_of(&self, position: u32) -> u32 {
        math::truncate((position as f32 + 0.5) * self.tiles_per_pixel)
    }

    /// The most positions in so many neighbouring `cells`. The length is below 2^16, where rounding moves a cell's end by at most one.
    #[inline(always)]
    pub fn most_in(&self, cells: u32) -> u32 {
        (cells * self.tile_length + 2).min(self.length)
    }

    /// The tiles on the two sides of a cell.
    #[inline(always)]
    pub fn tiles_around(&self, cell: u32) -> [u32; 2] {
        [cell.saturating_sub(1), cell.min(self.tiles - 1)]
    }

    /// The first position in `cell` or a later one, or the length if there is none.
    #[inline(always)]
    pub fn cell_start(&self, cell: u32) -> u32 {
        let centre =
            (u64::from(cell) * u64::from(self.tile_length)).saturating_sub((self.tile_length / 2).into());
        // Rounding in `locate` can move the boundary off the centre.
        let mut start = centre.min(self.length.into()) as u32;
        while start > 0 && self.locate(start - 1).0 >= cell {
            start -= 1;
        }
        while start < self.length && self.locate(start).0 < cell {
            start += 1;
        }
        start
    }

    /// Where a tile's `position` lies in the image, which is mirrored at its end.
    #[inline(always)]
    pub fn mirror(&self, position: u32) -> u32 {
        let (folded, period) = fold(position, self.length);
        if folded < self.length { folded } else { period - folded }
    }

    /// The runs of image positions that make up a tile. There are several where it is mirrored at the edge.
    #[inline(always)]
    pub fn runs(&self, tile: u32) -> TileRuns {
        TileRuns { position: tile * self.tile_length, remaining: self.tile_length, length: self.length }
    }
}

/// The part of a run, as a start and a length, that lies in a patch. It is counted from the patch's `origin`.
#[inline(always)]
pub fn within_patch((start, length): (u32, u32), origin: u32, size: u32) -> (u32, u32) {
    let in_patch = |position: u32| position.saturating_sub(origin).min(size);
    (in_patch(start), in_patch(start + length) - in_patch(start))
}

/// A position within the period after which a mirrored side of this `length` repeats, and that period.
#[inline(always)]
fn fold(position: u32, length: u32) -> (u32, u32) {
    let period = (2 * length - 2).max(1);
    (if position < period { position } else { position % period }, period)
}

/// No tile has more runs, since none is longer than its side and one more.
pub const MOST_RUNS: u32 = 3;

/// Yields `(start, length)` pairs; see [`Axis::runs`].
#[derive(Clone, Copy, Debug)]
pub struct TileRuns {
    position: u32,
    remaining: u32,
    length: u32,
}

impl Iterator for TileRuns {
    type Item = (u32, u32);

    #[inline(always)]
    fn next(&mut self) -> Option<(u32, u32)> {
        if self.remaining == 0 {
            return None;
        }
        let (folded, period) = fold(self.position, self.length);
        let forwards = folded < self.length;
        let run = self.remaining.min(if forwards { self.length } else { period } - folded);
        self.position += run;
        self.remaining -= run;
        Some((if forwards { folded } else { period - folded + 1 - run }, run))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Weights {
    pub near: f32,
    pub far: f32,
}

impl Weights {
    #[inline(always)]
    fn mix(self, near: f32, far: f32) -> f32 {
        near * self.near + far * self.far
    }
}

/// Blends the top-left, top-right, bottom-left and bottom-right entries. Fusing any step would change pixels.
#[inline(always)]
pub fn blend(corners: [f32; 4], across: Weights, down: Weights) -> f32 {
    down.mix(across.mix(corners[0], corners[1]), across.mix(corners[2], corners[3]))
}

/// The nearest integer to a value from 0 to 65,535, in the low 16 bits. Adding 2^23 leaves it there.
#[inline(always)]
pub fn round(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits()
}

/// How a tile's histogram becomes its table.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Clipping {
    pub bins: u32,
    pub limit: u32,
    area: u32,
    gain: f32,
}

impl Clipping {
    /// `bins` is a power of two. A `clip_limit` of zero or less means no limit.
    #[inline(always)]
    pub fn new(clip_limit: f64, area: u32, bins: u32) -> Self {
        Self { bins, limit: area, area, gain: (bins - 1) as f32 / area as f32 }.with_limit(clip_limit)
    }

    #[inline(always)]
    pub fn with_limit(self, clip_limit: f64) -> Self {
        // The reciprocal of a power of two is exact.
        let per_bin = f64::from_bits(u64::from(1023 - self.bins.trailing_zeros()) << 52);
        let scaled = (clip_limit * f64::from(self.area) * per_bin) as u32;
        Self { limit: if clip_limit > 0.0 { scaled.max(1).min(self.area) } else { self.area }, ..self }
    }

    /// Spreads what is missing from a tile whose clipped counts add up to `kept`: what was clipped, or not counted.
    #[inline(always)]
    pub fn spread(&self, kept: u32) -> Spread {
        let excess = self.area.saturating_sub(kept);
        let leftover = excess & (self.bins - 1);
        let spacing = self.bins / leftover.max(1);
        let per_spacing = (1u32 << 31).div_ceil(spacing.max(1));
        Spread { per_bin: excess >> self.bins.trailing_zeros(), leftover, per_spacing, gain: self.gain }
    }
}

/// The clipped pixels' redistribution in closed form, so that one prefix sum serves the whole table.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    per_bin: u32,
    leftover: u32,
    /// 2^31 over the spacing of the bins that get a leftover pixel; exact enough for 16-bit bins.
    per_spacing: u32,
    gain: f32,
}

impl Spread {
    /// The table's entry for `bin`, given the sum of the clipped counts up to and including it.
    #[inline(always)]
    pub fn entry(&self, bin: u32, kept_so_far: u32) -> u16 {
        let spaced = ((u64::from(2 * bin) * u64::from(self.per_spacing)) >> 32) as u32 + 1;
        let added = self.per_bin.wrapping_mul(bin + 1).wrapping_add(spaced.min(self.leftover));
        round(kept_so_far.wrapping_add(added) as f32 * self.gain) as u16
    }
}

/// What CLAHE equalises in a pixel. Pixels are their bytes in little-endian order.
pub trait Brightness: Copy {
    /// The pixel's bin.
    fn bin(&self, pixel: u32) -> u32;

    /// The pixel with its bin sent through `map`, whose result may hold anything above its low 16 bits.
    /// The same goes for the bytes above the returned pixel.
    fn remap(&self, pixel: u32, map: impl FnOnce(u32) -> u32) -> u32;
}

/// Gray values that are their own bins.
#[derive(Clone, Copy, Debug)]
pub struct FullRange;

impl Brightness for FullRange {
    #[inline(always)]
    fn bin(&self, pixel: u32) -> u32 {
        pixel
    }

    #[inline(always)]
    fn remap(&self, pixel: u32, map: impl FnOnce(u32) -> u32) -> u32 {
        map(pixel)
    }
}

/// Gray values of which only some bits matter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct BitField {
    pub shift: u32,
    pub last_bin: u32,
}

impl Brightness for BitField {
    #[inline(always)]
    fn bin(&self, pixel: u32) -> u32 {
        (pixel >> self.shift).min(self.last_bin)
    }

    #[inline(always)]
    fn remap(&self, pixel: u32, map: impl FnOnce(u32) -> u32) -> u32 {
        map(self.bin(pixel)) << self.shift
    }
}

/// The first channel of a colour space. A fourth byte is kept.
#[derive(Clone, Copy, Debug)]
pub struct Lightness<Space> {
    pub space: Space,
    pub field: BitField,
    pub blue_first: bool,
}

#[derive(Clone, Copy)]
struct Packed {
    pixel: u32,
    red_shift: u32,
}

impl Packed {
    /// Calls `pick` with where red, green and blue start.
    #[inline(always)]
    fn each(self, pick: impl Fn(u32) -> u32) -> [i32; 3] {
        [pick(self.red_shift) as i32, pick(8) as i32, pick(16 - self.red_shift) as i32]
    }
}

impl Rgb for Packed {
    #[inline(always)]
    fn channels(self) -> [i32; 3] {
        self.each(|shift| math::byte_at(self.pixel, shift))
    }

    #[inline(always)]
    fn doubled(self) -> [i32; 3] {
        self.each(|shift| math::add_byte_times(0, self.pixel, shift, 2))
    }
}

impl<Space> Lightness<Space> {
    #[inline(always)]
    fn packed(&self, pixel: u32) -> Packed {
        Packed { pixel, red_shift: 16 * u32::from(self.blue_first) }
    }
}

impl<Space: ColorConversion> Brightness for Lightness<Space> {
    #[inline(always)]
    fn bin(&self, pixel: u32) -> u32 {
        self.field.bin(self.space.lightness(self.packed(pixel)) as u32)
    }

    #[inline(always)]
    fn remap(&self, pixel: u32, map: impl FnOnce(u32) -> u32) -> u32 {
        let [lightness, a, b] = self.space.encode(self.packed(pixel));
        let lightness = (self.field.remap(lightness as u32, map) & 0xff) as i32;
        let [red, green, blue] = self.space.decode([lightness, a, b]);
        // A GPU multiplies and adds in one instruction, where shifting and joining are two.
        let red_place = 1 + 0xffff * i32::from(self.blue_first);
        (red * red_place + green * 256 + blue * (0x1_0001 - red_place)) as u32 | pixel & 0xff00_0000
    }
}
