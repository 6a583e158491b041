//! A linear stretch between two percentiles: the usual way from 16 bits to 8.

use anyhow::Result;
use clap::Parser;
use common::samples::CELL;
use common::{Bits, Common};
use cutone::{AutoRange, dynamic};

/// Stretches each channel over the whole range of the output.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The percentile that becomes black
    #[arg(long, default_value_t = 1.0)]
    low: f64,
    /// The percentile that becomes white
    #[arg(long, default_value_t = 99.0)]
    high: f64,
    /// The bits in a sample of the output
    #[arg(long, value_enum, default_value = "8")]
    depth: Bits,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(CELL)?;
    let range = AutoRange::new().percentiles(args.low, args.high);
    job.save_tones(|part| part.apply_to_valid(dynamic::stretch(range.clone(), args.depth.depth())))
}
