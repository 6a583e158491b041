//! Misuse that must not compile. In `programs/`, exactly the lines that end in `//~ reason` must be refused,
//! each for that reason.

use std::fs;
use std::path::Path;
use std::process::Command;

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");
const MARKER: &str = "//~ ";

/// The compiler's messages, a line each, for a crate with this source.
fn check(name: &str, source: &str) -> String {
    let workshop = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile_fail");
    let folder = workshop.join(name);
    let manifest = format!(
        "package = {{ name = {name:?}, edition = '2024' }}\nlib.path = 'program.rs'\n\
         dependencies.cutone.path = {PACKAGE:?}\n[workspace]\n"
    );
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("program.rs"), source).unwrap();
    fs::copy(Path::new(PACKAGE).join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["check", "--quiet", "--offline", "--color=never", "--message-format=short", "--target-dir"]);
    let output = cargo.arg(workshop.join("target")).current_dir(folder).output().unwrap();
    String::from_utf8(output.stderr).unwrap()
}

fn assert_refused(name: &str, source: &str) {
    assert!(source.contains(MARKER));
    let report = check(name, source);
    for (number, line) in (1..).zip(source.lines()) {
        let place = format!("program.rs:{number}:");
        let mut errors =
            report.lines().filter(|error| error.starts_with(&place) && error.contains(": error"));
        let is_as_marked = match line.split_once(MARKER) {
            Some((_, reason)) => errors.any(|error| error.contains(reason)),
            None => errors.next().is_none(),
        };
        assert!(is_as_marked, "line {number} of {name}.rs is\n{line}\nbut the compiler says\n{report}");
    }
}

macro_rules! programs {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            assert_refused(stringify!($name), include_str!(concat!("programs/", stringify!($name), ".rs")));
        }
    )*};
}

programs!(aliasing_views, outliving_views, unsupported_pixels, mismatched_channels);
