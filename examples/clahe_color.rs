//! CLAHE on the lightness of a colour photograph, in one call.

use anyhow::Result;
use clap::Parser;
use common::ClaheOptions;
use common::samples::COFFEE;
use cutone::{AutoRange, ChannelOrder, ClaheRule, Masked, dynamic};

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
            job.require(job.pixel_type().channels == 3, "RGB")?;
            // OpenCV's rule is for bytes, and the continuous one for any type.
            let rule = ClaheRule::continuous(args.clahe.continuous(&job), AutoRange::new());
            return part.apply_to_valid(dynamic::clahe(rule, None));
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
