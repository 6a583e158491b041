//! A thread's share of a territory: the same group of pixels in every `rows_at_once`-th row.
//!
//! Groups are cut where the destination is aligned, so the first and the last of a row may lack some pixels.
//! Those take the same loop as the whole ones and differ only in their loads and stores. Unlike a
//! [`Sweep`](crate::abi::Sweep), this spends no second pass, with its own wait for memory, on a row's ends.

use core::marker::PhantomData;

use super::format::PixelFormat;
use super::territory::Territory;
use crate::abi::clahe::Blend;
use crate::abi::{Packing, Plane};
use crate::backend::gpu;
use crate::device::group::{Group, load_single, store_single};

#[derive(Clone, Copy)]
pub struct BlendStrip {
    /// The column of the group's first pixel, which is negative if that lies left of the image.
    pub x: i32,
    /// At least the territory's bottom, if the thread has nothing to do.
    pub first_row: u32,
    pub rows_at_once: u32,
    /// A bit for each pixel of the group that lies in the territory.
    pub present: u32,
}

/// How many pixels of an aligned group come before the one at `address`.
#[inline(always)]
fn pixels_before(address: u64, packing: Packing) -> u32 {
    match packing.element_bytes {
        3 => (address as u32).wrapping_neg() % 4,
        bytes => address as u32 % packing.alignment() / bytes,
    }
}

/// Whether every group of a territory is whole, and aligned in all images.
#[inline(always)]
pub fn all_are_aligned<P: PixelFormat>(parameters: &Blend, territory: &Territory) -> bool {
    let (Territory { frame, left, right, top, .. }, packing) = (*territory, P::FORMAT.blending());
    let start = |plane: &Plane| plane.patch(frame, left * packing.element_bytes, top).address as u32;
    let mask = if P::FORMAT.is_masked { start(&parameters.tiling.mask) } else { 0 };
    parameters.period == 1
        && (start(&parameters.tiling.src) | start(&parameters.dst) | mask).is_multiple_of(packing.alignment())
        && (right - left).is_multiple_of(packing.len)
}

impl BlendStrip {
    #[inline(always)]
    pub fn of_thread(parameters: &Blend, territory: &Territory, packing: Packing) -> Self {
        let (Territory { frame, left, right, top, bottom, threads, .. }, len) = (*territory, packing.len);
        let (dst, period) =
            (parameters.dst.patch(frame, left * packing.element_bytes, top), parameters.period);
        let most_missing = if period == 1 { pixels_before(dst.address, packing) } else { len - 1 };
        let columns = (most_missing + right - left).div_ceil(len).max(1);
        let (row, column) = (threads.rank / columns, threads.rank % columns);
        // A multiple of the period keeps a strip's alignment. With fewer rows than that, each has its own threads.
        let rows_at_once = ((threads.size / columns) & !(period - 1)).max(period);
        let missing = pixels_before(dst.row(0, row), packing);
        let x = (left + column * len).wrapping_sub(missing) as i32;
        let first = if column == 0 { missing } else { 0 };
        let end = (right as i32).wrapping_sub(x).clamp(0, len as i32);
        let present = (((1 << end) - 1) >> first) << first;
        let first_row = if row < rows_at_once && present != 0 { top + row } else { bottom };
        let [first_row, rows_at_once, present] =
            [compute_now(first_row), compute_now(rows_at_once), compute_now(present)];
        Self { x, first_row, rows_at_once, present }
    }
}

/// The value, worked out here and now. The compiler would put that off until its first use, behind the wait for
/// the tables, and keep all its ingredients in registers meanwhile.
#[inline(always)]
pub fn compute_now(value: u32) -> u32 {
    gpu::recomputed(value)
}

/// Goes down a strip in one image. If `ALIGNED`, [`all_are_aligned`] holds.
pub struct StripCursor<P, const ALIGNED: bool> {
    at: u64,
    pitch: u32,
    strip: BlendStrip,
    /// One of the two constants below, or else how many bits into a word the group starts.
    access: u32,
    pixels: PhantomData<P>,
}

/// Both are multiples of 32, which a funnel shift takes as zero.
const AS_VECTOR: u32 = 32;
const BY_PIXEL: u32 = 64;

impl<P: PixelFormat, const ALIGNED: bool> StripCursor<P, ALIGNED> {
    const PACKING: Packing = P::FORMAT.blending();
    const WORDS: usize = Self::PACKING.bytes() as usize / 4;

    /// At the top of a `strip` in one frame of an image of this `width`.
    #[inline(always)]
    pub fn new(strip: BlendStrip, image: &Plane, frame: u32, width: u32) -> Self {
        let Packing { element_bytes, len, .. } = Self::PACKING;
        let offset = i64::from(strip.x) * i64::from(element_bytes);
        let at = image.row(frame, strip.first_row).wrapping_add_signed(offset);
        let is_whole = strip.present == (1 << len) - 1;
        // The words that cover a group reach up to three bytes beyond each end, which must not leave the row.
        let has_margins = (strip.x >= 3) & ((strip.x as u32).wrapping_add(len + 3) <= width);
        let access = match (is_whole, (at as u32).is_multiple_of(Self::PACKING.alignment()), has_margins) {
            (true, true, _) => AS_VECTOR,
            (true, false, true) => at as u32 % 4 * 8,
            _ => BY_PIXEL,
        };
        Self {
            at: u64::from(compute_now(at as u32)) | u64::from(compute_now((at >> 32) as u32)) << 32,
            pitch: image.pitch as u32,
            strip,
            access: if ALIGNED { AS_VECTOR } else { compute_now(access) },
            pixels: PhantomData,
        }
    }

    #[inline(always)]
    pub fn fork(&self) -> Self {
        Self { ..*self }
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.at = self.at.wrapping_add(u64::from(self.pitch) * u64::from(self.strip.rows_at_once));
    }

    /// The address of each pixel of the group that is present. Few threads need this, so it keeps no registers.
    #[inline(always)]
    fn addresses(&self) -> impl Fn(u32) -> Option<u64> {
        let (at, present) = (self.at, gpu::recomputed(self.strip.present));
        move |index| {
            (present >> index & 1 != 0).then_some(at.wrapping_add((index * P::FORMAT.pixel_bytes).into()))
        }
    }

    /// Starts a load, whose result goes to [`pixels`](Self::pixels). The thread waits for memory only there.
    #[inline(always)]
    pub unsafe fn load(&self) -> Group {
        match self.access {
            AS_VECTOR => Group::load_aligned(self.at, Self::PACKING),
            // Packing single pixels would make the whole warp wait here, so they are only brought into the cache.
            BY_PIXEL => {
                let present = gpu::recomputed(self.strip.present);
                for index in [present.trailing_zeros(), (present | 1).ilog2()] {
                    gpu::prefetch(self.at.wrapping_add((index * P::FORMAT.pixel_bytes).into()));
                }
                Group::default()
            }
            shift => {
                let mut covering = Group::default();
                for word in 0..Self::WORDS + 1 {
                    if word < Self::WORDS || shift != 0 {
                        covering.words[word] = gpu::load((self.at & !3) + 4 * word as u64, 4)[0];
                    }
                }
                covering
            }
        }
    }

    /// The cursor has not moved since the load.
    #[inline(always)]
    pub unsafe fn pixels(&self, loaded: Group) -> Group {
        if self.access == BY_PIXEL {
            let address = self.addresses();
            return Group::from_fn(Self::PACKING, |index| {
                address(index).map_or(0, |at| load_single(at, Self::PACKING))
            });
        }
        let mut pixels = loaded;
        for word in 0..if ALIGNED { 0 } else { Self::WORDS } {
            pixels.words[word] = gpu::funnel(loaded.words[word], loaded.words[word + 1], self.access % 32);
        }
        pixels
    }

    #[inline(always)]
    pub unsafe fn store(&self, pixels: &Group) {
        if self.access == AS_VECTOR {
            return pixels.store(self.at, Self::PACKING);
        }
        let address = self.addresses();
        for index in 0..Self::PACKING.len {
            if let Some(at) = address(index) {
                store_single(at, Self::PACKING, pixels.get(P::FORMAT.pixel_bytes, index));
            }
        }
    }
}
