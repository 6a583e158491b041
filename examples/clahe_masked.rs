//! CLAHE under a mask, so that a dark surround does not skew the tiles at its edge.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use common::samples::FUNDUS;
use common::{ClaheOptions, Picture};
use cutone::dynamic::{self, Operation};

/// Enhances the local contrast of the selected pixels.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    clahe: ClaheOptions,
    /// An image of the input's size, which selects where its first channel is not 0
    #[arg(long, value_name = "FILE")]
    mask: Option<PathBuf>,
    /// Without a mask, pixels are selected where their first channel is above this
    #[arg(long, default_value_t = 10.0, conflicts_with = "mask", allow_negative_numbers = true)]
    level: f64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.clahe.start(FUNDUS)?;
    let given = args.mask.as_deref().map(Picture::read).transpose()?;
    job.save_tones(|part| {
        let mut mask = match &given {
            Some(picture) => part.selected_by(picture)?,
            None => job.stream.apply(
                dynamic::threshold(args.level),
                &job.stream.apply(dynamic::pick_channels(&[0]), &part.image)?,
            )?,
        };
        if let Some(valid) = &part.valid {
            mask = job.stream.apply(dynamic::bitwise_and(&mask), valid)?;
        }
        let (rule, depth) = args.clahe.rule(&job, part)?;
        part.apply(dynamic::clahe(rule, depth).masked(&mask))
    })
}
