//! Sends each pixel through the four tables around it.

use core::hint::select_unpredictable;

use super::corners::{self, ScaledWeights};
use super::cursor::{MaskOf, StripCursor};
use super::format::PixelFormat;
use super::strip::{self, BlendStrip, compute_now};
use super::territory::Territory;
use crate::abi::Packing;
use crate::abi::clahe::Blend;
use crate::backend::{gpu, math};
use crate::device::group::Group;
use crate::device::lanes::pixel_and_channel;
use crate::device::{inlined, stepping};
use crate::formula::clahe::{Brightness, Weights};

/// What a thread keeps for each column of its strip.
#[derive(Clone, Copy, Default)]
struct StripColumn {
    corners: u32,
    across: ScaledWeights,
}

impl StripColumn {
    /// Blends the entries at `at`. The result is in the low 16 bits.
    #[inline(always)]
    unsafe fn blend<P: PixelFormat>(&self, at: u32, down: Weights) -> u32 {
        self.across.blend(corners::fetch::<P>(at), down)
    }
}

/// All that a thread can work out while the tables are still being built.
struct Share<'a> {
    parameters: &'a Blend,
    territory: Territory,
    strip: BlendStrip,
    columns: [StripColumn; 8],
    /// The pixel of the group's first channel, and in four bits each how far on those of all its channels are.
    first_pixel: u32,
    pixel_offsets: u32,
}

impl<'a> Share<'a> {
    #[inline(always)]
    unsafe fn new<P: PixelFormat>(parameters: &'a Blend, territory: Territory) -> Self {
        let (tiling, packing) = (&parameters.tiling, P::FORMAT.blending());
        let Territory { left, right, .. } = territory;
        let (strip, mut columns) =
            (BlendStrip::of_thread::<P>(parameters, &territory), [StripColumn::default(); 8]);
        let (mut first_pixel, mut pixel_offsets) = (0, 0);
        for index in 0..packing.len {
            // A missing pixel borrows a neighbour's column, so that its look-up stays in bounds.
            let x = strip.x.wrapping_add(index as i32).max(left as i32).min(right as i32 - 1);
            let (pixel, channel) = pixel_and_channel(x as u32, P::channels(tiling));
            first_pixel = if index == 0 { pixel } else { first_pixel };
            pixel_offsets |= (pixel - first_pixel) << (4 * index);
            let (cell, across) = tiling.across.locate(pixel);
            columns[index as usize] = StripColumn {
                corners: compute_now(corners::address::<P>(tiling, &territory, cell, channel)),
                across: ScaledWeights::new(across),
            };
        }
        Self { parameters, territory, strip, columns, first_pixel, pixel_offsets }
    }

    /// A byte of the mask for each of the group's channels in row `y`.
    #[inline(always)]
    unsafe fn spread_mask(&self, y: u32) -> Group {
        let first = self.parameters.tiling.mask.patch(self.territory.frame, self.first_pixel, y).address;
        let offsets = gpu::recomputed(self.pixel_offsets);
        Group::from_fn(Packing::samples(1, 8), |index| {
            gpu::load(first + u64::from(offsets >> (4 * index) & 0xf), 1)[0].into()
        })
    }

    #[inline(always)]
    fn cursors<P: PixelFormat, const ALIGNED: bool>(
        &self,
    ) -> (StripCursor<P, ALIGNED>, StripCursor<P, ALIGNED>) {
        let Blend { tiling, dst, .. } = self.parameters;
        let width = tiling.across.length * P::channels(tiling);
        let cursor = |image| StripCursor::new(self.strip, image, self.territory.frame, width);
        (cursor(&tiling.src), cursor(dst))
    }

    /// Runs `stage`, and then calls `enhance(pixels, mask bytes, weights down, destination)` for each row of the strip.
    /// Loads run a row ahead, so the first overlaps the staging.
    #[inline(always)]
    unsafe fn for_each_row<P: PixelFormat, const ALIGNED: bool>(
        &self,
        (mut from, mut to): (StripCursor<P, ALIGNED>, StripCursor<P, ALIGNED>),
        stage: impl FnOnce(),
        mut enhance: impl FnMut(Group, Option<Group>, Weights, &StripCursor<P, ALIGNED>),
    ) {
        let (BlendStrip { first_row, rows_at_once, .. }, bottom) = (self.strip, self.territory.bottom);
        let tiling = &self.parameters.tiling;
        let mut mask = MaskOf::<P>::HAS_CURSOR.then(|| {
            StripCursor::<MaskOf<P>, ALIGNED>::new(
                self.strip,
                &tiling.mask.plane,
                tiling.mask.serving(self.territory.frame),
                tiling.across.length,
            )
        });
        let load_mask = |mask: &Option<StripCursor<MaskOf<P>, ALIGNED>>| {
            mask.as_ref().map_or(Group::default(), |mask| mask.load())
        };
        let (mut next, mut next_mask) =
            if first_row < bottom { (from.load(), load_mask(&mask)) } else { Default::default() };
        stage();
        gpu::barrier();
        for y in stepping(first_row, bottom, rows_at_once) {
            let pixels = from.pixels(next);
            from.advance();
            let selected = mask.as_mut().map(|mask| {
                let selected = mask.pixels(next_mask);
                mask.advance();
                selected
            });
            let selected = if P::FORMAT.is_masked && P::FORMAT.has_channels {
                Some(self.spread_mask(y))
            } else {
                selected
            };
            if y + rows_at_once < bottom {
                (next, next_mask) = (from.load(), load_mask(&mask));
            }
            enhance(pixels, selected, tiling.down.weights_in(self.territory.row, y), &to);
            to.advance();
        }
    }
}

#[inline(always)]
pub unsafe fn run<P: PixelFormat>(parameters: &Blend) {
    gpu::prefer_registers_to_blocks();
    let Some(territory) = Territory::of_block(parameters, P::channels(&parameters.tiling)) else { return };
    let share = Share::new::<P>(parameters, territory);
    // Other formats under a mask are rare, and have the work to hide unaligned moves.
    let has_aligned_loop = P::BYTES_ARE_BINS || !P::FORMAT.is_masked;
    if has_aligned_loop && strip::all_are_aligned::<P>(parameters, &territory) {
        blend_at_once::<P, true>(&share);
    } else {
        blend_at_once::<P, false>(&share);
    }
}

#[inline(always)]
unsafe fn blend_at_once<P: PixelFormat, const ALIGNED: bool>(share: &Share<'_>) {
    let (tiling, packing) = (&share.parameters.tiling, P::FORMAT.blending());
    let (cursors, corner_bytes) = (share.cursors::<P, ALIGNED>(), P::FORMAT.corner_bytes());
    gpu::wait_for_earlier_kernels();
    let stage = || {
        P::stage(tiling, true);
        corners::stage::<P>(
            share.parameters,
            &share.territory,
            0,
            share.territory.cells * P::channels(tiling) * P::entries(tiling),
        );
    };
    share.for_each_row(cursors, stage, |pixels, selected, down, to| {
        let enhance = inlined(
            #[inline(always)]
            |index: u32| {
                let column = share.columns[index as usize];
                if P::BYTES_ARE_BINS {
                    // One instruction picks the byte, scales it and adds the address.
                    let word = pixels.words[index as usize / 4];
                    return column.blend::<P>(
                        math::add_byte_times(column.corners, word, index % 4 * 8, corner_bytes as u8),
                        down,
                    );
                }
                let pixel = match P::FORMAT.planes {
                    1 => pixels.get(packing.element_bytes, index) as u32,
                    _ => pixels.across_planes(index),
                };
                let enhanced = P::brightness(tiling)
                    .remap(pixel, |bin| column.blend::<P>(column.corners + bin * corner_bytes, down));
                // Hiding the value keeps its work out of a branch, where the pixels of a group could not overlap.
                selected.map_or(enhanced, |selected| {
                    select_unpredictable(selected.get(1, index) != 0, gpu::recomputed(enhanced), pixel)
                })
            },
        );
        if P::FORMAT.planes > 1 {
            let planes = corners::interleave([enhance(0), enhance(1), enhance(2), enhance(3)], 1);
            return to.store(&Group::of_planes(|plane| Group::from_quad([planes[plane as usize], 0, 0, 0])));
        }
        let mut enhanced = Group::from_fn(
            packing,
            #[inline(always)]
            |index| enhance(index).into(),
        );
        if let Some(selected) = selected.filter(|_| P::BYTES_ARE_BINS) {
            for word in 0..packing.len as usize / 4 {
                enhanced.words[word] =
                    where_selected(selected.words[word], enhanced.words[word], pixels.words[word]);
            }
        }
        to.store(&enhanced);
    });
}

/// Each byte of `enhanced` whose byte in the `mask` is not zero, and else that of `plain`.
#[inline(always)]
fn where_selected(mask: u32, enhanced: u32, plain: u32) -> u32 {
    let top_bits = (((mask & 0x7f7f_7f7f) + 0x7f7f_7f7f) | mask) & 0x8080_8080;
    let whole_bytes = (top_bits >> 7) * 0xff;
    enhanced & whole_bytes | plain & !whole_bytes
}

/// The first pass copies the pixels of later windows to the destination unchanged, and the later passes work
/// there in place. Gathering from the L2 cache instead would move a whole sector for each pixel.
#[inline(always)]
pub unsafe fn run_in_windows<P: PixelFormat>(parameters: &Blend) {
    gpu::prefer_registers_to_blocks();
    let Some(territory) = Territory::of_block(parameters, 1) else { return };
    let (share, Blend { tiling, window, .. }) = (Share::new::<P>(parameters, territory), parameters);
    let (packing, corner_bytes) = (P::FORMAT.blending(), P::FORMAT.corner_bytes());
    let (mut from, to) = share.cursors::<P, false>();
    gpu::wait_for_earlier_kernels();
    for first_bin in stepping(0, tiling.entries, *window) {
        let bins = (tiling.entries - first_bin).min(*window);
        let stage = || {
            // The previous window may still be in use.
            gpu::barrier();
            corners::stage::<P>(parameters, &territory, first_bin, bins);
        };
        let mut to_do_at = gpu::shared_memory() + Blend::corners_end(P::FORMAT, 1, *window) + gpu::thread();
        share.for_each_row((from, to.fork()), stage, |pixels, selected, down, to| {
            let pixel = |index| pixels.get(packing.element_bytes, index) as u32;
            let slot = |index| tiling.field.bin(pixel(index)).wrapping_sub(first_bin);
            let is_selected = |index| selected.is_none_or(|selected| selected.get(1, index) != 0);
            let all =
                || (0..packing.len).fold(0, |bits, index| bits | u32::from(is_selected(index)) << index);
            let to_do =
                if first_bin == 0 { share.strip.present & all() } else { gpu::load_shared(to_do_at, 1)[0] };
            let mut in_window = 0;
            for index in 0..packing.len {
                in_window |= u32::from(slot(index) < bins) << index;
            }
            let now = in_window & to_do;
            gpu::store_shared(to_do_at, 1, [to_do ^ now; 4]);
            to_do_at += gpu::threads();
            let mut enhanced = pixels;
            if now != 0 {
                enhanced = Group::from_fn(packing, |index| {
                    let (column, is_now) = (share.columns[index as usize], now >> index & 1 != 0);
                    let at = share.columns[0].corners
                        + select_unpredictable(is_now, slot(index), 0) * corner_bytes;
                    let blended = tiling.field.remap(0, |_| column.blend::<P>(at, down));
                    select_unpredictable(is_now, blended, pixel(index)).into()
                });
            }
            if now != 0 || first_bin == 0 {
                to.store(&enhanced);
            }
        });
        from = to.fork();
    }
}
