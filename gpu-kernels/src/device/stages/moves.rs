//! Loads and stores of the two shapes of element: a sample, and a colour pixel that is interleaved or planar.

use super::GROUP;
use crate::abi::stages::PatchPixels;
use crate::backend::{gpu, math};
use crate::device::clahe::corners::interleave;

pub type Four = [u32; GROUP];

/// The thread's group in an image.
#[derive(Clone, Copy)]
pub struct LineCursor {
    pub at: u64,
    pub step: u64,
    pub channel_stride: u64,
    /// It can be moved as a whole.
    pub is_whole: bool,
}

impl LineCursor {
    #[inline(always)]
    pub fn advance(&mut self) {
        self.at = gpu::advanced(self.at, self.step);
    }
}

/// Samples have so many `bytes`.
pub trait Moves {
    /// What moving a whole group needs.
    fn alignment(element_bytes: u32) -> u32;
    unsafe fn load(pixels: &PatchPixels, group: &LineCursor, index: u32, bytes: u32) -> u32;
    unsafe fn store(pixels: &PatchPixels, group: &LineCursor, index: u32, bytes: u32, pattern: u32);
    /// The group's words, which are still to [`unpack`](Self::unpack).
    unsafe fn load_group(pixels: &PatchPixels, group: &LineCursor, bytes: u32) -> Four;
    fn unpack(pixels: &PatchPixels, words: Four, bytes: u32) -> Four;
    unsafe fn store_group(pixels: &PatchPixels, group: &LineCursor, bytes: u32, patterns: Four);
}

pub struct Samples;

impl Moves for Samples {
    #[inline(always)]
    fn alignment(element_bytes: u32) -> u32 {
        4 * element_bytes
    }

    #[inline(always)]
    unsafe fn load(_: &PatchPixels, group: &LineCursor, index: u32, bytes: u32) -> u32 {
        gpu::load(group.at.wrapping_add(u64::from(index * bytes)), bytes)[0]
    }

    #[inline(always)]
    unsafe fn store(_: &PatchPixels, group: &LineCursor, index: u32, bytes: u32, pattern: u32) {
        gpu::store(group.at.wrapping_add(u64::from(index * bytes)), bytes, [pattern; 4]);
    }

    #[inline(always)]
    unsafe fn load_group(_: &PatchPixels, group: &LineCursor, bytes: u32) -> Four {
        gpu::load(group.at, 4 * bytes)
    }

    #[inline(always)]
    fn unpack(_: &PatchPixels, words @ [a, b, ..]: Four, bytes: u32) -> Four {
        match bytes {
            1 => [math::byte_at(a, 0), math::byte_at(a, 8), math::byte_at(a, 16), math::byte_at(a, 24)],
            2 => [a & 0xffff, a >> 16, b & 0xffff, b >> 16],
            _ => words,
        }
    }

    #[inline(always)]
    unsafe fn store_group(_: &PatchPixels, group: &LineCursor, bytes: u32, patterns @ [a, b, c, d]: Four) {
        let words = match bytes {
            1 => [gpu::permute(gpu::permute(a, b, 0x40), gpu::permute(c, d, 0x40), 0x5410); 4],
            2 => [gpu::permute(a, b, 0x5410), gpu::permute(c, d, 0x5410), 0, 0],
            _ => patterns,
        };
        gpu::store(group.at, 4 * bytes, words);
    }
}

pub struct Colors;

/// Where one of a group's three or four words is. Without alpha the fourth is the third, which spares a load its branch.
#[inline(always)]
fn word_at(pixels: &PatchPixels, group: &LineCursor, word: u64) -> u64 {
    group.at
        + word.min(2 + u64::from(pixels.has_alpha))
            * if pixels.element_bytes == 1 { group.channel_stride } else { 4 }
}

/// The same for a channel of a pixel.
#[inline(always)]
fn byte_at(pixels: &PatchPixels, group: &LineCursor, index: u32, channel: u64) -> u64 {
    group.at.wrapping_add(
        u64::from(index * pixels.element_bytes)
            + channel.min(2 + u64::from(pixels.has_alpha)) * group.channel_stride,
    )
}

impl Moves for Colors {
    #[inline(always)]
    fn alignment(_: u32) -> u32 {
        4
    }

    #[inline(always)]
    unsafe fn load(pixels: &PatchPixels, group: &LineCursor, index: u32, _: u32) -> u32 {
        let sample = |channel: u64| gpu::load(byte_at(pixels, group, index, channel), 1)[0];
        let [first, second, third, fourth] = [sample(0), sample(1), sample(2), sample(3)];
        first | second << 8 | third << 16 | fourth << 24
    }

    #[inline(always)]
    unsafe fn store(pixels: &PatchPixels, group: &LineCursor, index: u32, _: u32, pattern: u32) {
        for channel in 0..4 {
            if channel < 3 || pixels.has_alpha {
                gpu::store(byte_at(pixels, group, index, channel), 1, [pattern >> (8 * channel); 4]);
            }
        }
    }

    #[inline(always)]
    unsafe fn load_group(pixels: &PatchPixels, group: &LineCursor, _: u32) -> Four {
        let word = |word| gpu::load(word_at(pixels, group, word), 4)[0];
        [word(0), word(1), word(2), word(3)]
    }

    #[inline(always)]
    fn unpack(pixels: &PatchPixels, words @ [a, b, c, _]: Four, _: u32) -> Four {
        match pixels.element_bytes {
            1 => interleave(words, 1),
            3 => [a, gpu::permute(a, b, 0x0543), gpu::permute(b, c, 0x0432), c >> 8],
            _ => words,
        }
    }

    #[inline(always)]
    unsafe fn store_group(pixels: &PatchPixels, group: &LineCursor, _: u32, patterns @ [a, b, c, d]: Four) {
        let words = match pixels.element_bytes {
            1 => interleave(patterns, 1),
            3 => [gpu::permute(a, b, 0x4210), gpu::permute(b, c, 0x5421), gpu::permute(c, d, 0x6542), 0],
            _ => patterns,
        };
        for word in 0..4 {
            if word < 3 || pixels.has_alpha {
                gpu::store(word_at(pixels, group, word as u64), 4, [words[word]; 4]);
            }
        }
    }
}
