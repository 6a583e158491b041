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
    let job = args.clahe.common.start(FUNDUS)?.in_sensor_depth()?;
    let given = args.mask.map(|path| Picture::read(&path)?.upload(&job.stream)).transpose()?;
    let (selector, level) = given.as_ref().map_or((&job.image, args.level), |(mask, _)| (mask, 0.0));
    let mask = job
        .stream
        .apply(dynamic::threshold(level), &job.stream.apply(dynamic::pick_channels(&[0]), selector)?)?;
    let (rule, depth) = args.clahe.rule(&job)?;
    job.save(&job.apply(dynamic::clahe(rule, depth).masked(&mask))?)
}
