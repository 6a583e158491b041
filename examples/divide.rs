//! Removing a vignette, by a model of the lens or by a picture of a blank field.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use common::samples::COFFEE;
use common::{Common, Job, Picture};
use cutone::{Divide, HostView, Image, dynamic};

/// Brightens the dark corners of an image.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The share of the light that the corners have lost, from 0 to below 1
    #[arg(long, default_value_t = 0.25)]
    falloff: f32,
    /// An evenly lit blank field of the input's size and type, to use instead of --falloff
    #[arg(long, value_name = "FILE", conflicts_with = "falloff")]
    flat: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(COFFEE)?;
    if let Some(path) = &args.flat {
        let flat = Picture::read(path)?;
        return job.save_values(|part| {
            let flat = part.calibration(&flat)?;
            part.apply(dynamic::divide(&flat, Divide::new().scale(job.brightest(&flat, None)?), job.depth()))
        });
    }
    let job = job.in_sensor_depth();
    let light = light_received(&job, args.falloff)?;
    job.save_values(|part| part.apply(dynamic::divide_by_plane(&light)))
}

/// 1 at the centre, falling with the square of the distance from it.
fn light_received(job: &Job, falloff: f32) -> Result<Image<f32>> {
    ensure!((0.0..1.0).contains(&falloff), "the falloff is {falloff}, but must be from 0 to below 1");
    let (width, height) = (job.input.shape.width, job.input.shape.height);
    let offset = |position: usize, length: usize| position as f32 + 0.5 - length as f32 / 2.0;
    let corner = (width as f32).hypot(height as f32) / 2.0;
    let light: Vec<f32> = (0..width * height)
        .map(|index| offset(index % width, width).hypot(offset(index / width, height)) / corner)
        .map(|distance| 1.0 - falloff * distance * distance)
        .collect();
    Ok(job.stream.upload(HostView::new(&light, (width, height))?)?)
}
