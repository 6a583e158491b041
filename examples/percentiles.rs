//! Percentiles, one of which then serves as a threshold without leaving the device.

use anyhow::Result;
use clap::Parser;
use common::Common;
use common::samples::CAMERA;
use cutone::{Rect, dynamic};

/// Prints percentiles of each channel, and marks the samples above the last one.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The percentiles, from 0 to 100 in rising order
    #[arg(long, value_delimiter = ',', default_value = "5,50,95")]
    percents: Vec<f64>,
}

fn main() -> Result<()> {
    let Args { common, percents } = Args::parse();
    let job = common.start(CAMERA)?;
    job.save_tones(|part| {
        let values = part.apply_to_valid(dynamic::percentiles(&percents))?;
        let column = |index| values.as_view().view(Rect::new(index, 0, 1, 1));
        for (index, percent) in percents.iter().enumerate() {
            let each: Vec<_> =
                job.numbers(column(index)?)?.iter().map(|&value| part.sample_text(value)).collect();
            part.report(&format!("percentile {percent}: {}", each.join(", ")));
        }
        Ok(job.stream.apply(dynamic::threshold(column(percents.len() - 1)?), &part.image)?)
    })
}
