//! Colour conversion, splitting and merging: only the saturation changes.

use anyhow::Result;
use clap::Parser;
use common::Common;
use common::samples::COFFEE;
use cutone::dynamic::{DynImage, PixelType};
use cutone::{ColorModel, Image};

/// Makes the colours of an 8-bit RGB image stronger or weaker.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// What the saturation is multiplied by: 0 gives gray
    #[arg(long, default_value_t = 0.5)]
    saturation: f64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(COFFEE)?.in_color();
    job.require(job.pixel_type() == PixelType::of::<[u8; 3]>(), "8-bit RGB")?;
    job.save_tones(|part| {
        part.time(|stream| {
            let photo = part.image.as_view().typed::<[u8; 3]>()?;
            let mut image: Image<[u8; 3]> = stream.convert_color(photo, ColorModel::Rgb, ColorModel::Hsv)?;
            let [hue, mut saturation, value] = stream.split(&image)?;
            stream.multiply_in_place(&mut saturation, args.saturation, 1.0)?;
            stream.merge_into([&hue, &saturation, &value], &mut image)?;
            stream.convert_color_in_place(&mut image, ColorModel::Hsv, ColorModel::Rgb)?;
            Ok(DynImage::from(image))
        })
    })
}
