//! The four tables around each cell of a territory, interleaved in shared memory.

use super::format::PixelFormat;
use super::strip::compute_now;
use super::territory::Territory;
use crate::abi::clahe::{BYTE_ENTRIES, Blend, Tiling};
use crate::backend::gpu;
use crate::device::block_share;
use crate::device::group::Group;
use crate::device::lanes::pixel_and_channel;
use crate::formula::clahe::{self, Weights};

/// What a thread reads of each table at once.
const PIECE_BYTES: u32 = 8;

/// Where the corners of the first staged bin of a cell's channel are.
#[inline(always)]
pub fn address<P: PixelFormat>(tiling: &Tiling, territory: &Territory, cell: u32, channel: u32) -> u32 {
    let earlier = (cell - territory.first_cell) * P::channels(tiling) + channel;
    gpu::shared_memory() + P::FORMAT.color_bytes + earlier * P::entries(tiling) * P::FORMAT.corner_bytes()
}

/// The block stages `bins` bins from `first_bin` on, counting on from the end of one table into the next.
/// A barrier must follow.
#[inline(always)]
pub unsafe fn stage<P: PixelFormat>(parameters: &Blend, territory: &Territory, first_bin: u32, bins: u32) {
    let (tiling, entry_bytes) = (&parameters.tiling, P::FORMAT.sample_bytes);
    let table_bytes = P::entries(tiling) * entry_bytes;
    let first_tile = |tile_row: u32| (territory.frame * tiling.down.tiles + tile_row) * tiling.across.tiles;
    let [above, below] = tiling.down.tiles_around(territory.row);
    let (above, below) = (first_tile(above), first_tile(below));
    let start = address::<P>(tiling, territory, territory.first_cell, 0);
    for piece in block_share(bins * entry_bytes / PIECE_BYTES) {
        let offset = first_bin * entry_bytes + piece * PIECE_BYTES;
        let (cell, channel) =
            pixel_and_channel(offset >> (table_bytes.trailing_zeros() % u32::BITS), P::channels(tiling));
        let [left, right] = tiling.across.tiles_around(territory.first_cell + cell);
        let in_first_table = parameters.tables + u64::from(offset & (table_bytes - 1));
        let load = |row: u32, column: u32| {
            let table = (row + column) * P::channels(tiling) + channel;
            gpu::load(in_first_table + u64::from(table) * u64::from(table_bytes), PIECE_BYTES)
        };
        let mut tables = [load(above, left), load(above, right), load(below, left), load(below, right)];
        if P::is_alpha(tiling, channel) {
            // Each entry is its own bin.
            let bins = 0x0302_0100 + 0x0101_0101 * (offset % BYTE_ENTRIES);
            tables = [[bins, bins + 0x0404_0404, 0, 0]; 4];
        }
        for word in 0..PIECE_BYTES as usize / 4 {
            let corners = [tables[0][word], tables[1][word], tables[2][word], tables[3][word]];
            let at = start + 4 * (piece * PIECE_BYTES + 4 * word as u32);
            gpu::store_shared(at, 16, interleave(corners, entry_bytes));
        }
    }
}

/// Takes a word of each table, and returns their first entries, then their second ones, and so on.
#[inline(always)]
pub fn interleave([a, b, c, d]: [u32; 4], entry_bytes: u32) -> [u32; 4] {
    let zip_halves = |a, b| [gpu::permute(a, b, 0x5410), gpu::permute(a, b, 0x7632)];
    if entry_bytes == 2 {
        let (above, below) = (zip_halves(a, b), zip_halves(c, d));
        return [above[0], below[0], above[1], below[1]];
    }
    let zip_bytes = |a, b| [gpu::permute(a, b, 0x5140), gpu::permute(a, b, 0x7362)];
    let (above, below) = (zip_bytes(a, b), zip_bytes(c, d));
    let (low, high) = (zip_halves(above[0], below[0]), zip_halves(above[1], below[1]));
    [low[0], low[1], high[0], high[1]]
}

/// The top-left, top-right, bottom-left and bottom-right entries at `at`.
#[inline(always)]
pub unsafe fn fetch<P: PixelFormat>(at: u32) -> [u32; 4] {
    let entries = Group::from_quad(gpu::load_shared(at, P::FORMAT.corner_bytes()));
    let entry = |corner| entries.get(P::FORMAT.sample_bytes, corner) as u32;
    [entry(0), entry(1), entry(2), entry(3)]
}

/// The weights across, times 2^126, which saves five conversions a pixel.
///
/// An entry's bits, read as an `f32`, are the subnormal `entry * 2^-149`, which GPUs multiply at full speed.
/// The scale makes every product normal and `2^-23` times its true value, so it rounds exactly as the true one does.
/// Adding 1 then leaves the nearest integer in the low bits.
#[derive(Clone, Copy, Default)]
pub struct ScaledWeights(Weights);

impl ScaledWeights {
    #[inline(always)]
    pub fn new(Weights { near, far }: Weights) -> Self {
        const SCALE: f32 = f32::from_bits((127 + 126) << 23);
        let scaled = |weight: f32| f32::from_bits(compute_now((weight * SCALE).to_bits()));
        Self(Weights { near: scaled(near), far: scaled(far) })
    }

    /// The result is in the low 16 bits.
    #[inline(always)]
    pub fn blend(self, [a, b, c, d]: [u32; 4], down: Weights) -> u32 {
        let corners = [f32::from_bits(a), f32::from_bits(b), f32::from_bits(c), f32::from_bits(d)];
        (clahe::blend(corners, self.0, down) + 1.0).to_bits()
    }
}
