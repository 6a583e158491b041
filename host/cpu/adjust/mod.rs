//! A chain of tone steps, run on a few hundred pixels at a time while they are in the cache.

mod measure;
mod program;
mod runs;

use cutone_kernels::formula::depth::Depth;
use program::Program;
use runs::{Level, RUN, Run};

use super::bands::{for_each_band_of_planes, for_each_frame};
use crate::job::{Adjustment, Target};
use crate::runtime::RegionMut;

/// About the number of plain samples that take as long as a pixel.
const WORK_PER_PIXEL: usize = 8;

/// `measured` is [scratch](Adjustment::measured).
pub fn adjust(target: Target<'_>, job: &Adjustment<'_>, measured: RegionMut<'_>) {
    if job.kind.depth == Depth::U8 {
        adjust_as::<u8>(target, job, measured)
    } else {
        adjust_as::<f32>(target, job, measured)
    }
}

fn adjust_as<L: Level>(target: Target<'_>, job: &Adjustment<'_>, mut measured: RegionMut<'_>) {
    let src = target.src();
    if job.most_passes() > 0 {
        for_each_frame(measured.reborrow(), WORK_PER_PIXEL * src.shape.area(), &|mut band| {
            measure::all_passes::<L>(job, src, band.frame, band.row_mut(0));
        });
    }
    let (Target { src, dst, .. }, measured) = (target, measured.shared());
    let (width, result) = (dst.shape.width, dst.pixel_type);
    for_each_band_of_planes(dst, job.planes, WORK_PER_PIXEL * width, &|mut band| {
        let (picture, rows, mut run) = (band.frame, band.rows(), Run::<L>::new());
        let program = Program::measured(job, picture, measured.row(picture, 0)).prepared();
        for (y, x) in rows.clone().flat_map(|y| (0..width).step_by(RUN).map(move |x| (y, x))) {
            match src {
                Some(src) => run.read(src, job.planes, (picture, y, x)),
                None => run.read(band.pixels(), job.planes, (0, y - rows.start, x)),
            }
            program.run(&mut run);
            for plane in 0..job.planes {
                run.write(
                    plane,
                    result,
                    &job.lines,
                    &mut band.row_of_plane(plane, y)[x * result.pixel_bytes()..],
                );
            }
        }
    });
}
