//! CLAHE in stages, as for a scene that is too large to hold.

use anyhow::{Result, ensure};
use clap::Parser;
use common::samples::CAMERA;
use common::{ClaheOptions, Job, Part, parse_pair, under};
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
    let job = args.clahe.start(CAMERA)?;
    job.save_tones(|part| enhance_in_patches(&args, &job, part))
}

fn enhance_in_patches(args: &Args, job: &Job, part: &Part<'_>) -> Result<DynImage> {
    let (width, height) = args.patch;
    ensure!(width > 0 && height > 0, "a patch of {width}x{height} is empty");
    let ((rule, depth), scene, pixels) =
        (args.clahe.rule(job, part)?, part.image.shape(), part.image.pixel_type());
    let origins =
        (0..scene.height).step_by(height).flat_map(|y| (0..scene.width).step_by(width).map(move |x| (x, y)));
    let patches: Vec<_> = origins
        .map(|(x, y)| Rect::new(x, y, width.min(scene.width - x), height.min(scene.height - y)))
        .collect();
    // A real scene's patches would be read and uploaded here.
    let patch = |rect| part.image.as_view().view(rect);
    let mask = |rect| part.mask().map(|mask| mask.view(rect)).transpose();
    let counting =
        |rect: Rect| mask(rect).map(|mask| under(mask, dynamic::count_tiles(&rule, scene, (rect.x, rect.y))));

    let mut result = DynImage::zeros(&job.stream, scene, PixelType { depth, ..pixels })?;
    part.time(|stream| {
        let mut counts = stream.apply(counting(patches[0])?, patch(patches[0])?)?;
        for &rect in &patches[1..] {
            stream.apply_into(counting(rect)?, patch(rect)?, &mut counts)?;
        }
        let tables = stream.apply(dynamic::tile_tables(&rule, scene, pixels), &counts)?;
        patches.iter().try_for_each(|&rect| {
            let applying = dynamic::apply_tiles(&rule, scene, (rect.x, rect.y), &tables, depth);
            stream.apply_into(
                under(mask(rect)?, applying),
                patch(rect)?,
                result.as_view_mut().view_mut(rect)?,
            )
        })
    })?;
    let whole = job.stream.apply(under(part.mask(), dynamic::clahe(&rule, depth)), &part.image)?;
    ensure!(
        job.stream.download(&whole)? == job.stream.download(&result)?,
        "the patches differ from the whole"
    );
    part.report(&format!("{} patches give the bytes of one whole call", patches.len()));
    Ok(result)
}
