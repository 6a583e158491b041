//! GeoTIFFs: sparse tiles, no-data, bands and the place on Earth.

use tiff::tags::Tag;

use super::raster::{Raster, SIDE, camera, interleaved, levels};
use super::{Folder, examples};

const GDAL_METADATA: Tag = Tag::Unknown(42_112);

/// With no-data in the first quarter of its rows.
fn with_gap<T: Copy>(mut samples: Vec<T>, marker: T) -> Vec<T> {
    samples[..SIDE * SIDE / 4].fill(marker);
    samples
}

#[test]
fn missing_tiles_are_zeros_or_no_data() {
    let folder = Folder::new("sparse");
    let half = SIDE / 2;
    let tile: Vec<i16> = (1..=(half * half) as i16).collect();
    for (no_data, blank) in [(None, 0), (Some("0"), 0), (Some("-9999"), -9999)] {
        let sparse = Raster::tiled(&[vec![], tile.clone(), vec![], vec![]]);
        let sparse = no_data.into_iter().fold(sparse, |sparse, text| sparse.tag(Tag::GdalNodata, text));
        let mut expected = vec![blank; SIDE * SIDE];
        expected
            .chunks_mut(SIDE)
            .zip(tile.chunks(half))
            .for_each(|(row, own)| row[half..].copy_from_slice(own));
        assert!(folder.result::<i16>("convert_scale --alpha 1", &sparse) == expected, "{no_data:?}");
    }
}

#[test]
fn no_data_is_not_counted_and_stays_no_data() {
    let folder = Folder::new("no_data");
    let row = Raster::new(&[vec![0u16, 500, 600, 700, 800]]).size(5, 1).tag(Tag::GdalNodata, "0");
    assert_eq!(folder.result::<u8>("stretch --low 0 --high 100", &row), [0, 1, 85, 170, 255]);
    assert!(folder.process("statistics", &row).contains("4 samples from 500 to 800, mean 650.000"));

    let heights = with_gap(camera(|tone| 1000 + i16::from(tone)), i16::MIN);
    let map = Raster::new(std::slice::from_ref(&heights)).tag(Tag::GdalNodata, "-32768");
    let land = Raster::new(&[heights[SIDE * SIDE / 4..].to_vec()]).size(SIDE, SIDE / 4 * 3);
    let mut expected = vec![0; SIDE * SIDE / 4];
    expected.extend(folder.result::<u8>("stretch", &land).iter().map(|&tone| tone.max(1)));
    assert!(folder.result::<u8>("stretch", &map) == expected && levels(&expected) > 200);
    assert_eq!(folder.text(Tag::GdalNodata), "0");

    let floats = folder.result::<f32>("stretch --depth 32", &map);
    assert!(floats.iter().map(|tone| tone.is_nan()).eq(heights.iter().map(|&height| height == i16::MIN)));
    assert_eq!(folder.text(Tag::GdalNodata), "nan");

    for (marker, tag) in [(f32::MIN, "-3.4028234663852886e+38"), (f32::NAN, "nan"), (f32::NAN, "")] {
        let map = Raster::new(&[with_gap(camera(f32::from), marker)]).tag(Tag::GdalNodata, tag);
        let tones = folder.result::<u8>("stretch", &map);
        assert!(
            tones.iter().zip(&expected).all(|(&a, &b)| a.abs_diff(b) <= 1 && (a == 0) == (b == 0)),
            "{tag}"
        );
    }
}

#[test]
fn no_example_depends_on_the_value_that_marks_no_data() {
    let folder = Folder::new("any_marker");
    let map = |bands: usize, marker: u16| {
        let band = with_gap(camera(|tone| 1000 + 9 * u16::from(tone)), marker);
        let raster = if bands == 3 { Raster::rgb(&vec![band; 3], &[]) } else { Raster::new(&[band]) };
        raster.tag(Tag::GdalNodata, &*marker.to_string())
    };
    let keeps_marker = ["arithmetic", "bitwise", "convert_scale", "divide", "flat_field"];
    for example in examples().filter(|example| !["channels", "pipeline"].contains(&example.as_str())) {
        let bands = if example == "clahe_color" { 3 } else { 1 };
        let flags = if example == "match_histogram" { " --reference in.tif" } else { "" };
        let [low, high] = [11, 60_000].map(|marker| {
            let (command, map) = (format!("{example}{flags}"), map(bands, marker));
            if !keeps_marker.contains(&example.as_str()) {
                folder.process(&command, &map);
                return std::fs::read(folder.0.join("out.tif")).unwrap();
            }
            let values = folder.result::<u16>(&command, &map);
            assert_eq!(folder.text(Tag::GdalNodata), marker.to_string());
            values.iter().map(|&value| u8::from(value == marker)).collect()
        });
        assert!(low == high, "{example}");
    }
}

#[test]
fn no_data_of_an_operand_reaches_the_result() {
    let folder = Folder::new("operands");
    let row = |samples: [u8; 4]| Raster::new(&[samples.to_vec()]).size(4, 1).tag(Tag::GdalNodata, "255");
    row([1, 255, 3, 200]).save(&folder, "other.tif");
    let sum = folder.result::<u8>("arithmetic --op add --other other.tif", &row([255, 2, 3, 200]));
    assert_eq!(sum, [255, 255, 6, 254]);
    assert!(folder.run("divide", "in.tif --flat other.tif").unwrap_err().contains("other.tif has no-data"));
}

#[test]
fn each_band_is_enhanced_alone_and_alpha_is_kept() {
    let folder = Folder::new("bands");
    let bands: Vec<_> = (2..8).map(|divisor| camera(|tone| tone / divisor + 10 * divisor)).collect();
    for example in ["clahe", "stretch", "equalize_hist"] {
        let mut alone: Vec<_> =
            bands.chunks(1).map(|band| folder.result::<u8>(example, &Raster::new(band))).collect();
        assert!(folder.result::<u8>(example, &Raster::rgb(&bands[..4], &[0])) == interleaved(&alone[..4]));
        assert_eq!(folder.tag("out.tif", Tag::ExtraSamples).unwrap().into_u16().unwrap(), 0);

        let six = Raster::new(&[interleaved(&bands)]).tag(Tag::SamplesPerPixel, 6u16);
        assert!(folder.result::<u8>(example, &six) == interleaved(&alone));

        alone[5] = bands[5].clone();
        assert!(folder.result::<u8>(example, &Raster::rgb(&bands, &[0, 0, 2])) == interleaved(&alone));
    }
}

#[test]
fn each_band_has_its_own_no_data() {
    let folder = Folder::new("band_gaps");
    let bands = [vec![9u8, 10, 20, 30], vec![10, 9, 20, 30], vec![30, 20, 10, 9]];
    let rgb = Raster::rgb(&bands, &[]).size(4, 1).tag(Tag::GdalNodata, "9");
    let expected = [vec![0, 1, 128, 255], vec![1, 0, 128, 255], vec![255, 128, 1, 0]];
    assert_eq!(folder.result::<u8>("stretch", &rgb), interleaved(&expected));
}

#[test]
fn the_place_on_earth_is_kept() {
    let folder = Folder::new("place");
    let name = r#"<Item name="DESCRIPTION" sample="0" role="description">Height</Item>"#;
    let stale = r#"<Item name="SCALE" sample="0" role="scale">2</Item><Item name="STATISTICS_MEAN">9</Item>"#;
    let map = Raster::new(&[camera(|tone| tone)])
        .tag(Tag::ModelPixelScaleTag, &[10.0, 10.0, 0.0][..])
        .tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 500_000.0, 4_000_000.0, 0.0][..])
        .tag(Tag::GeoKeyDirectoryTag, &[1u16, 1, 0, 1, 3072, 0, 1, 32_633][..])
        .tag(Tag::GeoAsciiParamsTag, "WGS 84 / UTM zone 33N|")
        .tag(GDAL_METADATA, &*format!("<GDALMetadata>{stale}{name}</GDALMetadata>"));
    map.save(&folder, "in.tif");
    folder.run("clahe", "in.tif").unwrap();
    for tag in
        [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::GeoKeyDirectoryTag, Tag::GeoAsciiParamsTag]
    {
        assert_eq!(folder.tag("example-output/clahe.tif", tag).unwrap(), folder.tag("in.tif", tag).unwrap());
    }
    folder.process("stretch", &map);
    assert_eq!(folder.text(GDAL_METADATA), format!("<GDALMetadata>{name}</GDALMetadata>"));
    assert!(folder.run("clahe", "in.tif out.png").unwrap().contains("only a .tif keeps the place"));

    map.tag(Tag::Orientation, 3u16).save(&folder, "turned.tif");
    folder.assert_refused("turned.tif", "orientation 3");
}

#[test]
fn maps_that_would_be_misread_are_refused() {
    let folder = Folder::new("misread_maps");
    let gray = || Raster::new(&vec![camera(|tone| tone); 2]);
    for (map, cause) in [
        (gray().tag(Tag::GdalNodata, "none"), "\"none\" is not a number"),
        (gray().tag(Tag::GdalNodata, "0").tag(Tag::PhotometricInterpretation, 0u16), "inverted"),
        (gray().tag(Tag::NewSubfileType, 4u32), "with a mask"),
        (gray().tag(Tag::SampleFormat, 6u16), "complex"),
        (gray().size(100_000, 100_000), "more than 4 GiB"),
        (Raster::rgb(&vec![camera(|tone| tone); 5], &[2, 0]), "alpha is not the last"),
    ] {
        map.save(&folder, "map.tif");
        folder.assert_refused("map.tif", cause);
    }
}
