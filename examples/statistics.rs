//! Statistics of each channel, and a window around the mean.

use anyhow::Result;
use clap::Parser;
use common::{CELL, Common, FilePixel, Job, with_input};
use cutone::{ChannelStatistics, Image};

/// Prints the statistics of a gray or RGB image, and stretches the values around the first channel's mean to 8 bits.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// How many standard deviations from the mean become black and white
    #[arg(long, default_value_t = 2.0)]
    deviations: f64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(CELL)?;
    with_input!(job, [Gray8, Gray16, Rgb8, Rgb16], |image| show(&job, &image, args.deviations))
}

fn show<P: FilePixel<With<u8>: FilePixel>>(job: &Job, image: &Image<P>, deviations: f64) -> Result<()> {
    let channels = job.stream.download(job.time(|stream| stream.statistics(image))?)?;
    for (index, ChannelStatistics { count, minimum, maximum, mean, deviation, .. }) in
        channels.iter().enumerate()
    {
        println!(
            "channel {index}: {count} samples from {minimum} to {maximum}, mean {mean:.3}, deviation {deviation:.3}"
        );
    }
    // A constant image has no deviation, and still needs a window.
    let (centre, reach) = (channels[0].mean, deviations * channels[0].deviation.max(0.5));
    job.save::<P::With<u8>>(
        &job.stream.stretch_over(image, [(centre - reach) as f32, (centre + reach) as f32])?,
    )
}
