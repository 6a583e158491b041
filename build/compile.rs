//! The one step that knows which compiler back end builds the kernels.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::header::BASELINE;

pub const KERNEL_CRATE: &str = "gpu-kernels";

const FLAGS: &[&str] = &[
    // A panic becomes a trap, so that no formatting code is linked.
    "-Zunstable-options",
    "-Cpanic=immediate-abort",
    // Kernels with the same code must stay separate entry points.
    "-Zmerge-functions=disabled",
    // A module has no data of its own, so a `match` must not become a table.
    "-Cjump-tables=no",
    // Arrays stay in registers only if every call is inlined and every constant loop unrolled.
    // Other loops stay rolled, which keeps the PTX small.
    "-Cllvm-args=-inline-threshold=100000",
    "-Cllvm-args=-unroll-threshold=20000",
    "-Cllvm-args=-unroll-runtime=false",
    "-Cllvm-args=-unroll-allow-partial=false",
    "-Cllvm-args=-unroll-allow-peeling=false",
    "-Cllvm-args=-enable-nontrivial-unswitch=false",
];

/// Compiles all kernels into one text. A static library with fat LTO takes in what they use of `core`,
/// so no PTX linker is needed.
pub fn to_ptx(work: &Path) -> Result<String> {
    let ptx = work.join("kernels.ptx");
    let status = Command::new(env::var("CARGO")?)
        .args([
            "rustc",
            "--package=cutone-kernels",
            "--features=device",
            "--profile=ptx",
            "--crate-type=staticlib",
        ])
        .args(["--target=nvptx64-nvidia-cuda", "-Zbuild-std=core", "--target-dir"])
        .arg(work.join("target"))
        .args(["--", &format!("--emit=asm={}", ptx.display())])
        .env("RUSTC_BOOTSTRAP", "1")
        .env(
            "CARGO_ENCODED_RUSTFLAGS",
            format!("-Ctarget-cpu={}\x1f{}", BASELINE.architecture, FLAGS.join("\x1f")),
        )
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the kernels did not compile; this needs `rustup component add rust-src`");
    fs::read_to_string(&ptx).with_context(|| format!("reading {}", ptx.display()))
}
