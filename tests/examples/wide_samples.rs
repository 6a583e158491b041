//! Samples that `f32` cannot tell apart.

use super::Folder;
use super::raster::{Raster, camera, levels};

fn near_a_million() -> Vec<f64> {
    camera(|tone| 1e6 + f64::from(tone) / 1000.0)
}

#[test]
fn wide_samples_keep_their_levels() {
    let folder = Folder::new("wide");
    let plain = folder.result::<u8>("stretch", &Raster::new(&[camera(|tone| tone)]));
    assert_eq!(levels(&plain), 227);
    for (name, wide) in [
        ("offset", Raster::new(&[near_a_million()])),
        ("tiny", Raster::new(&[camera(|tone| f64::from(tone) * 1e-60)])),
        ("huge", Raster::new(&[camera(|tone| f64::from(tone) * 1e300)])),
        ("i8", Raster::new(&[camera(|tone| (tone ^ 128).cast_signed())])),
        ("i32", Raster::new(&[camera(|tone| i32::MIN + i32::from(tone))])),
        ("u32", Raster::new(&[camera(|tone| u32::MAX - 255 + u32::from(tone))])),
        ("i64", Raster::new(&[camera(|tone| (1 << 50) + i64::from(tone))])),
        ("u64", Raster::new(&[camera(|tone| (1 << 50) + u64::from(tone))])),
    ] {
        let tones = folder.result::<u8>("stretch", &wide);
        assert_eq!(levels(&tones), 227, "{name}");
        assert!(tones.iter().zip(&plain).all(|(wide, plain)| wide.abs_diff(*plain) <= 1), "{name}");
    }

    let mut with_wild_sample = near_a_million();
    with_wild_sample[0] = f64::MIN;
    assert_eq!(levels(&folder.result("stretch", &Raster::new(&[with_wild_sample]))), 227);
}

#[test]
fn flags_and_findings_are_in_the_units_of_the_file() {
    let folder = Folder::new("units");
    let row = Raster::new(&[vec![1e6, 1_000_000.001, 1_000_000.002, 1_000_000.003]]).size(4, 1);
    assert!(folder.process("percentiles --percents 50", &row).contains("percentile 50: 1000000.001\n"));
    assert!(folder.process("hist_range --levels 0,1000000.0005,2000000", &row).contains("[1, 3]"));
    assert_eq!(folder.result::<u8>("convert_scale --alpha 1000 --beta=-1e9 --depth 8", &row), [0, 1, 2, 3]);
    assert_eq!(levels(&folder.result("statistics", &row)), 4);
    let window = "clahe_continuous --grid 1x1 --range 1000000.001,1000000.002";
    assert_eq!(folder.result::<u8>(window, &row), [0, 0, 255, 255]);
}

#[test]
fn samples_that_would_be_merged_are_refused() {
    let folder = Folder::new("too_wide");
    Raster::new(&[camera(|tone| (1 << 60) + i64::from(tone))]).save(&folder, "long.tif");
    folder.assert_refused("long.tif", "too large");
    Raster::new(&[near_a_million()]).save(&folder, "offset.tif");
    let message = folder.run("flat_field", "offset.tif").unwrap_err();
    assert!(message.contains("offset.tif must fit in 32-bit floats"), "{message}");
}
