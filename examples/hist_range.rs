//! A histogram with bins of any widths.

use anyhow::Result;
use clap::Parser;
use common::Common;
use common::samples::CAMERA;
use cutone::Levels;
use cutone::dynamic::{self, Depth};

/// Counts an image in the bins between some levels, and draws the counts.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The edges of the bins, in rising order [default: 0 and each power of two]
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    levels: Option<Vec<f64>>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(CAMERA)?;
    let stops = (0..=8 * job.depth().bytes().min(2)).map(|bit| f64::from(1 << bit));
    let edges = args.levels.unwrap_or_else(|| [0.0].into_iter().chain(stops).collect());
    println!("levels: {edges:?}");
    // A float is compared with the nearest level of its own type, so that 0.1 is not below 0.1.
    let levels: Vec<f64> = edges
        .iter()
        .map(|&edge| if job.depth() == Depth::F32 { (edge as f32).into() } else { edge })
        .collect();
    let levels = Levels::new(&job.stream, &levels)?;
    job.save_chart(|part| part.apply_to_valid(dynamic::hist_range(&levels)))
}
