//! Otsu's level and the threshold at it, with no wait for the host in between.

use anyhow::Result;
use clap::Parser;
use common::Common;
use common::samples::CAMERA;
use cutone::dynamic;

/// Splits each channel of 8 or 16 bits into black and white at the level that separates them best.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
}

fn main() -> Result<()> {
    let job = Args::parse().common.start(CAMERA)?;
    job.values()?;
    let (mask, levels) = job.time(|stream| {
        let levels = stream.apply(dynamic::otsu_threshold(), &job.image)?;
        Ok((stream.apply(dynamic::threshold(&levels), &job.image)?, levels))
    })?;
    job.numbers(&levels)?.iter().for_each(|level| println!("level: {level}"));
    job.save(&mask)
}
