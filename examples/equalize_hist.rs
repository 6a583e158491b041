//! Global histogram equalisation.

use anyhow::Result;
use clap::Parser;
use common::Common;
use common::samples::CELL;
use cutone::{Equalize, EqualizeRule, dynamic};

/// Spreads the values of each channel evenly over the whole range.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// Gives the bytes of Pillow and torchvision instead of OpenCV's, for 8 bits and floats
    #[arg(long)]
    pillow: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(CELL)?;

    let rule = if args.pillow { EqualizeRule::Pillow } else { EqualizeRule::OpenCv };
    job.save_tones(|part| part.apply_to_valid(dynamic::equalize(Equalize::new().rule(rule))))
}
