//! A chain of tone steps in one pass: colour jitter, gamma and the like.

use anyhow::{Context, Result};
use clap::Parser;
use common::Common;
use common::samples::COFFEE;
use cutone::dynamic::{self, Depth};
use cutone::{Adjust, AutoRange, Step};

/// Changes a picture by up to eight steps, as torchvision would one by one.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// Each step, with its amount if it has one: brightness, contrast, saturation, hue, gamma, invert, grayscale, solarize,
    /// posterize, autocontrast or equalize
    #[arg(long, value_delimiter = ',', value_parser = parse_step, default_value = "autocontrast,gamma=0.8,saturation=1.3,hue=0.05")]
    steps: Vec<(Step, f64)>,
}

fn parse_step(text: &str) -> Result<(Step, f64)> {
    let (name, amount) = text.split_once('=').unwrap_or((text, "NaN"));
    let step = (0..).map_while(Step::from_number).find(|step| step.to_string() == name);
    Ok((step.with_context(|| format!("there is no step named {name}"))?, amount.parse()?))
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.common.start(COFFEE)?.in_color();
    let (steps, amounts): (Vec<_>, Vec<_>) = args.steps.into_iter().unzip();
    job.save_tones(|part| {
        // Only these two have a white of their own. A file's floats may be in any units.
        if !matches!(job.depth(), Depth::U8 | Depth::U16) {
            part.image =
                part.apply_to_valid(dynamic::stretch(AutoRange::new().joint_channels(true), Depth::U16))?;
        }
        part.apply_to_valid(dynamic::adjust(Adjust::new(&steps, &amounts), None))
    })
}
