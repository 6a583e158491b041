//! Times cutone's operations. `benches/run.sh` runs it beside the peers, and docs/benchmarks.md has the method.

mod adjust;
mod any_data;
mod cases;
mod clahe;
mod defaults;
mod layouts;
mod pictures;
mod timing;
mod transfers;
mod workload;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cases::{CASES, CPU_CASES};
use clap::{Parser, ValueEnum};
use cutone::Device;
use pictures::{Input, Pictures};
use serde_json::json;
use timing::{Stopwatch, Times};
use workload::Setup;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Where {
    Cuda,
    Cpu,
}

#[derive(Parser)]
struct Arguments {
    /// The cases to run [default: all on a GPU, and those with a peer on the CPU]
    cases: Vec<String>,
    #[arg(long, default_value = if cfg!(feature = "__gpu") { "cuda" } else { "cpu" })]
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

/// Stands for all the cases of [`transfers`].
const TRANSFERS: &str = "transfers";

fn microseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

fn main() -> Result<()> {
    let Arguments { cases, device, inputs, taller, json, .. } = Arguments::parse();
    for name in &cases {
        ensure!(
            name == TRANSFERS || CASES.iter().any(|(known, _)| known == name),
            "there is no case named {name}"
        );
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
    println!("{device}: microseconds per call on {inputs:?}, then other figures for the first of them");
    for (case, prepare) in CASES.iter().filter(|(name, _)| is_wanted(name)) {
        let mut other_figures = None;
        print!("{case:24}");
        for &input in &inputs {
            let setup = Setup { stream: &stream, pictures: &pictures, input, taller };
            let mut workload = prepare(&setup)?;
            let first_call = stopwatch.first_call(&mut workload)?;
            let Times { queued, lone, waited, host } = stopwatch.times(&mut workload)?;
            let [us, lone, waited, host] = [queued, lone, waited, host].map(microseconds);
            print!(" {us:7.2}");
            other_figures.get_or_insert(format!(
                "lone {lone:6.1}, waited {waited:6.1}, host {host:5.1}, first call {first_call:.0?}"
            ));
            records.push(json!({
                "case": case, "input": format!("{input:?}").to_lowercase(), "implementation": implementation,
                "us": us, "lone_us": lone, "waited_us": waited, "host_us": host,
            }));
        }
        println!("   {}", other_figures.unwrap_or_default());
    }
    for (name, shape) in transfers::SHAPES.iter().filter(|_| is_wanted(TRANSFERS)) {
        for (direction, [ours, plain]) in
            ["upload", "download"].into_iter().zip(transfers::times(&stream, *shape)?)
        {
            let case = format!("{direction}_{name}");
            println!("{case:24} {ours:7.1}   one plain copy {plain:7.1}");
            for (implementation, us) in [(implementation, ours), ("cudaMemcpy", plain)] {
                records.push(
                    json!({ "case": case, "input": "flat", "implementation": implementation, "us": us }),
                );
            }
        }
    }
    let Some(path) = json else { return Ok(()) };
    std::fs::write(&path, serde_json::to_string(&records)?)
        .with_context(|| format!("cannot write {}", path.display()))
}
