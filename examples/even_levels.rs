//! The bins of OpenCV's and NPP's `histEven`, whose first ones are wider where the range does not divide.

use anyhow::Result;
use clap::Parser;
use common::samples::CAMERA;
use common::{Common, ValueRange};
use cutone::{Levels, dynamic, even_levels};

/// Prints evenly spaced levels, and draws an integer image's counts between them.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The number of levels, which is one more than that of bins
    #[arg(long, default_value_t = 11)]
    count: usize,
    #[command(flatten)]
    range: ValueRange,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(CAMERA)?;
    let (lower, upper) = args.range.bounds(&job)?;
    let edges = even_levels(args.count, lower, upper)?;
    println!("levels: {edges:?}");
    job.save_chart(|part| part.apply_to_valid(dynamic::hist_range(&Levels::new(&job.stream, &edges)?)))
}
