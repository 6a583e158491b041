//! CLAHE on the lightness of a colour photograph, in one call.

use anyhow::Result;
use clap::Parser;
use common::samples::COFFEE;
use common::{ClaheOptions, through_luma};
use cutone::ChannelOrder;
use cutone::dynamic::PixelType;

/// Enhances the local contrast of a colour image through its lightness.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    clahe: ClaheOptions,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (job, settings) = (args.clahe.common.start(COFFEE)?, args.clahe.settings());
    if let Ok(photo) = job.image.as_view().typed::<[u8; 3]>() {
        return job.save(&job.time(|stream| stream.clahe_color(photo, &settings, ChannelOrder::Rgb))?.into());
    }
    job.require(job.image.pixel_type() == PixelType::of::<[u16; 3]>(), "RGB of 8 or 16 bits")?;
    job.save(&job.time(|stream| through_luma(stream, &job.image, &settings))?)
}
