//! Counts each tile, and turns the counts into its table.

use cutone_kernels::formula::clahe::{Brightness, Clipping};
use cutone_kernels::formula::number::Number;

use super::{ROWS_AHEAD, STRIP, word};
use crate::cpu::bands::for_each_band;
use crate::cpu::count::{ByteCounts, with_counters};
use crate::cpu::stages::own_limit;
use crate::cpu::vectors::{prefetch, with_gathers};
use crate::job::Tiles;
use crate::runtime::{Region, RegionMut};

/// `tables` has a row for each tile.
pub fn build<const BYTES: usize, E: Number>(
    src: Region<'_>,
    tiles: &Tiles<'_>,
    brightness: impl Brightness + Sync,
    tables: RegionMut<'_>,
) {
    let Tiles { across, down, clipping, .. } = *tiles;
    for_each_band(tables, tiles.area() + tiles.entries(), &|mut band| {
        let clipping =
            own_limit(tiles.limits, band.frame).map_or(clipping, |limit| clipping.with_limit(limit));
        for tile in band.rows() {
            let (frame, row, column) = (band.frame, tile as u32 / across.tiles, tile as u32 % across.tiles);
            let runs = down.runs(row).flat_map(|(top, height)| top..top + height).flat_map(|y| {
                let pixels = src.row::<[u8; BYTES]>(frame, y as usize);
                let ahead =
                    src.row::<[u8; BYTES]>(frame, (y as usize + ROWS_AHEAD).min(src.shape.height - 1));
                across.runs(column).map(|(x, width)| {
                    let columns = x as usize..(x + width) as usize;
                    prefetch(ahead[columns.clone()].as_flattened());
                    &pixels[columns]
                })
            });
            if E::BYTES == 1 {
                let mut counts = ByteCounts::new();
                runs.for_each(|run| count_bytes(run, brightness, &mut counts));
                write_table(&mut counts.totals(0, 1), &clipping, band.row_mut::<E>(tile));
            } else {
                with_counters(tiles.entries(), |counts| {
                    runs.for_each(|run| count_words(run, brightness, counts));
                    write_table(counts, &clipping, band.row_mut::<E>(tile));
                });
            }
        }
    });
}

#[inline(always)]
fn count_bytes<const BYTES: usize>(
    run: &[[u8; BYTES]],
    brightness: impl Brightness,
    counts: &mut ByteCounts,
) {
    if BYTES == 1 {
        return counts.add(run, |pixel| brightness.bin(word(pixel)) as u8);
    }
    // Counting is scalar. A loop of its own lets the colour conversion vectorise.
    for pixels in run.chunks(STRIP) {
        let bins = with_gathers(
            #[inline(always)]
            move || {
                let (mut words, mut bins) = ([0; STRIP], [0; STRIP]);
                for (slot, &pixel) in words.iter_mut().zip(pixels) {
                    *slot = word(pixel);
                }
                for (bin, &word) in bins.iter_mut().zip(&words).take(pixels.len()) {
                    *bin = brightness.bin(word) as u8;
                }
                bins
            },
        );
        counts.add(&bins[..pixels.len()], |bin| bin);
    }
}

/// A function of its own, so that the compiler keeps the bit field in registers.
#[inline(never)]
fn count_words<const BYTES: usize>(run: &[[u8; BYTES]], brightness: impl Brightness, counts: &mut [u32]) {
    let (rounds, rest) = run.as_chunks::<8>();
    let mut count = |pixels: &[[u8; BYTES]]| {
        pixels.iter().for_each(|&pixel| counts[brightness.bin(word(pixel)) as usize] += 1);
    };
    rounds.iter().for_each(|round| count(round));
    count(rest);
}

/// Overwrites the counts with their clipped running totals. Only that step is scalar.
fn write_table<E: Number>(counts: &mut [u32], clipping: &Clipping, table: &mut [E]) {
    let (limit, mut kept) = (clipping.limit, 0);
    for count in &mut *counts {
        kept += limit.min(*count);
        *count = kept;
    }
    let spread = clipping.spread(kept);
    with_gathers(
        #[inline(always)]
        move || {
            for (bin, (entry, &kept)) in table.iter_mut().zip(&*counts).enumerate() {
                *entry = E::from_pattern(spread.entry(bin as u32, kept).into());
            }
        },
    );
}
