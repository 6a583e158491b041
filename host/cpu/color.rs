//! Converts 8-bit colour, with the channels of a run apart so that the formulas vectorise.

use bytemuck::bytes_of_mut;
use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::color::{Conversion, lab_tables};

use super::bands::for_each_band;
use super::channels::{extract, interleave};
use super::runs::RUN;
use super::vectors::with_gathers;
use crate::job::Target;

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
                let [a, b, c, _] = runs.each_mut().map(|run| &mut bytes_of_mut(run)[..len]);
                with_gathers(
                    #[inline(always)]
                    || {
                        conversion.settled(
                            #[inline(always)]
                            |conversion| {
                                for ((a, b), c) in a.iter_mut().zip(&mut *b).zip(&mut *c) {
                                    let pixel = conversion.apply(
                                        [(*a).into(), (*b).into(), (*c).into()],
                                        is_blue_first,
                                        tables,
                                    );
                                    (*a, *b, *c) = (pixel[0] as u8, pixel[1] as u8, pixel[2] as u8);
                                }
                            },
                        )
                    },
                );
                interleave(&runs, to, pixels);
            }
        }
    });
}
