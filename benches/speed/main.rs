//! Times cutone's operations. `benches/run.sh` runs it beside the peers, and docs/benchmarks.md has the method.

mod cases;
mod pictures;
mod timing;
mod workload;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cases::CASES;
use clap::{Parser, ValueEnum};
use cutone::Device;
use pictures::{Input, Pictures};
use serde_json::json;
use timing::Stopwatch;
use workload::Setup;

/// The cases that are compared with cv2.
const CPU_CASES: [&str; 2] = ["clahe_u8", "equalize_u8"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Where {
    Cuda,
    Cpu,
}

#[derive(Parser)]
struct Arguments {
    /// The cases to run [default: all on a GPU, and those with a peer on the CPU]
    cases: Vec<String>,
    #[arg(long, default_value = if cfg!(feature = "cuda") { "cuda" } else { "cpu" })]
    device: Where,
    #[arg(long, value_delimiter = ',', default_value = "photo,noise,flat,view")]
    inputs: Vec<Input>,
    /// Multiplies every image's height
    #[arg(long, default_value_t = 1, conflicts_with = "json")]
    taller: usize,
    /// Also writes the figures here
    #[arg(long)]
    json: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn microseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

fn main() -> Result<()> {
    let Arguments { cases, device, inputs, taller, json, .. } = Arguments::parse();
    for name in &cases {
        ensure!(CASES.iter().any(|(known, _)| known == name), "there is no case named {name}");
    }
    let is_wanted = |name: &str| match device {
        _ if !cases.is_empty() => cases.iter().any(|case| case == name),
        Where::Cuda => true,
        Where::Cpu => CPU_CASES.contains(&name),
    };
    let (device, implementation) =
        if device == Where::Cpu { (Device::cpu(), "cutone-cpu") } else { (Device::cuda(0)?, "cutone") };
    let (stream, pictures, mut records) = (device.stream()?, Pictures::load()?, Vec::new());
    let mut stopwatch = Stopwatch::new(&stream)?;
    println!("{device}: microseconds per call on {inputs:?}");
    for (case, prepare) in CASES.iter().filter(|(name, _)| is_wanted(name)) {
        let (mut first_call, mut host) = (Duration::ZERO, Duration::ZERO);
        print!("{case:20}");
        for &input in &inputs {
            let setup = Setup { stream: &stream, pictures: &pictures, input, taller };
            let mut workload = prepare(&setup)?;
            first_call = first_call.max(stopwatch.first_call(&mut workload)?);
            let times = stopwatch.median(&mut workload)?;
            let (input, us) = (format!("{input:?}").to_lowercase(), microseconds(times.device));
            host += times.host / inputs.len() as u32;
            print!(" {us:7.2}");
            records.push(json!({ "case": case, "input": input, "implementation": implementation, "us": us }));
        }
        println!("   host {:5.1}, first call {first_call:.0?}", microseconds(host));
    }
    let Some(path) = json else { return Ok(()) };
    std::fs::write(&path, serde_json::to_string(&records)?)
        .with_context(|| format!("cannot write {}", path.display()))
}
