//! Steady CLAHE for a clip, such as that of a thermal camera.

use anyhow::Result;
use clap::Parser;
use common::samples::THERMAL;
use common::{ClaheOptions, under};
use cutone::dynamic::{self, Depth, DynImage, PixelType};
use cutone::{AutoRange, ClaheVideo};

/// Turns the pages of a stack into 8-bit frames, whose range and tables follow the scene smoothly.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    clahe: ClaheOptions,
    /// How far each frame moves them towards its own, from above 0 to 1
    #[arg(long, default_value_t = 0.1)]
    smoothing: f32,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.clahe.start(THERMAL)?.along_time();
    job.save_tones(|part| {
        let mut shown = DynImage::zeros(
            &job.stream,
            part.image.shape(),
            PixelType::new(Depth::U8, job.pixel_type().channels),
        )?;
        let mut video = ClaheVideo::new(args.clahe.continuous(&job), args.smoothing);
        part.time(|stream| {
            video.reset();
            // As the frames would arrive from a camera. One call on the whole clip gives the same.
            (0..shown.shape().frames).try_for_each(|index| {
                let next = dynamic::clahe_video(AutoRange::new(), &mut video, Depth::U8);
                let next = under(part.mask().map(|mask| mask.frame(index)).transpose()?, next);
                stream.apply_into(
                    next,
                    part.image.as_view().frame(index)?,
                    shown.as_view_mut().frame_mut(index)?,
                )
            })
        })?;
        Ok(shown)
    })
}
