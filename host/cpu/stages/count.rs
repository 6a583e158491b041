//! Counts what a patch has of each tile, and turns counts into tables.

use std::sync::Mutex;

use cutone_kernels::formula::clahe::{Brightness, within_patch};

use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::tile_table::Tabler;

use super::strips::{Start, load, selection};
use super::{own_limit, scale_of, with_brightness};
use crate::Rect;
use crate::cpu::bands::{Band, LEAST_SHARED_WORK, for_each_band};
use crate::cpu::clahe::STRIP;
use crate::cpu::count::with_counters;
use crate::cpu::threads;
use crate::cpu::vectors::with_gathers;
use crate::job::{Patch, PerFrameSettings, TileGrid};
use crate::runtime::{Region, RegionMut};
use crate::sync::lock;

/// Neighbours often share a bin, so small tables are counted in so many copies, which take turns.
const COPIES: usize = 4;
const MOST_COPIED_BINS: usize = 1024;

/// Replaces each word by its bin, or by `dropped` if it is not selected or has none.
#[inline(always)]
fn to_bins(words: &mut [u32], selected: &[u8], dropped: u32, bin: impl Fn(u32) -> u32) {
    with_gathers(
        #[inline(always)]
        move || {
            for (word, &byte) in words.iter_mut().zip(selected) {
                let bin = bin(*word);
                *word = if byte != 0 { bin } else { dropped };
            }
        },
    );
}

/// Counts every `parts`-th row from `part` on, and hands each channel's counts to `take`.
fn count_tile(
    patch: &Patch<'_>,
    src: Region<'_>,
    (layer, tile): (usize, usize),
    (part, parts): (usize, usize),
    mut take: impl FnMut(usize, &[u32]),
) {
    let (scene, size, bins) = (&patch.scene, patch.size(src.shape), patch.scene.bins());
    let place = [tile as u32 % scene.axes[0].tiles, tile as u32 / scene.axes[0].tiles, layer as u32];
    let runs = |side: usize| {
        let inside = scene.axes[side]
            .runs(place[side])
            .map(move |run| within_patch(run, patch.origin[side], size[side]));
        inside.map(|(start, length)| start as usize..(start + length) as usize)
    };
    let copies = if bins <= MOST_COPIED_BINS && scene.area() > 4 * COPIES * bins { COPIES } else { 1 };
    let mut words = [0; STRIP];
    for channel in 0..scene.channels() {
        let scale = scale_of(patch, layer, channel);
        with_counters(copies * (bins + 1), |counters| {
            let rows = runs(2).flatten().flat_map(|picture| runs(1).flatten().map(move |y| (picture, y)));
            for (picture, y) in rows.skip(part).step_by(parts) {
                for (x, end) in runs(0).flat_map(|run| run.clone().step_by(STRIP).map(move |x| (x, run.end)))
                {
                    let (start, words) = (Start { picture, y, x, channel }, &mut words[..STRIP.min(end - x)]);
                    let (selected, dropped) = (selection(patch.mask, start, words.len()), bins as u32);
                    load(scene, src, start, words);
                    if scene.is_continuous() {
                        to_bins(words, selected, dropped, |word| match f32::from_bits(word) {
                            value if value.is_nan() => dropped,
                            value => scale.bin(value, bins as f32),
                        });
                    } else {
                        with_brightness!(scene, |brightness| to_bins(words, selected, dropped, |word| {
                            brightness.bin(word)
                        }));
                    }
                    for (index, &bin) in words.iter().enumerate() {
                        counters[bin as usize * copies + (index & (copies - 1))] += 1;
                    }
                }
            }
            for bin in 0..if copies > 1 { bins } else { 0 } {
                counters[bin] = counters[bin * COPIES..][..COPIES].iter().sum();
            }
            take(channel, &counters[..bins]);
        });
    }
}

/// Adds to the `counts` of the whole scene.
pub fn count_tiles(patch: &Patch<'_>, src: Region<'_>, counts: RegionMut<'_>) {
    let (scene, across) = (&patch.scene, patch.scene.axes[0].tiles as usize);
    let [columns, rows, layers] = scene
        .tiles_counting(patch.origin, patch.size(src.shape))
        .map(|tiles| tiles.start as usize..tiles.end as usize);
    let rect = Rect::new(0, rows.start * across, counts.shape.width, rows.len() * across);
    let touched = counts
        .crop(rect)
        .and_then(|counts| counts.frames(layers.clone()))
        .expect("the scene has these tiles");
    let tiles = columns.len() * rows.len() * layers.len();
    let per_tile = src.shape.area() * src.shape.frames / tiles;
    let worthwhile = per_tile / LEAST_SHARED_WORK.max(4 * scene.bins());
    let parts = worthwhile.min(2 * threads::count() / tiles).max(1);
    for_each_band(touched, per_tile + scene.bins(), &|mut band| {
        for row in band.rows().filter(|row| columns.contains(&(row % across))) {
            let (place, totals) =
                ((layers.start + band.frame, rect.y + row), Mutex::new(band.row_mut::<u32>(row)));
            let count_part = |part| {
                count_tile(patch, src, place, (part, parts), |channel, counts| {
                    let totals = &mut lock(&totals)[channel * counts.len()..];
                    totals
                        .iter_mut()
                        .zip(counts)
                        .for_each(|(total, &count)| *total = total.wrapping_add(count));
                });
            };
            threads::for_each_part(parts, &count_part);
        }
    });
}

fn write_table(
    scene: &TileGrid,
    per_frame: &PerFrameSettings<'_>,
    band: &mut Band<'_>,
    tile: usize,
    channel: usize,
    counts: &[u32],
) {
    let clip_limit = own_limit(per_frame.limits, band.frame).unwrap_or(per_frame.clip_limit);
    let tabler = Tabler::new(scene.rule, clip_limit, scene.area() as u32, scene.bins() as u32);
    let total = counts.iter().map(|&count| tabler.kept(count)).sum();
    let present = || counts.iter().copied().filter(|&count| count > 0);
    let extremes = [present().next(), present().next_back()].map(Option::unwrap_or_default);
    let (entry, mut kept) = (tabler.entries(channel as u32, total, extremes), 0);
    let entries = counts.iter().zip(0..).map(|(&count, bin)| {
        let below = kept;
        kept += tabler.kept(count);
        entry(bin, below, kept)
    });
    let first = channel * scene.entries();
    match scene.tables().1.depth {
        Depth::U8 => {
            entries.zip(&mut band.row_mut(tile)[first..]).for_each(|(entry, slot)| *slot = entry as u8)
        }
        Depth::U16 => {
            entries.zip(&mut band.row_mut(tile)[first..]).for_each(|(entry, slot)| *slot = entry as u16)
        }
        _ => std::iter::repeat_n(0, scene.rule.leading_entries() as usize)
            .chain(entries)
            .zip(&mut band.row_mut(tile)[first..])
            .for_each(|(entry, slot)| *slot = entry),
    }
}

pub fn finish_tiles(
    scene: &TileGrid,
    per_frame: &PerFrameSettings<'_>,
    counts: Region<'_>,
    tables: RegionMut<'_>,
) {
    for_each_band(tables, 4 * counts.shape.width, &|mut band| {
        for tile in band.rows() {
            for (channel, counts) in counts.row(band.frame, tile).chunks(scene.bins()).enumerate() {
                write_table(scene, per_frame, &mut band, tile, channel, counts);
            }
        }
    });
}

/// Both stages at once, for a `whole` scene.
pub fn tile_tables(whole: &Patch<'_>, src: Region<'_>, tables: RegionMut<'_>) {
    let scene = &whole.scene;
    for_each_band(tables, scene.channels() * (scene.area() + 4 * scene.bins()), &|mut band| {
        for tile in band.rows() {
            count_tile(whole, src, (band.frame, tile), (0, 1), |channel, counts| {
                write_table(scene, &whole.per_frame, &mut band, tile, channel, counts);
            });
        }
    });
}
