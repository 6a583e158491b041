//! Sends each element of a patch through the tables around it.

use bytemuck::Pod;
use cutone_kernels::formula::clahe::{self, Brightness, Weights};
use cutone_kernels::formula::continuous::{self, Scale, between, with_slopes};
use cutone_kernels::formula::depth::Depth;

use super::strips::{Start, load, selection, store};
use super::{scale_of, with_brightness};
use crate::cpu::bands::{Band, for_each_band_of_planes};
use crate::cpu::clahe::{STRIP, pieces};
use crate::cpu::vectors::with_gathers;
use crate::job::{Patch, Target};
use crate::runtime::Region;

/// Few enough rows that each cell finds in the cache the lines that its neighbour began.
const ROWS_AT_ONCE: usize = 32;

/// One channel of a strip of a row, and the tables around it.
struct ChannelStrip<'a> {
    words: &'a mut [u32],
    selected: &'a [u8],
    /// The share of the right tiles, for each column.
    across: &'a [f32],
    down: Weights,
    /// The top-left, top-right, bottom-left and bottom-right tables.
    front: [&'a [u8]; 4],
    /// In a volume, those of the layer behind, and their share.
    back: Option<([&'a [u8]; 4], f32)>,
}

/// Reads the four tables at an index. It is clamped, which spares the loops a bounds check.
#[inline(always)]
fn reader<E: Pod>(tables: [&[u8]; 4]) -> impl Fn(u32) -> [E; 4] {
    let [a, b, c, d] = tables.map(bytemuck::cast_slice::<u8, E>);
    let last = a.len().checked_sub(1).expect("a table has entries");
    let (b, c, d) = (&b[..=last], &c[..=last], &d[..=last]);
    #[inline(always)]
    move |index| {
        let index = (index as usize).min(last);
        [a[index], b[index], c[index], d[index]]
    }
}

#[expect(clippy::needless_range_loop, reason = "the iterators' methods are not always inlined")]
impl ChannelStrip<'_> {
    fn exact<E: Pod + Into<u32>>(self, brightness: impl Brightness) {
        with_gathers(
            #[inline(always)]
            move || {
                let (len, entries) = (self.words.len().min(STRIP), reader::<E>(self.front));
                let (selected, across) = (&self.selected[..len], &self.across[..len]);
                // Fetching stays scalar. Loops of their own let the arithmetic before and after it vectorise.
                let (mut upper, mut lower) = ([0; STRIP], [0; STRIP]);
                for x in 0..len {
                    upper[x] = brightness.bin(self.words[x]);
                }
                for x in 0..len {
                    let [a, b, c, d] = entries(upper[x]);
                    (upper[x], lower[x]) = (a.into() | b.into() << 16, c.into() | d.into() << 16);
                }
                for x in 0..len {
                    let corners = [upper[x] & 0xffff, upper[x] >> 16, lower[x] & 0xffff, lower[x] >> 16];
                    let across = Weights { near: 1.0 - across[x], far: across[x] };
                    upper[x] = clahe::round(clahe::blend(
                        corners.map(|entry| entry as i32 as f32),
                        across,
                        self.down,
                    ));
                }
                for x in 0..len {
                    lower[x] = brightness.remap(self.words[x], |_| upper[x]);
                }
                for x in 0..len {
                    self.words[x] = if selected[x] != 0 { lower[x] } else { self.words[x] };
                }
            },
        );
    }

    fn continuous(self, scale: Scale, all_bins: f32) {
        with_gathers(
            #[inline(always)]
            move || {
                let len = self.words.len().min(STRIP);
                let (selected, across) = (&self.selected[..len], &self.across[..len]);
                let (mut bins, mut fractions, mut tones) = ([0; STRIP], [0.0; STRIP], [[0.0; STRIP]; 2]);
                for x in 0..len {
                    (bins[x], fractions[x]) =
                        continuous::split(scale.place(f32::from_bits(self.words[x]), all_bins), all_bins);
                }
                for (tables, tones) in [Some(self.front), self.back.map(|(tables, _)| tables)]
                    .into_iter()
                    .flatten()
                    .zip(&mut tones)
                {
                    let edge = reader::<f32>(tables);
                    for x in 0..len {
                        tones[x] = continuous::blend(
                            [with_slopes(edge(bins[x])), with_slopes(edge(bins[x] + 1))],
                            fractions[x],
                            across[x],
                            self.down.far,
                        );
                    }
                }
                let [front, back] = &mut tones;
                if let Some((_, share)) = self.back {
                    for x in 0..len {
                        front[x] = between(front[x], back[x], share);
                    }
                }
                for x in 0..len {
                    self.words[x] = scale
                        .tone(f32::from_bits(self.words[x]), all_bins, selected[x] != 0, |_, _| front[x])
                        .to_bits();
                }
            },
        );
    }
}

fn apply_band(patch: &Patch<'_>, src: Option<Region<'_>>, tables: Region<'_>, mut band: Band<'_>) {
    let (scene, [across, down, deep], picture) = (&patch.scene, patch.scene.axes, band.frame);
    let ([left, top, front], rows) = (patch.origin.map(|side| side as usize), band.rows());
    let (layer, back) = if scene.is_volume() {
        let (cell, weights) = deep.locate((front + picture) as u32);
        let [front, back] = deep.tiles_around(cell);
        (front as usize, Some((back as usize, weights.far)))
    } else {
        (front + picture, None)
    };
    let table_bytes = tables.row_bytes() / scene.channels();
    let (mut words, mut shares) = ([0; STRIP], [0.0; STRIP]);
    for (cell_row, scene_rows) in pieces(down, top + rows.start..top + rows.end, ROWS_AT_ONCE) {
        for (cell, columns) in pieces(across, left..left + band.columns().len(), STRIP) {
            let ([above, below], [before, after]) = (down.tiles_around(cell_row), across.tiles_around(cell));
            shares
                .iter_mut()
                .zip(columns.clone())
                .for_each(|(share, x)| *share = across.weights_in(cell, x as u32).far);
            for channel in 0..scene.channels() {
                let corners = |layer: usize| {
                    [(above, before), (above, after), (below, before), (below, after)].map(|(row, column)| {
                        &tables.row::<u8>(layer, (row * across.tiles + column) as usize)
                            [channel * table_bytes..][..table_bytes]
                    })
                };
                let (front, back) = (corners(layer), back.map(|(layer, share)| (corners(layer), share)));
                let scale = scale_of(patch, layer, channel);
                for scene_y in scene_rows.clone() {
                    let start = Start { picture, y: scene_y - top, x: columns.start - left, channel };
                    let words = &mut words[..columns.len()];
                    match src {
                        Some(src) => load(scene, src, start, words),
                        None => load(
                            scene,
                            band.pixels(),
                            Start { picture: 0, y: start.y - rows.start, ..start },
                            words,
                        ),
                    }
                    let (selected, down) = (
                        if channel < scene.toned_channels {
                            selection(patch.mask, start, words.len())
                        } else {
                            &[0; STRIP]
                        },
                        down.weights_in(cell_row, scene_y as u32),
                    );
                    let strip = ChannelStrip { words, selected, across: &shares, down, front, back };
                    match tables.pixel_type.depth {
                        Depth::U8 => with_brightness!(scene, |brightness| strip.exact::<u8>(brightness)),
                        Depth::U16 => strip.exact::<u16>(scene.field),
                        _ => strip.continuous(scale, scene.bins() as f32),
                    }
                    store(scene, &mut band, start, words);
                }
            }
        }
    }
}

pub fn apply_tiles(patch: &Patch<'_>, Target { src, dst, .. }: Target<'_>, tables: Region<'_>) {
    let work_per_row = 4 * dst.shape.width * patch.scene.channels();
    for_each_band_of_planes(dst, patch.scene.planes, work_per_row, &|band| {
        apply_band(patch, src, tables, band)
    });
}
