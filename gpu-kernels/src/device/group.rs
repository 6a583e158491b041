//! Moves a few neighbouring elements between memory and registers.
//!
//! Every index and [`Packing`] is a constant once loops are unrolled, so the words stay in registers.

use super::lanes::nearby_pixel;
use crate::abi::Packing;
use crate::backend::gpu;

/// Up to 32 bytes of a row.
#[derive(Clone, Copy, Default)]
pub struct Group {
    pub words: [u32; 8],
}

impl Group {
    #[inline(always)]
    pub fn from_quad([a, b, c, d]: [u32; 4]) -> Self {
        Self { words: [a, b, c, d, 0, 0, 0, 0] }
    }

    /// Packs the low bytes of each `element(index)`.
    #[inline(always)]
    pub fn from_fn(packing: Packing, mut element: impl FnMut(u32) -> u64) -> Self {
        let mut group = Self::default();
        for index in 0..packing.len {
            group.append(packing.element_bytes, index, element(index));
        }
        group
    }

    /// Up to two words of each of three planes.
    #[inline(always)]
    pub fn of_planes(plane: impl Fn(u32) -> Self) -> Self {
        let [first, second, third] = [plane(0).words, plane(1).words, plane(2).words];
        Self { words: [first[0], first[1], second[0], second[1], third[0], third[1], 0, 0] }
    }

    #[inline(always)]
    pub fn plane(&self, plane: u32) -> Self {
        Self::from_quad(self.quad(8 * plane, 8))
    }

    /// The bytes at an `index` of three planes, as a pixel whose fourth byte may hold anything.
    #[inline(always)]
    pub fn across_planes(&self, index: u32) -> u32 {
        let (word, byte) = (|plane: u32| self.words[(2 * plane + index / 4) as usize], index % 4);
        gpu::permute(gpu::permute(word(0), word(1), 0x40 + 0x11 * byte), word(2), 0x410 + 0x100 * byte)
    }

    /// Sets element `index`, perhaps overwriting later ones.
    #[inline(always)]
    fn append(&mut self, bytes: u32, index: u32, element: u64) {
        let (word, offset) = ((index * bytes / 4) as usize, index * bytes % 4);
        let picks = [0, 0x6540, 0x5410, 0x4210][offset as usize];
        self.words[word] =
            if offset == 0 { element as u32 } else { gpu::permute(self.words[word], element as u32, picks) };
        if offset + bytes > 4 {
            self.words[word + 1] = (element >> (8 * (4 - offset))) as u32;
        }
    }

    /// Element `index`, extended with zeros.
    #[inline(always)]
    pub fn get(&self, bytes: u32, index: u32) -> u64 {
        let (word, offset) = ((index * bytes / 4) as usize, index * bytes % 4);
        if bytes == 8 {
            return u64::from(self.words[word]) | u64::from(self.words[word + 1]) << 32;
        }
        if bytes == 4 {
            return self.words[word].into();
        }
        if offset + bytes > 4 {
            return (gpu::funnel(self.words[word], self.words[word + 1], 8 * offset) & 0xff_ffff).into();
        }
        // One instruction, which the compiler would otherwise reshape into two. Pick 4 is a zero byte.
        let kept = (1 << (4 * bytes)) - 1;
        let element = gpu::permute(self.words[word], 0, (0x3210 >> (4 * offset)) & kept | 0x4444 & !kept);
        // SAFETY: the other bytes are zero.
        unsafe { core::hint::assert_unchecked(element < 1 << (8 * bytes)) };
        element.into()
    }

    /// The `width` bytes that start at `offset`.
    #[inline(always)]
    pub fn quad(&self, offset: u32, width: u32) -> [u32; 4] {
        let mut quad = [0; 4];
        for word in 0..width / 4 {
            quad[word as usize] = self.words[(offset / 4 + word) as usize];
        }
        quad
    }

    #[inline(always)]
    pub unsafe fn load_aligned(at: u64, packing: Packing) -> Self {
        let (mut group, width) = (Self::default(), packing.alignment());
        for piece in 0..packing.bytes() / width {
            let quad = gpu::load(at + u64::from(piece * width), width);
            for word in 0..width / 4 {
                group.words[(piece * width / 4 + word) as usize] = quad[word as usize];
            }
        }
        group
    }

    /// Loads from any element's address. One that does not start a word reads up to three bytes beyond each
    /// end of the group, which the margin of a [`Sweep`](crate::abi::Sweep) keeps inside the row.
    #[inline(always)]
    pub unsafe fn load(at: u64, packing: Packing) -> Self {
        if (at as u32).is_multiple_of(packing.alignment()) {
            return Self::load_aligned(at, packing);
        }
        let words = (packing.bytes() / 4) as usize;
        let shift = if packing.element_alignment >= 4 { 0 } else { at as u32 % 4 * 8 };
        let mut covering = [0; 9];
        for word in 0..words + 1 {
            if word < words || shift != 0 {
                covering[word] = gpu::load((at & !3) + 4 * word as u64, 4)[0];
            }
        }
        let mut group = Self::default();
        for word in 0..words {
            let (low, high) = (covering[word], covering[word + 1]);
            group.words[word] =
                if packing.element_alignment >= 4 { low } else { gpu::funnel(low, high, shift) };
        }
        group
    }

    /// Loads one sample per pixel and repeats it for each of the pixel's `channels`. The group starts at
    /// `first_channel` of the pixel at `at`.
    #[inline(always)]
    pub unsafe fn load_spread(at: u64, packing: Packing, first_channel: u32, channels: u32) -> Self {
        let (first_channel, channels) = (gpu::recomputed(first_channel), gpu::recomputed(channels));
        Self::from_fn(packing, |index| {
            let pixel = nearby_pixel(first_channel + index, channels);
            load_single(at + u64::from(pixel * packing.element_bytes), packing)
        })
    }

    #[inline(always)]
    pub unsafe fn store(&self, at: u64, packing: Packing) {
        let width = packing.alignment();
        for piece in 0..packing.bytes() / width {
            gpu::store(at + u64::from(piece * width), width, self.quad(piece * width, width));
        }
    }
}

#[inline(always)]
pub unsafe fn load_single(at: u64, packing: Packing) -> u64 {
    let (width, mut element) = (packing.element_alignment, 0);
    for piece in 0..packing.element_bytes / width {
        let [low, high, ..] = gpu::load(at + u64::from(piece * width), width);
        element |= (u64::from(low) | u64::from(high) << 32) << (8 * piece * width);
    }
    element
}

#[inline(always)]
pub unsafe fn store_single(at: u64, packing: Packing, element: u64) {
    let width = packing.element_alignment;
    for piece in 0..packing.element_bytes / width {
        gpu::store(at + u64::from(piece * width), width, words_of(element >> (8 * piece * width)));
    }
}

#[inline(always)]
pub fn words_of(element: u64) -> [u32; 4] {
    [element as u32, (element >> 32) as u32, 0, 0]
}

#[inline(always)]
pub fn element_of([low, high, ..]: [u32; 4]) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

#[inline(always)]
pub unsafe fn load_u64(at: u64) -> u64 {
    element_of(gpu::load(at, 8))
}

/// The most quads of 16 bytes in a value that is moved whole.
const MOST_QUADS: usize = 16;

/// A value without padding, from the quads that `load` finds at each offset.
#[inline(always)]
pub unsafe fn from_quads<T>(load: impl Fn(u32) -> [u32; 4]) -> T {
    const { assert!(size_of::<T>().is_multiple_of(16) && size_of::<T>() <= 16 * MOST_QUADS) };
    let mut quads = [[0; 4]; MOST_QUADS];
    for quad in 0..size_of::<T>() / 16 {
        quads[quad] = load(16 * quad as u32);
    }
    core::mem::transmute_copy(&quads)
}

/// Calls `store(offset, words)` for each quad of a value without padding.
#[inline(always)]
pub unsafe fn to_quads<T>(value: &T, store: impl Fn(u32, [u32; 4])) {
    const { assert!(size_of::<T>().is_multiple_of(16)) };
    for quad in 0..size_of::<T>() / 16 {
        store(16 * quad as u32, core::ptr::from_ref(value).cast::<[u32; 4]>().add(quad).read());
    }
}
