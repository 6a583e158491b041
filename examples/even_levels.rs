//! The bins of OpenCV's and NPP's `histEven`, whose first ones are wider where the range does not divide.

mod common;

use anyhow::Result;
use clap::Parser;
use common::{CAMERA, Common, with_input};
use cutone::{Levels, even_levels};

/// Prints evenly spaced levels, and draws a gray or RGB image's counts between them.
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The number of levels, which is one more than that of bins
    #[arg(long, default_value_t = 11)]
    count: usize,
    /// The first level
    #[arg(long, default_value_t = 0)]
    lower: i32,
    /// The last level [default: 256, or 65536 for 16 bits]
    #[arg(long)]
    upper: Option<i32>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(CAMERA)?;
    let edges = even_levels(args.count, args.lower, args.upper.unwrap_or(job.input.values()))?;
    println!("levels: {edges:?}");
    let even = Levels::new(&job.stream, &edges)?;
    with_input!(job, [Gray8, Gray16, Rgb8, Rgb16], |image| {
        job.save_chart(&job.time(|stream| stream.hist_range(&image, &even))?)
    })
}
