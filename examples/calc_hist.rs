//! A count for each value of each channel.

use anyhow::Result;
use clap::Parser;
use common::Common;
use common::samples::COFFEE;
use cutone::dynamic;

/// Draws the histogram of an image of 8 or 16 bits.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
}

fn main() -> Result<()> {
    let job = Args::parse().common.start(COFFEE)?;

    job.save_chart(|part| part.apply_to_valid(dynamic::calc_hist()))
}
