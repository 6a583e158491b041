//! A histogram with bins of equal width.

mod common;

use anyhow::Result;
use clap::Parser;
use common::{COFFEE, Common, with_input};
use cutone::EvenBins;

/// Counts a gray or RGB image in bins of equal width, and draws the counts.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The number of bins
    #[arg(long, default_value_t = 16)]
    bins: usize,
    /// The lowest value that is counted
    #[arg(long, default_value_t = 0)]
    lower: i32,
    /// One more than the highest value that is counted [default: 256, or 65536 for 16 bits]
    #[arg(long)]
    upper: Option<i32>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(COFFEE)?;
    let bins = EvenBins::new(args.bins, args.lower, args.upper.unwrap_or(job.input.values()))?;
    with_input!(job, [Gray8, Gray16, Rgb8, Rgb16], |image| {
        job.save_chart(&job.time(|stream| stream.hist_even(&image, bins))?)
    })
}
