//! Moves elements between rows and words. A word is a sample's bits, a colour pixel, or for the continuous rule an `f32`.

use cutone_kernels::formula::functor::Value;
use cutone_kernels::formula::number::Number;
use cutone_kernels::formula::range::whole_range;
use cutone_kernels::with_number;

use crate::cpu::bands::Band;
use crate::cpu::clahe::word;
use crate::cpu::vectors::vectorised;
use crate::job::TileGrid;
use crate::runtime::Region;

/// Where a strip starts.
#[derive(Clone, Copy)]
pub struct Start {
    pub picture: usize,
    pub y: usize,
    pub x: usize,
    pub channel: usize,
}

/// Sets each word from every `step`-th item.
#[inline(always)]
fn gather<T: Copy>(items: &[T], step: usize, words: &mut [u32], set: impl Fn(&mut u32, T)) {
    vectorised(
        #[inline(always)]
        move || match step {
            1 => words.iter_mut().zip(items).for_each(|(word, &item)| set(word, item)),
            _ => words.iter_mut().zip(items.chunks(step)).for_each(|(word, items)| set(word, items[0])),
        },
    );
}

#[inline(always)]
fn scatter<T>(items: &mut [T], step: usize, words: &[u32], item: impl Fn(u32) -> T) {
    vectorised(
        #[inline(always)]
        move || match step {
            1 => words.iter().zip(items).for_each(|(&word, slot)| *slot = item(word)),
            _ => words.iter().zip(items.chunks_mut(step)).for_each(|(&word, slots)| slots[0] = item(word)),
        },
    );
}

pub fn load(scene: &TileGrid, src: Region<'_>, Start { picture, y, x, channel }: Start, words: &mut [u32]) {
    let channels = src.pixel_type.channels;
    match (scene.color, channels) {
        (Some(_), 3) => {
            gather(&src.row::<[u8; 3]>(picture, y)[x..], 1, words, |slot, pixel| *slot = word(pixel))
        }
        (Some(_), 4) => {
            gather(&src.row::<[u8; 4]>(picture, y)[x..], 1, words, |slot, pixel| *slot = word(pixel))
        }
        (Some(_), _) => {
            words.fill(0);
            for plane in 0..scene.planes {
                let samples = &src.row::<u8>(picture * scene.planes + plane, y)[x..];
                gather(samples, 1, words, |slot, sample| *slot |= u32::from(sample) << (8 * plane));
            }
        }
        (None, _) => with_number!(src.pixel_type.depth, |S| {
            let samples = &src.row::<S>(picture, y)[x * channels + channel..];
            if scene.is_continuous() {
                gather(samples, channels, words, |slot, sample| *slot = f32::from_sample(sample).to_bits());
            } else {
                gather(samples, channels, words, |slot, sample| *slot = sample.pattern() as u32);
            }
        }),
    }
}

/// For the continuous rule, the words are tones.
pub fn store(scene: &TileGrid, band: &mut Band<'_>, Start { y, x, channel, .. }: Start, words: &[u32]) {
    let result = band.pixels().pixel_type;
    match (scene.color, result.channels) {
        (Some(_), 3) => {
            let pixel = |word: u32| [word as u8, (word >> 8) as u8, (word >> 16) as u8];
            scatter(&mut band.row_mut(y)[x..], 1, words, pixel);
        }
        (Some(_), 4) => scatter(&mut band.row_mut(y)[x..], 1, words, u32::to_le_bytes),
        (Some(_), _) => {
            for plane in 0..scene.planes {
                scatter(&mut band.row_of_plane(plane, y)[x..], 1, words, |word| (word >> (8 * plane)) as u8);
            }
        }
        (None, channels) => with_number!(result.depth, |D| {
            let (samples, top) =
                (&mut band.row_mut::<D>(y)[x * channels + channel..], whole_range::<f32>(result.depth)[1]);
            if scene.is_continuous() {
                scatter(samples, channels, words, |tone| (f32::from_bits(tone) * top).to_sample());
            } else {
                scatter(samples, channels, words, |word| D::from_pattern(word.into()));
            }
        }),
    }
}

/// The mask's bytes for so many pixels. Without a mask, none is zero.
pub fn selection<'a>(mask: Option<Region<'a>>, Start { picture, y, x, .. }: Start, len: usize) -> &'a [u8] {
    mask.map_or(&[1; crate::cpu::clahe::STRIP][..len], |mask| &mask.row(picture, y)[x..][..len])
}
