//! A histogram with bins of equal width.

use anyhow::Result;
use clap::Parser;
use common::samples::COFFEE;
use common::{Common, all_values};
use cutone::{EvenBins, dynamic};

/// Counts an image in bins of equal width, and draws the counts.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The number of bins
    #[arg(long, default_value_t = 16)]
    bins: usize,
    /// The lowest value that is counted [default: the type's least, or 0 for floats]
    #[arg(long, allow_negative_numbers = true)]
    lower: Option<f64>,
    /// The lowest value above those [default: one more than the type's greatest, or just above 1 for floats]
    #[arg(long, allow_negative_numbers = true)]
    upper: Option<f64>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(COFFEE)?;
    let [lower, upper] = all_values(job.depth());
    let bins = [EvenBins::between(args.bins, args.lower.unwrap_or(lower), args.upper.unwrap_or(upper))?];
    job.save_chart(|part| part.apply_to_valid(dynamic::hist_even(&bins)))
}
