//! Converts 8-bit colour, with the channels of a strip apart so that the formulas vectorise.

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::color::{Conversion, LabTables, lab_tables};

use super::bands::{for_each_band, for_each_band_of_planes};
use super::channels::interleave;
use super::vectors::{vectorised, with_gathers};
use crate::job::Target;

/// The pixels that go through all the steps together. With few, reading overlaps with computing.
const STRIP: usize = 256;
/// The pixels that are converted at once, which is all that a narrow image wastes.
const GROUP: usize = 64;

type Planes = [[u8; STRIP]; MAX_CHANNELS];

/// `pixels` are at most a strip. Saying so again removes the bounds checks, here and below.
fn separate<const CHANNELS: usize>(pixels: &[u8], planes: &mut Planes) {
    vectorised(
        #[inline(always)]
        move || {
            let pixels = pixels.as_chunks::<CHANNELS>().0;
            for x in 0..pixels.len().min(STRIP) {
                (0..CHANNELS).for_each(|channel| planes[channel][x] = pixels[x][channel]);
            }
        },
    );
}

/// Leaves alpha as it is.
fn convert(planes: &mut Planes, len: usize, conversion: Conversion, is_blue_first: bool, tables: &LabTables) {
    use Conversion::{FromHsv, FromLab, FromYCrCb, ToGray};
    // Exchanging the planes of red and blue spares each pixel the choice.
    let (as_they_lie, rgb) = ([0, 1, 2], if is_blue_first { [2, 1, 0] } else { [0, 1, 2] });
    with_gathers(
        #[inline(always)]
        move || {
            conversion.specialize(
                #[inline(always)]
                |conversion| {
                    let gives_rgb = matches!(conversion, FromHsv | FromLab | FromYCrCb);
                    let (read, written) = if gives_rgb { (as_they_lie, rgb) } else { (rgb, as_they_lie) };
                    for group in 0..len.min(STRIP).div_ceil(GROUP) {
                        let [a, b, c] = read.map(|plane| planes[plane].as_chunks::<GROUP>().0[group]);
                        // Results in arrays of its own tell the compiler that the tables stay unchanged.
                        let mut results = [[0; GROUP]; 3];
                        for x in 0..GROUP {
                            let pixel =
                                conversion.apply([a[x].into(), b[x].into(), c[x].into()], false, tables);
                            (0..3).for_each(|channel| results[channel][x] = pixel[channel] as u8);
                        }
                        for channel in 0..if conversion == ToGray { 1 } else { 3 } {
                            planes[written[channel]].as_chunks_mut().0[group] = results[channel];
                        }
                    }
                },
            );
        },
    );
}

fn recolor_planes(
    Target { src, dst, .. }: Target<'_>,
    from: usize,
    conversion: Conversion,
    is_blue_first: bool,
) {
    let (to, width, tables) =
        (if conversion == Conversion::ToGray { 1 } else { from }, dst.shape.width, lab_tables());
    for_each_band_of_planes(dst, to, width * from, &|mut band| {
        let mut planes = [[0; STRIP]; MAX_CHANNELS];
        for (y, x) in band.rows().flat_map(|y| (0..width).step_by(STRIP).map(move |x| (y, x))) {
            let (len, first) = (STRIP.min(width - x), band.frame * from);
            for (plane, strip) in planes[..from].iter_mut().enumerate() {
                let row: &[u8] = match src {
                    Some(src) => src.row(first + plane, y),
                    None => band.row_of_plane(plane, y),
                };
                strip[..len].copy_from_slice(&row[x..][..len]);
            }
            convert(&mut planes, len, conversion, is_blue_first, tables);
            for (plane, strip) in planes[..to].iter().enumerate() {
                band.row_of_plane(plane, y)[x..][..len].copy_from_slice(&strip[..len]);
            }
        }
    });
}

/// A picture of the source has so many `planes`, which follow each other as frames.
pub fn recolor(target: Target<'_>, planes: usize, conversion: Conversion, is_blue_first: bool) {
    if planes > 1 {
        return recolor_planes(target, planes, conversion, is_blue_first);
    }
    let (from, Target { src, dst, .. }) = (target.src().pixel_type.channels, target);
    let (to, samples, tables) = (dst.pixel_type.channels, dst.shape.width * from, lab_tables());
    let separate = if from == 3 { separate::<3> } else { separate::<4> };
    let join = match to {
        1 => interleave::<u8, 1>,
        3 => interleave::<u8, 3>,
        _ => interleave::<u8, 4>,
    };
    for_each_band(dst, samples, &|mut band| {
        let (frame, mut planes) = (band.frame, [[0; STRIP]; MAX_CHANNELS]);
        for y in band.rows() {
            let (src, dst) = (src.map(|src| src.row(frame, y)), band.row_mut::<u8>(y));
            for (pixels, x) in dst.chunks_mut(STRIP * to).zip((0..).step_by(STRIP)) {
                let len = pixels.len() / to;
                separate(src.map_or(pixels, |src| &src[x * from..][..len * from]), &mut planes);
                convert(&mut planes, len, conversion, is_blue_first, tables);
                join(&planes, pixels);
            }
        }
    });
}
