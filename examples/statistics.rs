//! Statistics of each channel, and a window around the mean.

use anyhow::Result;
use clap::Parser;
use common::Common;
use common::samples::CELL;
use cutone::dynamic::{self, Depth};

/// Prints the statistics of each channel, and stretches the values around the first one's mean to 8 bits.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// How many standard deviations from the mean become black and white
    #[arg(long, default_value_t = 2.0)]
    deviations: f64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(CELL)?;
    job.save_tones(|part| {
        let results = job.numbers(&part.apply_to_valid(dynamic::statistics())?)?;
        let (rows, channels) = (results.as_chunks().0, job.pixel_type().channels);
        for (index, [count, minimum, maximum, _, mean, deviation]) in rows.iter().enumerate() {
            let page = if rows.len() > channels {
                format!("page {}: ", index / channels + 1)
            } else {
                String::new()
            };
            let channel =
                if channels > 1 { format!("channel {}: ", index % channels) } else { String::new() };
            let spread = format!("from {minimum} to {maximum}, mean {mean:.3}, deviation {deviation:.3}");
            part.report(&format!("{page}{channel}{count} samples {spread}"));
        }
        let (mean, deviation) = over_pages(rows.iter().step_by(channels));
        // A constant image has no deviation, and still needs a window.
        let gain = 127.5 / (args.deviations * if deviation > 0.0 { deviation } else { 0.5 });
        // In f64, so that samples far from 0 stay apart.
        let window = job
            .stream
            .apply(dynamic::convert_scale(&[gain], &[127.5 - gain * mean], Depth::F64), &part.image)?;
        job.convert(&window, Depth::U8)
    })
}

/// The mean and the deviation of all pages together.
fn over_pages<'a>(pages: impl Iterator<Item = &'a [f64; 6]> + Clone) -> (f64, f64) {
    let pages = pages.filter(|[count, ..]| *count > 0.0);
    let total: f64 = pages.clone().map(|[count, ..]| count).sum();
    let mean: f64 = pages.clone().map(|[count, .., own, _]| count / total * own).sum();
    let variances =
        pages.map(|[count, .., own, deviation]| count / total * (deviation.powi(2) + (own - mean).powi(2)));
    (mean, variances.sum::<f64>().sqrt())
}
