//! A model's input in one pass, and the way back.

use anyhow::Result;
use clap::Parser;
use common::samples::COFFEE;
use common::{Common, white};
use cutone::Planar;
use cutone::dynamic::{self, Depth};

/// Makes the normalised f16 NCHW tensor of an image for an ImageNet model, and writes it back as a picture.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
}

fn main() -> Result<()> {
    let job = Args::parse().common.start(COFFEE)?.in_color();
    // A gray channel serves as all three.
    let order = if job.pixel_type().channels == 1 { [0; 3] } else { [0, 1, 2] };
    let imagenet = Planar::new().normalize(&[0.485, 0.456, 0.406], &[0.229, 0.224, 0.225]);
    let settings = imagenet.clone().channels(&order).scale(&[white(job.depth()).recip()]);
    let way_back = imagenet.scale(&[1.0 / 255.0]).inverse();
    job.save_tones(|part| {
        let planes = part.apply(dynamic::to_planar(settings.clone(), Depth::F16))?;
        part.report(&format!("the tensor is {planes:?}"));
        Ok(job.stream.apply(dynamic::from_planar(3, way_back.clone(), Depth::U8), &planes)?)
    })
}
