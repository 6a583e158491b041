//! The loads and stores of a [strip](super::strip).

use core::marker::PhantomData;

use super::format::PixelFormat;
use super::strip::{BlendStrip, compute_now};
use crate::abi::{Packing, Plane};
use crate::backend::{gpu, math};
use crate::device::group::{Group, load_single, store_single};

/// What a cursor moves: the pixels of a format, or the bytes of their mask.
pub trait Moved {
    const PACKING: Packing;
    const PLANES: u32 = 1;
}

impl<P: PixelFormat> Moved for P {
    const PACKING: Packing = P::FORMAT.blending();
    const PLANES: u32 = P::FORMAT.planes;
}

pub struct MaskOf<P>(PhantomData<P>);

impl<P: PixelFormat> MaskOf<P> {
    /// Channels share the bytes of their mask, which so does not lie as they do.
    pub const HAS_CURSOR: bool = P::FORMAT.is_masked && !P::FORMAT.has_channels;
}

impl<P: PixelFormat> Moved for MaskOf<P> {
    const PACKING: Packing = Packing::samples(1, P::FORMAT.blending().len);
}

/// Goes down a strip in one image. If `ALIGNED`, [`all_are_aligned`](super::strip::all_are_aligned) holds.
pub struct StripCursor<P, const ALIGNED: bool> {
    at: u64,
    pitch: u32,
    strip: BlendStrip,
    /// One of the two constants below, or else how many bits into a word the group starts, in a byte for each plane.
    access: u32,
    plane_stride: u64,
    pixels: PhantomData<P>,
}

/// Both are multiples of 32, which a funnel shift takes as zero.
const AS_VECTOR: u32 = 32;
const BY_PIXEL: u32 = 64;

impl<P: Moved, const ALIGNED: bool> StripCursor<P, ALIGNED> {
    const PACKING: Packing = P::PACKING;
    const WORDS: usize = Self::PACKING.bytes() as usize / 4;

    /// At the top of a `strip` in one picture of an image of this `width`.
    #[inline(always)]
    pub fn new(strip: BlendStrip, image: &Plane, picture: u32, width: u32) -> Self {
        let Packing { element_bytes, len, .. } = Self::PACKING;
        let offset = i64::from(strip.x) * i64::from(element_bytes);
        let at = image.row(picture * P::PLANES, strip.first_row).wrapping_add_signed(offset);
        let is_whole = strip.present == (1 << len) - 1;
        // The words that cover a group reach up to three bytes beyond each end, which must not leave the row.
        let has_margins = (strip.x >= 3) & ((strip.x as u32).wrapping_add(len + 3) <= width);
        let start = |plane: u32| (at as u32).wrapping_add(plane.wrapping_mul(image.frame_stride as u32));
        let (starts, shifts) = (0..P::PLANES).fold((0, 0), |(starts, shifts), plane| {
            (starts | start(plane), shifts | (start(plane) % 4 * 8) << (8 * plane))
        });
        let if_aligned = if is_whole { AS_VECTOR } else { BY_PIXEL };
        let otherwise = if is_whole & has_margins { shifts } else { BY_PIXEL };
        let access = if starts.is_multiple_of(Self::PACKING.alignment()) { if_aligned } else { otherwise };
        Self {
            at: u64::from(compute_now(at as u32)) | u64::from(compute_now((at >> 32) as u32)) << 32,
            pitch: image.pitch as u32,
            strip,
            access: if ALIGNED { AS_VECTOR } else { compute_now(access) },
            plane_stride: image.frame_stride,
            pixels: PhantomData,
        }
    }

    #[inline(always)]
    fn start(&self, plane: u32) -> u64 {
        if plane == 0 { self.at } else { gpu::advanced(self.at, u64::from(plane) * self.plane_stride) }
    }

    #[inline(always)]
    fn shift(&self, plane: u32) -> u32 {
        if P::PLANES == 1 { self.access } else { math::byte_at(self.access, 8 * plane) }
    }

    #[inline(always)]
    fn of_planes(of_plane: impl Fn(u32) -> Group) -> Group {
        if P::PLANES == 1 { of_plane(0) } else { Group::of_planes(of_plane) }
    }

    #[inline(always)]
    fn plane_of(group: &Group, plane: u32) -> Group {
        if P::PLANES == 1 { *group } else { group.plane(plane) }
    }

    /// Starts a load, whose result goes to [`pixels`](Self::pixels). The thread waits for memory only there.
    #[inline(always)]
    pub unsafe fn load(&self) -> Group {
        match self.access {
            AS_VECTOR => Self::of_planes(
                #[inline(always)]
                |plane| Group::load_aligned(self.start(plane), Self::PACKING),
            ),
            // Packing single pixels would make the whole warp wait here, so they are only brought into the cache.
            BY_PIXEL => {
                let present = gpu::recomputed(self.strip.present);
                for plane in 0..P::PLANES {
                    for index in [present.trailing_zeros(), (present | 1).ilog2()] {
                        gpu::prefetch(
                            self.start(plane).wrapping_add((index * Self::PACKING.element_bytes).into()),
                        );
                    }
                }
                Group::default()
            }
            _ => Self::of_planes(
                #[inline(always)]
                |plane| {
                    let (mut covering, first) = (Group::default(), self.start(plane) & !3);
                    for word in 0..Self::WORDS + 1 {
                        if word < Self::WORDS || self.shift(plane) != 0 {
                            covering.words[word] = gpu::load(first + 4 * word as u64, 4)[0];
                        }
                    }
                    covering
                },
            ),
        }
    }

    /// The cursor has not moved since the load.
    #[inline(always)]
    pub unsafe fn pixels(&self, loaded: Group) -> Group {
        if self.access == BY_PIXEL {
            return Self::of_planes(
                #[inline(always)]
                |plane| {
                    let address = self.addresses(plane);
                    Group::from_fn(Self::PACKING, |index| {
                        address(index).map_or(0, |at| load_single(at, Self::PACKING))
                    })
                },
            );
        }
        Self::of_planes(
            #[inline(always)]
            |plane| {
                let mut pixels = Self::plane_of(&loaded, plane);
                for word in 0..if ALIGNED { 0 } else { Self::WORDS } {
                    pixels.words[word] =
                        gpu::funnel(pixels.words[word], pixels.words[word + 1], self.shift(plane) % 32);
                }
                pixels
            },
        )
    }

    #[inline(always)]
    pub unsafe fn store(&self, pixels: &Group) {
        if self.access == AS_VECTOR {
            for plane in 0..P::PLANES {
                Self::plane_of(pixels, plane).store(self.start(plane), Self::PACKING);
            }
            return;
        }
        for plane in 0..P::PLANES {
            let (address, pixels) = (self.addresses(plane), Self::plane_of(pixels, plane));
            for index in 0..Self::PACKING.len {
                if let Some(at) = address(index) {
                    store_single(at, Self::PACKING, pixels.get(Self::PACKING.element_bytes, index));
                }
            }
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
    fn addresses(&self, plane: u32) -> impl Fn(u32) -> Option<u64> {
        let (at, present) = (self.start(plane), gpu::recomputed(self.strip.present));
        move |index| {
            (present >> index & 1 != 0)
                .then_some(at.wrapping_add((index * Self::PACKING.element_bytes).into()))
        }
    }
}
