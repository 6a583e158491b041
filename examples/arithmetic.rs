//! Two images combined sample by sample. By default it shows what a mirror would change.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use common::samples::COFFEE;
use common::{Common, Picture, white};
use cutone::dynamic;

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
    let other = args.other.as_deref().map_or_else(|| Ok(mirrored(&job.input)), Picture::read)?;
    job.save_values(|part| {
        let (other, depth) = (&part.operand(&other)?, job.depth());
        match args.op {
            Operation::Add => part.apply(dynamic::add(other, depth)),
            Operation::Subtract => part.apply(dynamic::subtract(other, depth)),
            Operation::Multiply => part.apply(dynamic::multiply(other, white(depth).recip(), depth)),
            Operation::Absdiff => part.apply(dynamic::absdiff(other)),
            Operation::Min => part.apply(dynamic::min(other)),
            Operation::Max => part.apply(dynamic::max(other)),
            Operation::Blend => {
                part.apply(dynamic::add_weighted(1.0 - args.weight, other, args.weight, 0.0, depth))
            }
        }
    })
}

fn mirrored(picture: &Picture) -> Picture {
    let (mut mirrored, pixel_bytes) = (picture.clone(), picture.pixel_bytes());
    let rows = picture.bytes.chunks(picture.shape.width * pixel_bytes);
    mirrored.bytes = rows.flat_map(|row| row.rchunks(pixel_bytes)).flatten().copied().collect();
    mirrored
}
