//! Contrast, brightness and depth in one step.

use anyhow::Result;
use clap::Parser;
use common::samples::CELL;
use common::{Bits, Common};
use cutone::dynamic;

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
    job.save(&job.apply(dynamic::convert_scale(&[alpha], &[beta], depth.map_or(job.depth(), Bits::depth)))?)
}
