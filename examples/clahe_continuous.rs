//! Continuous CLAHE, of a picture or of a volume such as a CT scan.

use anyhow::{Result, bail};
use clap::Parser;
use common::samples::CT;
use common::{Bits, ClaheOptions};
use cutone::dynamic::{self, DynRange};
use cutone::{AutoRange, ClaheRule};

/// Enhances the local contrast of any depth, within a range of values.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    clahe: ClaheOptions,
    /// The tiles along the pages of a stack. With 0, each page is a picture of its own
    #[arg(long, default_value_t = 4)]
    tiles_deep: usize,
    /// The values that become black and white [default: the extremes, without stuck pixels]
    #[arg(long, value_name = "LOW,HIGH", value_delimiter = ',', allow_hyphen_values = true)]
    range: Vec<f64>,
    /// The bits in a sample of the output
    #[arg(long, value_enum, default_value = "8")]
    depth: Bits,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let job = args.clahe.start(CT)?;
    let settings = if args.tiles_deep > 0 {
        args.clahe.continuous(&job).volume(args.tiles_deep)
    } else {
        args.clahe.continuous(&job)
    };
    job.save_tones(|part| {
        let range: DynRange<'_> = match args.range[..] {
            [] => AutoRange::new().into(),
            [low, high] => [low, high].into(),
            _ => bail!("--range takes two numbers, like -1000,400"),
        };
        part.apply_to_valid(dynamic::clahe(
            ClaheRule::continuous(settings.clone(), range),
            args.depth.depth(),
        ))
    })
}
