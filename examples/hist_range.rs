//! A histogram with bins of any widths.

use anyhow::{Result, ensure};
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
    let job = args.common.start(CAMERA)?.in_sensor_depth();
    let stops = (0..=8 * job.depth().bytes().min(2)).map(|bit| f64::from(1 << bit));
    let edges = args.levels.unwrap_or_else(|| [0.0].into_iter().chain(stops).collect());
    println!("levels: {edges:?}");
    job.save_chart(|part| {
        if job.depth() == Depth::F32 {
            let levels: Vec<_> = edges.iter().map(|&edge| part.to_image_units(edge) as f32).collect();
            return part.apply_to_valid(dynamic::hist_range(&Levels::new(&job.stream, &levels)?));
        }
        let levels: Vec<_> = edges.iter().map(|&edge| edge as i32).collect();
        ensure!(
            levels.iter().zip(&edges).all(|(&level, &edge)| f64::from(level) == edge),
            "an integer image needs whole levels of 32 bits"
        );
        part.apply_to_valid(dynamic::hist_range(&Levels::new(&job.stream, &levels)?))
    })
}
