//! Sends each pixel through the four tables around it.

use std::ops::Range;

use cutone_kernels::formula::clahe::{self, Axis, Brightness, Weights};
use cutone_kernels::formula::number::Number;

use super::{ROWS_AHEAD, STRIP, word};
use crate::cpu::bands::{Band, Cut, for_each_band, for_each_piece, rows_per_band};
use crate::cpu::count::with_counters;
use crate::cpu::vectors::{prefetch, with_gathers};
use crate::job::{Target, Tiles};
use crate::runtime::Region;

/// Four tables of more entries than this do not fit in the first-level cache.
const MOST_CACHED_ENTRIES: usize = 4096;
/// Interleaving a cell's tables pays if it has a pixel for every so many entries.
const ENTRIES_PER_PIXEL: usize = 4;

pub fn blend<const BYTES: usize, E: Number>(
    Target { src, dst, .. }: Target<'_>,
    tiles: &Tiles<'_>,
    brightness: impl Brightness + Sync,
    tables: Region<'_>,
) {
    let (shape, entries) = (dst.shape, tiles.entries());
    if entries <= MOST_CACHED_ENTRIES || ENTRIES_PER_PIXEL * tiles.area() < entries {
        // Few enough rows that each cell finds in the cache the lines that its neighbour began.
        let rows = if E::BYTES == 1 { 32 } else { usize::MAX };
        return for_each_band(dst, 2 * shape.width, &|band| {
            blend_band::<BYTES, E>(src, tiles, tables, brightness, band, rows);
        });
    }
    // Large tables are worth fetching only once, so threads take whole cells.
    let most_pixels = (rows_per_band(shape, shape.width) * shape.width).max(2 * entries);
    let cut = |band: &Band<'_>| {
        let (rows, columns) = (band.rows(), band.columns());
        let is_large = rows.len() > 1 && rows.len() * columns.len() > most_pixels;
        let between_cells = middle_cell_start(tiles.down, &rows)
            .map(Cut::Row)
            .or_else(|| middle_cell_start(tiles.across, &columns).map(Cut::Column));
        between_cells.or(is_large.then(|| Cut::Row(rows.start.midpoint(rows.end))))
    };
    for_each_piece(dst, &cut, &|band| {
        blend_band::<BYTES, E>(src, tiles, tables, brightness, band, usize::MAX)
    });
}

/// `None` if the positions lie in one cell.
fn middle_cell_start(axis: Axis, positions: &Range<usize>) -> Option<usize> {
    let [first, last] = [positions.start, positions.end - 1].map(|position| axis.locate(position as u32).0);
    (first < last).then(|| axis.cell_start(first.midpoint(last) + 1) as usize)
}

/// The parts of `positions` that lie in one cell each and are at most `longest`, with their cells.
pub fn pieces(
    axis: Axis,
    positions: Range<usize>,
    longest: usize,
) -> impl Iterator<Item = (u32, Range<usize>)> {
    let mut start = positions.start;
    std::iter::from_fn(move || {
        (start < positions.end).then(|| {
            let cell = axis.locate(start as u32).0;
            let end =
                (axis.cell_start(cell + 1) as usize).min(positions.end).min(start.saturating_add(longest));
            (cell, std::mem::replace(&mut start, end)..end)
        })
    })
}

fn blend_band<const BYTES: usize, E: Number>(
    src: Option<Region<'_>>,
    tiles: &Tiles<'_>,
    tables: Region<'_>,
    brightness: impl Brightness,
    mut band: Band<'_>,
    rows_at_once: usize,
) {
    let Tiles { across, down, .. } = *tiles;
    let mut strip = StripBuffers { near: [0.0; STRIP], far: [0.0; STRIP], entries: [[0; STRIP]; 2] };
    for (cell_row, rows) in pieces(down, band.rows(), rows_at_once) {
        for (cell, columns) in pieces(across, band.columns(), usize::MAX) {
            let ([above, below], [left, right]) = (down.tiles_around(cell_row), across.tiles_around(cell));
            let corners = [(above, left), (above, right), (below, left), (below, right)]
                .map(|(row, column)| tables.row::<E>(band.frame, (row * across.tiles + column) as usize));
            let is_worth_interleaving = ENTRIES_PER_PIXEL * rows.len() * columns.len() >= tiles.entries();
            let mut cell =
                Cell { src, tiles, band: &mut band, strip: &mut strip, rows: rows.clone(), columns };
            if E::BYTES == 1 {
                let interleaved = &mut [0u32; 256];
                interleave(corners, bytemuck::cast_slice_mut(interleaved));
                let interleaved = &*interleaved;
                cell.blend::<BYTES, E>(brightness, move |bin| [interleaved[bin % 256], 0]);
            } else if is_worth_interleaving {
                with_counters(2 * tiles.entries(), |words| {
                    interleave(corners, bytemuck::cast_slice_mut(words));
                    let interleaved = words.as_chunks().0;
                    cell.blend::<BYTES, E>(brightness, move |bin| interleaved[bin]);
                });
            } else {
                let entry = move |corner: usize, bin: usize| corners[corner][bin].pattern() as u32;
                cell.blend::<BYTES, E>(brightness, move |bin| {
                    [0, 2].map(|left| entry(left, bin) | entry(left + 1, bin) << 16)
                });
            }
        }
    }
}

/// Puts a bin's four entries side by side, so that one load serves a pixel.
fn interleave<E: Copy>([a, b, c, d]: [&[E]; 4], interleaved: &mut [[E; 4]]) {
    with_gathers(
        #[inline(always)]
        move || {
            let len = interleaved.len();
            let (a, b, c, d) = (&a[..len], &b[..len], &c[..len], &d[..len]);
            (0..len).for_each(|bin| interleaved[bin] = [a[bin], b[bin], c[bin], d[bin]]);
        },
    );
}

/// The part of a band that lies in one cell.
struct Cell<'a, 'b> {
    src: Option<Region<'a>>,
    tiles: &'a Tiles<'a>,
    band: &'a mut Band<'b>,
    strip: &'a mut StripBuffers,
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Cell<'_, '_> {
    /// `fetch` gives a bin's four entries, packed into one word or two.
    fn blend<const BYTES: usize, E: Number>(
        &mut self,
        brightness: impl Brightness,
        fetch: impl Fn(usize) -> [u32; 2] + Copy,
    ) {
        let Self { src, tiles, band, strip, rows, columns } = self;
        let left = band.columns().start;
        with_gathers(
            #[inline(always)]
            move || {
                for start in columns.clone().step_by(STRIP) {
                    let len = STRIP.min(columns.end - start);
                    for index in 0..len {
                        Weights { near: strip.near[index], far: strip.far[index] } =
                            tiles.across.locate((start + index) as u32).1;
                    }
                    for y in rows.clone() {
                        let (frame, ahead) = (band.frame, (y + ROWS_AHEAD).min(rows.end - 1));
                        let src_row = |y| src.map(|src| &src.row::<[u8; BYTES]>(frame, y)[start..][..len]);
                        prefetch(src_row(ahead).unwrap_or_default().as_flattened());
                        prefetch(band.row_mut::<[u8; BYTES]>(ahead)[start - left..][..len].as_flattened());
                        let dst = &mut band.row_mut::<[u8; BYTES]>(y)[start - left..][..len];
                        strip.blend::<BYTES, E>(
                            src_row(y),
                            dst,
                            brightness,
                            fetch,
                            tiles.down.locate(y as u32).1,
                        );
                    }
                }
            },
        );
    }
}

/// Each column's weights, and what one row passes from stage to stage.
struct StripBuffers {
    near: [f32; STRIP],
    far: [f32; STRIP],
    entries: [[u32; STRIP]; 2],
}

impl StripBuffers {
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "the iterators' methods are not always inlined")]
    fn blend<const BYTES: usize, E: Number>(
        &mut self,
        src: Option<&[[u8; BYTES]]>,
        dst: &mut [[u8; BYTES]],
        brightness: impl Brightness,
        fetch: impl Fn(usize) -> [u32; 2],
        down: Weights,
    ) {
        let (Self { near, far, entries: [first, second] }, len) = (self, dst.len().min(STRIP));
        let pixels = &src.unwrap_or(dst)[..len];
        let blend = |x: usize, [first, second]: [u32; 2]| {
            let entries = match E::BYTES {
                1 => [first & 0xff, first >> 8 & 0xff, first >> 16 & 0xff, first >> 24],
                _ => [first & 0xffff, first >> 16, second & 0xffff, second >> 16],
            };
            let across = Weights { near: near[x], far: far[x] };
            clahe::round(clahe::blend(entries.map(|entry| entry as i32 as f32), across, down))
        };
        if BYTES > 2 {
            // One loop, so that a colour is converted only once. The compiler gathers from tables only if it can
            // see that the loop does not write to them, as with a local array.
            let mut words = [0; STRIP];
            for x in 0..len {
                words[x] = word(pixels[x]);
            }
            for x in 0..len {
                words[x] = brightness.remap(
                    words[x],
                    #[inline(always)]
                    |bin| blend(x, fetch(bin as usize)),
                );
            }
            for x in 0..len {
                dst[x].copy_from_slice(&words[x].to_le_bytes()[..BYTES]);
            }
            return;
        }
        // Where fetching stays scalar, a loop of its own lets the arithmetic vectorise.
        for x in 0..len {
            let entries = fetch(brightness.bin(word(pixels[x])) as usize);
            first[x] = entries[0];
            if E::BYTES > 1 {
                second[x] = entries[1];
            }
        }
        for x in 0..len {
            let enhanced = brightness.remap(0, |_| blend(x, [first[x], second[x]]));
            dst[x].copy_from_slice(&enhanced.to_le_bytes()[..BYTES]);
        }
    }
}
