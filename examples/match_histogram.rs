//! Giving one image the tones of another.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use common::samples::{CAMERA, CELL};
use common::{Common, Picture};
use cutone::Matching;
use cutone::dynamic::{self, DynImage};

/// Gives each channel the histogram of a reference.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// An image of the input's type and any size [default: a bundled 8-bit gray sample]
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(CELL)?;

    let reference = args.reference.as_deref().map_or_else(CAMERA, Picture::read)?;
    job.save_tones(|part| {
        let (reference, valid) = part.reference(&reference)?;
        part.apply_to_valid(dynamic::match_histogram(
            &reference,
            valid.as_ref().map(DynImage::as_view),
            Matching::new(),
        ))
    })
}
