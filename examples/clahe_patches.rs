//! CLAHE in stages, as for a scene that is too large to hold.

use anyhow::{Result, ensure};
use clap::Parser;
use common::samples::CAMERA;
use common::{ClaheOptions, parse_pair};
use cutone::Rect;
use cutone::dynamic::{self, DynImage, PixelType};

/// Counts an image a patch at a time, enhances it the same way, and checks the result against one whole call.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    clahe: ClaheOptions,
    /// The size of a patch
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "200x150", value_parser = parse_pair)]
    patch: (usize, usize),
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (job, (width, height)) = (args.clahe.common.start(CAMERA)?.in_sensor_depth()?, args.patch);
    ensure!(width > 0 && height > 0, "a patch of {width}x{height} is empty");
    let ((rule, depth), scene, pixels) = (args.clahe.rule(&job)?, job.image.shape(), job.image.pixel_type());
    let origins =
        (0..scene.height).step_by(height).flat_map(|y| (0..scene.width).step_by(width).map(move |x| (x, y)));
    let patches: Vec<_> = origins
        .map(|(x, y)| Rect::new(x, y, width.min(scene.width - x), height.min(scene.height - y)))
        .collect();
    // A real scene's patches would be read and uploaded here.
    let patch = |rect| job.image.as_view().view(rect);

    let mut result = DynImage::zeros(&job.stream, scene, PixelType { depth, ..pixels })?;
    job.time(|stream| {
        let mut counts = stream.apply(dynamic::count_tiles(&rule, scene, (0, 0)), patch(patches[0])?)?;
        for &rect in &patches[1..] {
            stream.apply_into(
                dynamic::count_tiles(&rule, scene, (rect.x, rect.y)),
                patch(rect)?,
                &mut counts,
            )?;
        }
        let tables = stream.apply(dynamic::tile_tables(&rule, scene, pixels), &counts)?;
        patches.iter().try_for_each(|&rect| {
            let applying = dynamic::apply_tiles(&rule, scene, (rect.x, rect.y), &tables, depth);
            stream.apply_into(applying, patch(rect)?, result.as_view_mut().view_mut(rect)?)
        })
    })?;
    let whole = job.stream.apply(dynamic::clahe(&rule, depth), &job.image)?;
    ensure!(
        job.stream.download(&whole)? == job.stream.download(&result)?,
        "the patches differ from the whole"
    );
    println!("{} patches give the bytes of one whole call", patches.len());
    job.save(&result)
}
