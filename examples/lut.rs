//! Look-up tables: a gamma curve, and gray to colour.

use anyhow::{Result, ensure};
use clap::Parser;
use common::samples::CELL;
use common::{Common, white};
use cutone::dynamic::{self, Depth, DynImage, DynTable, PixelType};

/// Sends an image of 8 or 16 bits through a gamma curve.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// Above 1 brightens and below 1 darkens
    #[arg(long, default_value_t = 2.2)]
    gamma: f64,
    /// Also colours a gray image, from black through red and yellow to white
    #[arg(long)]
    false_color: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    ensure!(args.gamma > 0.0, "the gamma is {}, but must be above 0", args.gamma);
    let job = args.common.start(CELL)?;
    job.require(!args.false_color || job.input.bands() == 1, "gray")?;
    let (values, top, channels) = (job.values()?, white(job.depth()), if args.false_color { 3 } else { 1 });
    let curve = (0..values).map(|value| (value as f64 / top).powf(1.0 / args.gamma));
    // In false colour, each channel rises over its own third of the tones.
    let tones =
        curve.flat_map(|tone| (0..channels).map(move |channel| channels as f64 * tone - channel as f64));
    let entries: Vec<f64> = tones.map(|tone| (top * tone).round()).collect();
    let entries = DynImage::upload(
        &job.stream,
        bytemuck::cast_slice(&entries),
        (values, 1),
        PixelType::new(Depth::F64, channels),
    )?;
    let table =
        DynTable::new(&job.stream, job.depth(), &job.convert(&entries, job.depth())?, values.ilog2())?;
    job.save_tones(|part| part.apply(dynamic::look_up(&table)))
}
