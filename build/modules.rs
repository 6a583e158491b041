//! Cuts the compiler's output into a module per kernel, so that the driver compiles only what a program calls.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::header::{BASELINE, OVERLAP_ONLY};

pub const ENTRY: &str = ".visible .entry ";
const MAX_THREADS: &str = "// @max-threads ";
/// The compiler declares one anew wherever it takes half of a double word.
const SPARE_REGISTER: &str = "{ .reg .b32 tmp;";
const ONE_BLOCK: &str = "// @one-block";

/// Replaces the modules in `folder`.
pub fn write(ptx: &str, folder: &Path) -> Result<()> {
    let mut pieces = ptx.split(ENTRY);
    let directives =
        pieces.next().unwrap_or_default().split_inclusive('\n').filter(|line| line.starts_with('.'));
    let directives: String = directives.collect();
    ensure!(
        directives == BASELINE.directives(),
        "the kernels need more than their header has:\n{directives}"
    );
    let header = format!("// Generated from gpu-kernels/ by build.rs. Do not edit.\n{}", BASELINE.header());
    fs::create_dir_all(folder)?;
    list(folder)?.iter().try_for_each(fs::remove_file)?;
    for kernel in pieces {
        let name = kernel.split('(').next().unwrap_or_default();
        let kernel = kernel.replace(&format!("{name}_param_0"), "args");
        let text = tidy(&kernel).with_context(|| format!("in kernel {name}"))?;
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
            if line.starts_with(OVERLAP_ONLY) { line } else { line.split("//").next().unwrap_or_default() };
        let words: Vec<_> = code.split_whitespace().map(without_function_number).collect();
        if let Some(unpacking) = line.strip_prefix(SPARE_REGISTER).and_then(|rest| rest.strip_suffix('}')) {
            writeln!(text, "{}", unpacking.trim().replace(", ", ","))?;
        } else if line.starts_with(".reg .b32") {
            writeln!(text, "{},tmp;", words.join(" ").trim_end_matches(';'))?;
        } else if words == [")"] {
            writeln!(text, ")\n.maxntid {max_threads}{least_blocks}")?;
        } else if !words.is_empty() {
            writeln!(text, "{}", words.join(" ").replace(", ", ",").replace("{ ", "{").replace("; }", ";}"))?;
        }
    }
    Ok(with_short_registers(&text))
}

/// `%rd7` becomes `d7`, which makes the modules a tenth smaller. Special registers such as `%tid` keep their names.
fn with_short_registers(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut short = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (class, rest) =
            piece.split_at(piece.find(|letter: char| !letter.is_ascii_lowercase()).unwrap_or(0));
        short.extend(match class {
            "r" | "p" => ["", class, rest],
            "rd" | "rs" => ["", &class[1..], rest],
            _ => ["%", class, rest],
        });
    }
    short
}

/// `$L__BB12_3` becomes `$L3`.
fn without_function_number(word: &str) -> String {
    match word.strip_prefix("$L__BB").and_then(|rest| rest.split_once('_')) {
        Some((_, block)) => format!("$L{block}"),
        None => word.to_owned(),
    }
}

pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ptx"));
    paths.sort_by(|a, b| a.file_stem().cmp(&b.file_stem()));
    Ok(paths)
}
