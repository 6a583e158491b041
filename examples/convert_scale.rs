//! Contrast, brightness and depth in one step.

use anyhow::Result;
use clap::Parser;
use common::samples::CELL;
use common::{Bits, Common};
use cutone::dynamic::{self, Depth};

/// Computes `value * alpha + beta`, then rounds and clamps it.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The factor: 257 turns 8 bits into 16
    #[arg(long, default_value_t = 1.5)]
    alpha: f64,
    /// The offset
    #[arg(long, default_value_t = 0.0)]
    beta: f64,
    /// The bits in a sample of the output [default: the input's]
    #[arg(long, value_enum)]
    depth: Option<Bits>,
}

fn main() -> Result<()> {
    let Args { common, alpha, beta, depth } = Args::parse();
    let job = common.start(CELL)?;
    let depth = depth.map_or(job.depth(), Bits::depth);
    job.save_values(|part| match job.depth() {
        // On its way to a narrow result the library computes in f32, which would merge these samples.
        Depth::I32 | Depth::F64 => {
            job.convert(&part.apply(dynamic::convert_scale(&[alpha], &[beta], Depth::F64))?, depth)
        }
        _ => part.apply(dynamic::convert_scale(&[alpha], &[beta], depth)),
    })
}
