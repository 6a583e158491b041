//! Flat-field correction with averaged dark and flat frames.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use common::samples::CELL;
use common::{Common, Job, Part, Picture};
use cutone::dynamic::{self, Depth, DynImage, PixelType};

/// Removes a sensor's offset and uneven lighting from an image.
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
    let job = args.common.start(CELL)?.in_sensor_depth();
    let read = |paths: &[PathBuf]| paths.iter().map(|path| Picture::read(path)).collect::<Result<Vec<_>>>();
    let (darks, flats) = (read(&args.dark)?, read(&args.flat)?);
    job.save_values(|part| {
        let dark = mean(&job, part, &darks)?;
        let flat = if flats.is_empty() {
            by_column(&job, |across| 2.0 - across)?
        } else {
            mean(&job, part, &flats)?
        };
        // With the mean response as the gain, the picture keeps its brightness.
        let channels =
            job.statistics(&job.stream.apply(dynamic::subtract(&dark, Depth::F32), &flat)?, None)?;
        let gain = channels.iter().map(|[.., mean, _]| mean).sum::<f64>() / channels.len() as f64;
        part.apply(dynamic::flat_field(&dark, &flat, &[gain], job.depth()))
    })
}

/// The mean of the files, each of which may be a stack. That of none is black.
fn mean(job: &Job, part: &Part<'_>, files: &[Picture]) -> Result<DynImage> {
    let mut sum = by_column(job, |_| 0.0)?;
    for file in files {
        let own = job.stream.apply(dynamic::mean_of_frames(), &part.calibration(file)?)?;
        let adding = dynamic::add_weighted(1.0, &own, (files.len() as f64).recip(), 0.0, Depth::F32);
        job.stream.apply_in_place(adding, &mut sum).with_context(|| format!("cannot use {}", file.name))?;
    }
    Ok(sum)
}

/// A frame of floats, whose `value` depends on how far across a pixel lies.
fn by_column(job: &Job, value: impl Fn(f32) -> f32) -> Result<DynImage> {
    let (size, channels) = (job.input.shape.with_frames(1), job.pixel_type().channels);
    let row: Vec<f32> =
        (0..size.width * channels).map(|x| value((x / channels) as f32 / size.width as f32)).collect();
    Ok(DynImage::upload(
        &job.stream,
        bytemuck::cast_slice(&row.repeat(size.height)),
        size,
        PixelType::new(Depth::F32, channels),
    )?)
}
