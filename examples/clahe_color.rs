//! CLAHE on the lightness of a colour photograph, in one call.

use anyhow::Result;
use clap::Parser;
use common::samples::COFFEE;
use common::{ClaheOptions, through_luma};
use cutone::dynamic::PixelType;
use cutone::{ChannelOrder, Masked};

/// Enhances the local contrast of a colour image through its lightness.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    clahe: ClaheOptions,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (job, settings) = (args.clahe.start(COFFEE)?.in_color(), args.clahe.settings());
    job.save_tones(|part| {
        let Ok(photo) = part.image.as_view().typed::<[u8; 3]>() else {
            job.require(job.pixel_type() == PixelType::of::<[u16; 3]>(), "RGB of 8 or 16 bits")?;
            return part.time(|stream| through_luma(stream, part, &settings));
        };
        let enhanced = part.time(|stream| match part.mask() {
            None => stream.clahe_color(photo, &settings, ChannelOrder::Rgb),
            Some(valid) => {
                stream.clahe_color(Masked::new(photo, valid.typed::<u8>()?), &settings, ChannelOrder::Rgb)
            }
        })?;
        Ok(enhanced.into())
    })
}
