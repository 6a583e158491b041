//! The examples, run as a user runs them. Their handling of files is the same on every device.
#![cfg(not(feature = "__gpu"))]

#[path = "examples/files.rs"]
mod files;
#[path = "examples/maps.rs"]
mod maps;
#[path = "examples/raster.rs"]
mod raster;
#[path = "examples/stacks.rs"]
mod stacks;
#[path = "examples/wide_samples.rs"]
mod wide_samples;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use image::{ColorType, DynamicImage, ImageBuffer, Rgba};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// An empty working folder.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("examples").join(name);
        if path.exists() {
            fs::remove_dir_all(&path).unwrap();
        }
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    /// What an example prints, or its error. A plain `cargo test` has already built it.
    fn run(&self, example: &str, arguments: &str) -> Result<String, String> {
        let output = Command::new(env!("CARGO"))
            .args(["run", "--quiet", "--profile=test", "--example", example])
            .args(["--manifest-path", &format!("{ROOT}/Cargo.toml"), "--"])
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    fn open(&self, name: &str) -> DynamicImage {
        image::open(self.0.join(name)).unwrap()
    }

    fn save_ramps(&self, name: &str, color: ColorType) -> DynamicImage {
        let ramps = ImageBuffer::from_fn(50, 30, |x, y| {
            Rgba([x, y, x + y, x + 2 * y].map(|v| 20_000 + 300 * v as u16))
        });
        let ramps = DynamicImage::from(ramps);
        let picture: DynamicImage = match color {
            ColorType::L8 => ramps.to_luma8().into(),
            ColorType::L16 => ramps.to_luma16().into(),
            ColorType::La8 => ramps.to_luma_alpha8().into(),
            ColorType::La16 => ramps.to_luma_alpha16().into(),
            ColorType::Rgb8 => ramps.to_rgb8().into(),
            ColorType::Rgba8 => ramps.to_rgba8().into(),
            ColorType::Rgb16 => ramps.to_rgb16().into(),
            _ => ramps,
        };
        picture.save(self.0.join(name)).unwrap();
        picture
    }
}

fn examples() -> impl Iterator<Item = String> {
    let files =
        fs::read_dir(Path::new(ROOT).join("examples")).unwrap().map(|entry| entry.unwrap().file_name());
    files.filter_map(|file| file.to_str().unwrap().strip_suffix(".rs").map(str::to_owned))
}

#[test]
fn every_example_runs_on_its_sample() {
    let folder = Folder::new("samples");
    for example in examples() {
        let arguments = if example == "pipeline" { "--size 321x200 --seconds 0.05" } else { "" };
        let printed = folder.run(&example, arguments).unwrap();
        assert!(printed.contains("CPU"), "{printed}");
        folder.open(printed.lines().find_map(|line| line.strip_prefix("wrote ")).unwrap());
    }
}

#[test]
fn depth_channels_and_alpha_are_kept() {
    use ColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
    let folder = Folder::new("kinds");
    let alpha =
        |picture: &DynamicImage| picture.to_rgba16().pixels().map(|pixel| pixel[3]).collect::<Vec<_>>();
    let kinds = [L8, L16, La8, La16, Rgb8, Rgba8, Rgb16, Rgba16].map(|color| (color, "png"));
    let formats = [(L16, "tif"), (Rgba16, "tif"), (Rgba8, "webp"), (Rgb8, "bmp"), (L8, "pgm"), (Rgb8, "ppm")];
    for (color, extension) in kinds.into_iter().chain(formats) {
        let before = folder.save_ramps(&format!("in.{extension}"), color);
        let depth = 8 * color.bytes_per_pixel() / color.channel_count();
        for (example, flags) in [("clahe", String::new()), ("stretch", format!("--depth {depth}"))] {
            folder.run(example, &format!("in.{extension} out.{extension} --overwrite {flags}")).unwrap();
            let after = folder.open(&format!("out.{extension}"));
            assert_eq!((after.color(), alpha(&after)), (color, alpha(&before)), "{example} of {extension}");
            assert_ne!(after, before);
        }
    }
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let folder = Folder::new("refusals");
    folder.save_ramps("deep.png", ColorType::L16);
    folder.save_ramps("deep-color.png", ColorType::Rgba16);
    fs::write(folder.0.join("text.png"), "not a picture").unwrap();
    for (arguments, cause) in [
        ("missing.png out.png", "cannot read missing.png"),
        ("text.png out.png", "cannot read text.png"),
        ("deep-color.png out.png --bits 12", "deep-color.png is in colour"),
        ("deep.png out.jpg", "cannot write out.jpg"),
        ("deep.png missing/out.png", "cannot write missing/out.png"),
        ("deep.png out.png --bits 12", "holds values of 15 bits"),
        ("--grid 0x8", "0x8 tiles"),
        ("--clip nan", "clip limit"),
        ("--device cuda", "`cuda` feature"),
    ] {
        let message = folder.run("clahe", arguments).unwrap_err();
        assert!(message.contains(cause), "{arguments}: {message}");
        assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3, "{arguments}");
    }
}

#[test]
fn only_the_default_output_is_replaced_unasked() {
    let folder = Folder::new("overwrite");
    folder.save_ramps("first.png", ColorType::L8);
    let second = folder.save_ramps("second.png", ColorType::Rgb8);
    for example in examples() {
        let message = folder.run(&example, "first.png second.png").unwrap_err();
        assert!(message.contains("second.png exists") && message.contains("--overwrite"), "{message}");
        assert_eq!(folder.open("second.png"), second, "{example}");
    }
    folder.run("clahe", "first.png second.png --overwrite").unwrap();
    assert_eq!(folder.open("second.png").color(), ColorType::L8);

    for (input, color) in [("", ColorType::L8), ("deep.png", ColorType::L16)] {
        folder.save_ramps("deep.png", ColorType::L16);
        folder.run("clahe", input).unwrap();
        assert_eq!(folder.open("example-output/clahe.png").color(), color);
    }
}
