//! Converts 8-bit colour, with the channels of a run apart so that the formulas vectorise.

use bytemuck::bytes_of_mut;
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::color::{Conversion, LabTables, lab_tables};

use super::bands::for_each_band;
use super::channels::{extract, interleave};
use super::runs::RUN;
use super::vectors::with_gathers;
use crate::job::Target;

/// The pixels that are converted at once. Results in arrays of its own tell the compiler that the tables stay unchanged.
const STRIP: usize = 64;

/// Each channel has whole strips.
fn convert(channels: [&mut [u8]; 3], conversion: Conversion, is_blue_first: bool, tables: &LabTables) {
    let [a, b, c] = channels.map(|channel| channel.as_chunks_mut::<STRIP>().0);
    let mut strips = a.iter_mut().zip(b).zip(c);
    with_gathers(
        #[inline(always)]
        move || {
            conversion.settled(
                #[inline(always)]
                |conversion| {
                    for ((a, b), c) in &mut strips {
                        let mut results = [[0; STRIP]; 3];
                        for x in 0..STRIP {
                            let pixel = conversion.apply(
                                [a[x].into(), b[x].into(), c[x].into()],
                                is_blue_first,
                                tables,
                            );
                            (0..3).for_each(|channel| results[channel][x] = pixel[channel] as u8);
                        }
                        [*a, *b, *c] = results;
                    }
                },
            );
        },
    );
}

pub fn recolor(target: Target<'_>, conversion: Conversion, is_blue_first: bool) {
    let (from, Target { src, dst, .. }) = (target.src().pixel_type, target);
    let (to, samples, tables) = (dst.pixel_type, dst.shape.width * from.channels, lab_tables());
    for_each_band(dst, samples, &|mut band| {
        let (frame, mut runs) = (band.frame, [[0; RUN]; MAX_CHANNELS]);
        for y in band.rows() {
            for (pixels, x) in band.row_mut::<u8>(y).chunks_mut(RUN * to.channels).zip((0..).step_by(RUN)) {
                let len = pixels.len() / to.channels;
                let read = src
                    .map_or(&*pixels, |src| &src.row(frame, y)[x * from.channels..][..len * from.channels]);
                runs[..from.channels]
                    .iter_mut()
                    .enumerate()
                    .for_each(|(channel, run)| extract(read, from, channel, run));
                let [a, b, c, _] =
                    runs.each_mut().map(|run| &mut bytes_of_mut(run)[..len.next_multiple_of(STRIP)]);
                convert([a, b, c], conversion, is_blue_first, tables);
                interleave(&runs, to, pixels);
            }
        }
    });
}
