//! CLAHE on a file of any common kind, which keeps its channels.

use anyhow::{Result, ensure};
use clap::Parser;
use common::ClaheOptions;
use common::samples::CAMERA;
use cutone::dynamic;

/// Enhances local contrast: by OpenCV's rule for 8 or 16 bits, and by the continuous one for signed and float samples.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    clahe: ClaheOptions,
    /// How many low bits of a gray image hold data, such as 12 in a 16-bit file [default: all]
    #[arg(long)]
    bits: Option<u32>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.clahe.start(CAMERA)?;
    job.save_tones(|part| {
        if let Some(bits) = args.bits {
            ensure!(
                job.pixel_type().channels != 3,
                "--bits is for gray images, and {} is in colour",
                job.input.name
            );
            job.values()?;
            // The library would count larger values as the largest that fits, which flattens the highlights.
            let needed = u32::BITS - (job.brightest(&part.image, part.mask())? as u32).leading_zeros();
            ensure!(needed <= bits, "{} holds values of {needed} bits, but --bits is {bits}", job.input.name);
            return part.apply_to_valid(dynamic::clahe(args.clahe.settings().bits(bits), job.depth()));
        }
        let (rule, depth) = args.clahe.rule(&job, part)?;
        part.apply_to_valid(dynamic::clahe(rule, depth))
    })
}
