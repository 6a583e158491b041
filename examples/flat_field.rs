//! Flat-field correction with averaged dark and flat frames.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use common::{CELL, Common, FilePixel, Job, Picture, with_input};
use cutone::traits::Calibration;
use cutone::{HostView, Image};

/// Removes a sensor's offset and uneven lighting from a gray or RGB image of 8 or 16 bits.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// Frames taken with no light, of the input's size and type [default: black]
    #[arg(long, value_name = "FILES", value_delimiter = ',')]
    dark: Vec<PathBuf>,
    /// Frames of a blank field, of the input's size and type [default: light that fades to the right]
    #[arg(long, value_name = "FILES", value_delimiter = ',')]
    flat: Vec<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(CELL)?;
    with_input!(job, [Gray8, Gray16, Rgb8, Rgb16], |raw| job.save(&corrected(&job, &raw, &args)?))
}

fn corrected<P: FilePixel<With<f32>: Calibration<P>>>(
    job: &Job,
    raw: &Image<P>,
    args: &Args,
) -> Result<Image<P>> {
    let stream = &job.stream;
    let dark = if args.dark.is_empty() { stream.zeros(raw.shape())? } else { mean::<P>(job, &args.dark)? };
    let flat = if args.flat.is_empty() { fading_light::<P>(job)? } else { mean::<P>(job, &args.flat)? };
    // With the mean response as the gain, the picture keeps its brightness.
    let response: Image<P::With<f32>> = stream.subtract(&flat, &dark)?;
    let channels = stream.download(stream.statistics(&response)?)?;
    let gain = channels.iter().map(|channel| channel.mean).sum::<f64>() / channels.len() as f64;
    job.time(|stream| stream.flat_field(raw, &dark, &flat, gain))
}

fn mean<P: FilePixel>(job: &Job, paths: &[PathBuf]) -> Result<Image<P::With<f32>>> {
    let (width, height) = job.input.size();
    let mut frames = job.stream.zeros::<P>((width, height, paths.len()))?;
    for (index, path) in paths.iter().enumerate() {
        job.stream.copy_into(Picture::read(path)?.upload::<P>(&job.stream)?, frames.frame_mut(index)?)?;
    }
    Ok(job.stream.mean_of_frames(&frames)?)
}

fn fading_light<P: FilePixel>(job: &Job) -> Result<Image<P::With<f32>>> {
    let (width, height) = job.input.size();
    let row: Vec<f32> =
        (0..width * P::CHANNELS).map(|x| 2.0 - (x / P::CHANNELS) as f32 / width as f32).collect();
    Ok(job.stream.upload(HostView::from_samples(
        &row.repeat(height),
        (width, height),
        size_of_val(&row[..]),
    )?)?)
}
