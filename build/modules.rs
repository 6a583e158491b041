//! Cuts the compiler's output into a module per kernel, so that the driver compiles only what a program calls.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const ENTRY: &str = ".visible .entry ";
const MAX_THREADS: &str = "// @max-threads ";
/// The driver's own unrolling gains nothing here, and slows its compilation on first use.
const PREAMBLE: &str = ".pragma \"nounroll\";\n.extern .shared .align 16 .b8 shared_memory[];\n";
const ONE_BLOCK: &str = "// @one-block";

/// Replaces the modules in `folder`.
pub fn write(ptx: &str, folder: &Path) -> Result<()> {
    let mut pieces = ptx.split(ENTRY);
    let directives: Vec<_> =
        pieces.next().unwrap_or_default().lines().filter(|line| line.starts_with('.')).collect();
    ensure!(directives.len() == 3, "a kernel refers to something outside itself: {directives:?}");
    let header = format!(
        "// Generated from gpu-kernels/ by build.rs. Do not edit.\n{}\n{PREAMBLE}",
        directives.join("\n")
    );
    fs::create_dir_all(folder)?;
    list(folder)?.iter().try_for_each(fs::remove_file)?;
    for kernel in pieces {
        let name = kernel.split('(').next().unwrap_or_default();
        let text = tidy(kernel).with_context(|| format!("in kernel {name}"))?;
        fs::write(folder.join(name).with_extension("ptx"), format!("{header}{ENTRY}{text}"))?;
    }
    Ok(())
}

/// Drops comments and padding, declares the block size, and makes labels independent of the other kernels.
fn tidy(kernel: &str) -> Result<String> {
    let max_threads =
        kernel.lines().find_map(|line| line.trim().strip_prefix(MAX_THREADS)).context("no block size")?;
    let least_blocks = if kernel.contains(ONE_BLOCK) { "\n.minnctapersm 1" } else { "" };
    let mut text = String::new();
    for line in kernel.lines().map(str::trim) {
        let code =
            if line.starts_with("// @overlap") { line } else { line.split("//").next().unwrap_or_default() };
        let words: Vec<_> = code.split_whitespace().map(without_function_number).collect();
        if words == [")"] {
            writeln!(text, ")\n.maxntid {max_threads}{least_blocks}")?;
        } else if !words.is_empty() {
            writeln!(text, "{}", words.join(" "))?;
        }
    }
    Ok(text)
}

/// `$L__BB12_3` becomes `$L3`.
fn without_function_number(word: &str) -> String {
    match word.strip_prefix("$L__BB").and_then(|rest| rest.split_once('_')) {
        Some((_, block)) => format!("$L{block}"),
        None => word.to_owned(),
    }
}

/// A Rust array of `(name, text)` for the modules in `folder`, sorted by name.
pub fn index(folder: &Path) -> Result<String> {
    let mut entries = String::new();
    for path in list(folder)? {
        writeln!(entries, "({:?}, include_str!({path:?})),", path.file_stem().unwrap_or_default())?;
    }
    Ok(format!("[\n{entries}]"))
}

fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ptx"));
    paths.sort_by(|a, b| a.file_stem().cmp(&b.file_stem()));
    Ok(paths)
}
