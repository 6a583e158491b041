//! A histogram with bins of equal width.

use anyhow::Result;
use clap::Parser;
use common::samples::COFFEE;
use common::{Common, ValueRange};
use cutone::{EvenBins, dynamic};

/// Counts an integer image in bins of equal width, and draws the counts.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The number of bins
    #[arg(long, default_value_t = 16)]
    bins: usize,
    #[command(flatten)]
    range: ValueRange,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(COFFEE)?;
    let (lower, upper) = args.range.bounds(&job)?;
    job.save_chart(|part| part.apply_to_valid(dynamic::hist_even(&[EvenBins::new(args.bins, lower, upper)?])))
}
