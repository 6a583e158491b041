//! A model's input in one pass, and the way back.

use anyhow::Result;
use clap::Parser;
use common::{COFFEE, Common, Rgb8, with_input};
use cutone::{Planar, Tensor, f16};

/// Makes the normalised f16 NCHW tensor of a colour image for an ImageNet model, and writes it back as a picture.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
}

fn main() -> Result<()> {
    let job = Args::parse().common.start(COFFEE)?;
    let imagenet =
        Planar::new().channels(&[0, 1, 2]).normalize(&[0.485, 0.456, 0.406], &[0.229, 0.224, 0.225]);
    let settings = imagenet.clone().scale(&[f64::from(job.input.values() - 1).recip()]);
    let tensor: Tensor<f16> = with_input!(job, [Rgb8, Rgba8, Rgb16, Rgba16], |image| job
        .time(|stream| stream.to_planar(&image, &settings)))?;
    println!("{tensor:?} starts with {}", job.stream.download(&tensor)?[0]);
    job.save::<Rgb8>(&job.stream.from_planar(&tensor, imagenet.scale(&[1.0 / 255.0]).inverse())?)
}
