//! Two images combined sample by sample. By default it shows what a mirror would change.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use common::samples::COFFEE;
use common::{Common, Job, Picture, white};
use cutone::dynamic::{self, DynImage};

/// Combines an image with another.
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
    let (other, depth) =
        (&args.other.map_or_else(|| mirrored(&job), |path| job.upload(&Picture::read(&path)?))?, job.depth());
    job.save(&match args.op {
        Operation::Add => job.apply(dynamic::add(other, depth)),
        Operation::Subtract => job.apply(dynamic::subtract(other, depth)),
        Operation::Multiply => job.apply(dynamic::multiply(other, white(depth).recip(), depth)),
        Operation::Absdiff => job.apply(dynamic::absdiff(other)),
        Operation::Min => job.apply(dynamic::min(other)),
        Operation::Max => job.apply(dynamic::max(other)),
        Operation::Blend => {
            job.apply(dynamic::add_weighted(1.0 - args.weight, other, args.weight, 0.0, depth))
        }
    }?)
}

fn mirrored(job: &Job) -> Result<DynImage> {
    let (bytes, pixel_type) = (job.stream.download(&job.image)?, job.image.pixel_type());
    let pixel_bytes = pixel_type.channels * pixel_type.depth.bytes();
    let pixels = bytes.chunks(job.image.width() * pixel_bytes).flat_map(|row| row.rchunks(pixel_bytes));
    Ok(DynImage::upload(
        &job.stream,
        &pixels.flatten().copied().collect::<Vec<_>>(),
        job.image.shape(),
        pixel_type,
    )?)
}
