//! And, or, xor and not. By default it posterises, by keeping the top two bits.

use anyhow::Result;
use clap::{Parser, ValueEnum};
use common::Common;
use common::samples::COFFEE;
use cutone::dynamic;

/// Combines the bits of each sample with a number.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    common: Common,
    /// The operation
    #[arg(long, value_enum, default_value = "and")]
    op: Operation,
    /// The other operand of and, or and xor [default: the top two bits of 8 or 16]
    #[arg(long, allow_negative_numbers = true)]
    value: Option<i32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Operation {
    And,
    Or,
    Xor,
    Not,
}

fn main() -> Result<()> {
    let Args { common, op, value } = Args::parse();
    let job = common.start(COFFEE)?;
    let value = match value {
        Some(value) => value.into(),
        None => (job.values()? / 4 * 3) as f64,
    };
    job.save_values(|part| match op {
        Operation::And => part.apply(dynamic::bitwise_and(value)),
        Operation::Or => part.apply(dynamic::bitwise_or(value)),
        Operation::Xor => part.apply(dynamic::bitwise_xor(value)),
        Operation::Not => part.apply(dynamic::bitwise_not()),
    })
}
