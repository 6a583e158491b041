//! Global histogram equalisation.

use anyhow::Result;
use clap::Parser;
use common::{CELL, Common, with_input};
use cutone::{Equalize, EqualizeRule};

/// Spreads the values of each channel evenly over the whole range. Alpha is kept.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// Gives the bytes of Pillow and torchvision instead of OpenCV's, for 8 bits
    #[arg(long)]
    pillow: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(CELL)?;
    let rule = if args.pillow { EqualizeRule::Pillow } else { EqualizeRule::OpenCv };
    let settings = Equalize::new().rule(rule).keep_alpha(true);
    with_input!(job, [Gray8, Gray16, GrayAlpha8, GrayAlpha16, Rgb8, Rgb16, Rgba8, Rgba16], |image| {
        job.save(&job.time(|stream| stream.equalize(&image, &settings))?)
    })
}
