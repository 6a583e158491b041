//! Otsu's level and the threshold at it, with no wait for the host in between.

use anyhow::Result;
use clap::Parser;
use common::samples::CAMERA;
use common::{Common, under};
use cutone::dynamic;

/// Splits each channel into black and white at the level that separates them best.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
}

fn main() -> Result<()> {
    let job = Args::parse().common.start(CAMERA)?;

    job.save_tones(|part| {
        let (mask, levels) = part.time(|stream| {
            let levels = stream.apply(under(part.mask(), dynamic::otsu_threshold()), &part.image)?;
            Ok((stream.apply(dynamic::threshold(&levels), &part.image)?, levels))
        })?;
        job.numbers(&levels)?
            .iter()
            .for_each(|&level| part.report(&format!("level: {}", part.sample_text(level))));
        Ok(mask)
    })
}
