//! All of CLAHE for one channel of a small frame in one block.

use super::corners::ScaledWeights;
use super::format::PixelFormat;
use super::table;
use super::walk::{MaskedColumn, Pixels};
use crate::abi::clahe::{SmallFrames, Tiling};
use crate::backend::gpu;
use crate::device::group::Group;
use crate::device::lanes::pixel_and_channel;
use crate::device::thread_group::ThreadGroup;
use crate::device::{block_share, scan, warp_share};
use crate::formula::clahe::{Brightness, Weights};

/// A block's frame, and its tables in shared memory.
pub struct SmallFrame<'a> {
    pub tiling: &'a Tiling,
    pub frame: u32,
    pub src: Pixels,
    pub tables: u32,
    pub tile_bytes: u32,
    pub is_masked: bool,
}

/// Where a pixel lies among the tables.
pub struct Between<Across> {
    /// The top-left, top-right, bottom-left and bottom-right one.
    pub tables: [u32; 4],
    pub across: Across,
    pub down: Weights,
}

impl SmallFrame<'_> {
    #[inline(always)]
    fn tiles(&self) -> u32 {
        self.tiling.across.tiles * self.tiling.down.tiles
    }

    #[inline(always)]
    fn column(&self, x: u32) -> MaskedColumn {
        MaskedColumn { is_masked: self.is_masked, ..MaskedColumn::new(self.tiling, self.frame, &self.src, x) }
    }

    /// A barrier must follow.
    #[inline(always)]
    pub unsafe fn clear(&self) {
        for piece in block_share(self.tiles() * self.tile_bytes / 16) {
            gpu::store_shared(self.tables + 16 * piece, 16, [0; 4]);
        }
    }

    /// Calls `count(table, pixel)` for each selected pixel of each tile.
    #[inline(always)]
    pub unsafe fn count(&self, load: impl Fn(u64) -> u32, count: impl Fn(u32, u32)) {
        let Tiling { across, down, .. } = self.tiling;
        let (width, height) = (across.tiles * across.tile_length, down.tiles * down.tile_length);
        let (walk, row_bytes) = (ThreadGroup::of_block().walk(width), across.tiles * self.tile_bytes);
        for x in walk.columns(0, width) {
            let column = self.column(across.mirror(x));
            let top_table = self.tables + across.tile_of(x) * self.tile_bytes;
            walk.for_each_row(
                height,
                #[inline(always)]
                |y| column.load(down.mirror(y), &load),
                #[inline(always)]
                |y, (pixel, selects)| {
                    if selects != 0 {
                        count(top_table + down.tile_of(y) * row_bytes, pixel);
                    }
                },
            );
        }
    }

    /// A warp calls `finish` for each table, between two barriers.
    #[inline(always)]
    pub unsafe fn finish(&self, finish: impl Fn(u32)) {
        gpu::barrier();
        for tile in warp_share(self.tiles()) {
            finish(self.tables + tile * self.tile_bytes);
        }
        gpu::barrier();
    }

    /// Calls `write(address in dst, pixel, whether it is selected, where it lies)` for each pixel. `prepare` gets the
    /// weights of each column.
    #[inline(always)]
    pub unsafe fn map<Across: Copy>(
        &self,
        dst: &Pixels,
        (load, prepare): (impl Fn(u64) -> u32, impl Fn(Weights) -> Across),
        write: impl Fn(u64, u32, bool, Between<Across>),
    ) {
        let Tiling { across, down, .. } = self.tiling;
        let (walk, row_bytes) = (ThreadGroup::of_block().walk(across.length), across.tiles * self.tile_bytes);
        for x in walk.columns(0, across.length) {
            let (cell, weights) = across.locate(x);
            let ([left, right], weights) = (across.tiles_around(cell), prepare(weights));
            let (left, right) = (self.tables + left * self.tile_bytes, self.tables + right * self.tile_bytes);
            let (from, to) = (self.column(x), dst.from(x, 0));
            // Rows past the last are loaded as that one. In place another thread may be writing it, but they go unused.
            walk.for_each_row(
                down.length,
                #[inline(always)]
                |y| from.load(y, &load),
                #[inline(always)]
                |y, (pixel, selects)| {
                    let (cell, weights_down) = down.locate(y);
                    let [above, below] = down.tiles_around(cell);
                    let (above, below) = (above * row_bytes, below * row_bytes);
                    let tables = [left + above, right + above, left + below, right + below];
                    write(
                        to.row(0, y),
                        pixel,
                        selects != 0,
                        Between { tables, across: weights, down: weights_down },
                    );
                },
            );
        }
    }
}

#[inline(always)]
pub unsafe fn run<P: PixelFormat>(parameters: &SmallFrames) {
    let is_masked = parameters.tiling.mask.is_present();
    // Other formats have the work to hide the tests for a mask.
    match P::BYTES_ARE_BINS && !is_masked {
        true => enhance::<P>(parameters, false),
        false => enhance::<P>(parameters, is_masked),
    }
}

#[inline(always)]
unsafe fn enhance<P: PixelFormat>(SmallFrames { tiling, clipping, dst }: &SmallFrames, is_masked: bool) {
    let (frame, channel) = pixel_and_channel(gpu::block_x(), P::channels(tiling));
    let row_bytes = tiling.across.length * P::channels(tiling) * P::FORMAT.pixel_bytes;
    for plane in 0..P::FORMAT.planes {
        let rows = tiling.src.patch(frame * P::FORMAT.planes + plane, 0, 0);
        ThreadGroup::of_block().prefetch(&rows, row_bytes, tiling.down.length);
    }
    let own = SmallFrame {
        tiling,
        frame,
        src: P::pixels(tiling, &tiling.src, frame, channel),
        tables: gpu::shared_memory() + P::FORMAT.color_bytes,
        tile_bytes: SmallFrames::TILE_BYTES,
        is_masked,
    };
    own.clear();
    gpu::wait_for_earlier_kernels();
    P::stage(tiling, true);
    gpu::barrier();

    let (brightness, load) = (P::brightness(tiling), |at| P::load(&tiling.src, at));
    own.count(
        load,
        #[inline(always)]
        |table, pixel| {
            // Two counters share a word. A tile is too small for the lower one to carry.
            let bin = brightness.bin(pixel);
            gpu::add_shared(table + bin / 2 * 4, 1 << (bin % 2 * 16));
        },
    );
    let clipping = &table::own_clipping(clipping, &tiling.limits, || frame);
    own.finish(
        #[inline(always)]
        |table| {
            let at = table + 2 * table::PER_LANE * scan::lane();
            let counts = Group::from_quad(gpu::load_shared(at, 16));
            let entries = table::entries_of_lane(|bin| counts.get(2, bin) as u32, clipping, 2);
            gpu::store_shared(at, 16, entries.quad(0, 16));
        },
    );
    let to = P::pixels(tiling, dst, frame, channel);
    own.map(
        &to,
        (load, ScaledWeights::new),
        #[inline(always)]
        |at, pixel, is_selected, Between { tables, across, down }| {
            let enhanced = brightness.remap(pixel, |bin| {
                let entry = |corner: usize| gpu::load_shared(tables[corner] + 2 * bin, 2)[0];
                across.blend([entry(0), entry(1), entry(2), entry(3)], down)
            });
            P::store(dst, at, if is_selected && !P::is_alpha(tiling, channel) { enhanced } else { pixel });
        },
    );
}
