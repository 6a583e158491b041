//! A batch for training: pictures of different sizes, each with its own clip limit, in one call.

use anyhow::{Result, ensure};
use clap::Parser;
use common::samples::COFFEE;
use common::{ClaheOptions, Job, Part};
use cutone::Rect;
use cutone::dynamic::{self, DynImage, Operation, PixelType};

/// Cuts an image into strips of growing width, and enhances each as a picture of its own.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    clahe: ClaheOptions,
    /// The clip limit of each strip, in place of --clip
    #[arg(long, value_delimiter = ',', default_value = "0.5,2,4,8")]
    limits: Vec<f64>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.clahe.start(COFFEE)?;
    job.save_tones(|part| enhance_strips(&args, &job, part))
}

fn enhance_strips(args: &Args, job: &Job, part: &Part<'_>) -> Result<DynImage> {
    let ((rule, depth), shape, strips) = (args.clahe.rule(job, part)?, part.image.shape(), args.limits.len());
    ensure!(shape.width >= 3 * strips, "{} is too narrow for {strips} strips", job.input);
    let edge = |strip: usize| shape.width * strip * (strip + 2 * strips) / (3 * strips * strips);
    let rect = |strip| Rect::new(edge(strip), 0, edge(strip + 1) - edge(strip), shape.height);
    let places: Vec<_> =
        (0..shape.frames).flat_map(|page| (0..strips).map(move |strip| (page, rect(strip)))).collect();
    let pictures = places
        .iter()
        .map(|&(page, rect)| part.image.as_view().frame(page)?.view(rect))
        .collect::<Result<Vec<_>, _>>()?;
    let masks = places
        .iter()
        .map(|&(page, rect)| part.mask().map(|mask| mask.frame(page)?.view(rect)).transpose())
        .collect::<Result<Vec<_>, _>>()?;

    let limits = args.limits.repeat(shape.frames);
    let operation = dynamic::clahe(rule.clip_limits(&limits), depth).masked_each(&masks);
    let enhanced = part.time(|stream| stream.apply_each(&operation, pictures.iter().copied()))?;

    let mut sheet = DynImage::zeros(&job.stream, shape, PixelType { depth, ..part.image.pixel_type() })?;
    for (picture, (page, rect)) in enhanced.iter().zip(places) {
        job.stream.apply_into(
            dynamic::copy(),
            picture,
            sheet.as_view_mut().frame_mut(page)?.view_mut(rect)?,
        )?;
    }
    Ok(sheet)
}
