//! Two images combined sample by sample. By default it shows what a mirror would change.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use common::{COFFEE, Common, FilePixel, Job, Picture, with_input};
use cutone::{HostView, Image};

/// Combines a gray or RGB image of 8 or 16 bits with another.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The operation
    #[arg(long, value_enum, default_value = "absdiff")]
    op: Operation,
    /// An image of the input's size and type [default: the input, mirrored]
    #[arg(long, value_name = "FILE")]
    other: Option<PathBuf>,
    /// The other image's share in a blend
    #[arg(long, default_value_t = 0.5, allow_negative_numbers = true)]
    weight: f64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Operation {
    Add,
    Subtract,
    /// White times anything is that thing
    Multiply,
    Absdiff,
    Min,
    Max,
    Blend,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(COFFEE)?;
    with_input!(job, [Gray8, Gray16, Rgb8, Rgb16], |image| job.save(&combined(&job, &image, &args)?))
}

fn combined<P: FilePixel>(job: &Job, image: &Image<P>, args: &Args) -> Result<Image<P>> {
    let other = &match &args.other {
        Some(path) => Picture::read(path)?.upload::<P>(&job.stream)?,
        None => {
            let mut pixels = job.stream.download(image)?;
            pixels.chunks_mut(image.width()).for_each(<[P]>::reverse);
            job.stream.upload(HostView::new(&pixels, image.shape())?)?
        }
    };
    job.time(|stream| match args.op {
        Operation::Add => stream.add(image, other),
        Operation::Subtract => stream.subtract(image, other),
        Operation::Multiply => stream.multiply(image, other, f64::from(job.input.values() - 1).recip()),
        Operation::Absdiff => stream.absdiff(image, other),
        Operation::Min => stream.min(image, other),
        Operation::Max => stream.max(image, other),
        Operation::Blend => stream.add_weighted(image, 1.0 - args.weight, other, args.weight, 0.0),
    })
}
