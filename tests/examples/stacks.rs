//! Microscopes' stacks and hyperstacks.

use tiff::tags::Tag;

use super::Folder;
use super::raster::{Raster, SIDE, camera};

fn imagej(raster: Raster, axes: &str) -> Raster {
    raster.tag(Tag::ImageDescription, &*format!("ImageJ=1.54f\n{axes}"))
}

#[test]
fn slices_that_follow_the_only_listed_page_are_read() {
    let folder = Folder::new("unlisted");
    let slices = [(1..=5).flat_map(|slice| camera(|tone| slice * u16::from(tone))).collect::<Vec<_>>()];
    let stack = |axes| imagej(Raster::new(&slices), axes).tag(Tag::RowsPerStrip, SIDE as u16);
    assert!(folder.result::<u16>("convert_scale --alpha 1", &stack("images=5\nslices=5")) == slices[0]);

    stack("images=6\nslices=6").save(&folder, "short.tif");
    folder.assert_refused("short.tif", "cut short");
    stack("images=5").tag(Tag::Compression, 32_773u16).save(&folder, "packed.tif");
    folder.assert_refused("packed.tif", "compressed");
}

#[test]
fn each_channel_has_its_own_range_and_the_description_is_kept() {
    let folder = Folder::new("channels");
    let channels = [camera(|tone| 100.0 + f32::from(tone)), camera(|tone| 100.0 + 40.0 * f32::from(tone))];
    let axes = "images=2\nchannels=2\nhyperstack=true\nmode=composite\nunit=um\n";
    let stack = imagej(Raster::new(&channels), &format!("{axes}min=100.0\nmax=355.0\n"));
    for command in ["clahe_continuous", "clahe_video", "statistics"] {
        let alone: Vec<u8> =
            channels.chunks(1).flat_map(|one| folder.result(command, &Raster::new(one))).collect();
        assert!(folder.result::<u8>(command, &stack) == alone, "{command}");
        assert_eq!(folder.text(Tag::ImageDescription), format!("ImageJ=1.54f\n{axes}"));
    }
    let alone: Vec<f32> =
        channels.chunks(1).flat_map(|one| folder.result("clahe", &Raster::new(one))).collect();
    assert!(folder.result::<f32>("clahe", &stack) == alone);
}

#[test]
fn volumes_run_along_slices_and_clips_along_time() {
    let folder = Folder::new("hyperstack");
    let pages: Vec<_> =
        (1..=12).map(|page| camera(|tone| page * u16::from(tone) + 50 * (page % 5))).collect();
    let stack = imagej(Raster::new(&pages), "images=12\nchannels=2\nslices=3\nframes=2");
    for (command, together) in [("clahe_continuous", &[7, 9, 11][..]), ("clahe_video", &[3, 9])] {
        let own: Vec<_> = together.iter().map(|&page| pages[page].clone()).collect();
        let whole = folder.result::<u8>(command, &stack);
        let found: Vec<_> = together.iter().map(|page| &whole[page * SIDE * SIDE..][..SIDE * SIDE]).collect();
        assert!(found.concat() == folder.result::<u8>(command, &Raster::new(&own)), "{command}");
    }
}

#[test]
fn stacks_that_would_be_misread_are_refused() {
    let folder = Folder::new("misread_stacks");
    let pages = || Raster::new(&vec![camera(|tone| tone); 2]);
    let described = |text: &str| pages().tag(Tag::ImageDescription, text);
    for (stack, cause) in [
        (imagej(pages(), "images=3"), "3 images, but it has 2"),
        (imagej(pages(), "images=2\nchannels=2\nslices=2"), "2 channels, 2 slices"),
        (imagej(pages(), "images=2\nchannels=0"), "channels=0"),
        (described(r#"<OME><Image><Pixels SizeC="2" SizeZ="1"/></Image></OME>"#), "OME-TIFF"),
        (described(r#"{"shape": [5, 128, 128], "truncated": true}"#), "only the first page"),
        (pages().tag(Tag::Unknown(33_629), &[0u32; 5][..]), "5 planes"),
    ] {
        stack.save(&folder, "stack.tif");
        folder.assert_refused("stack.tif", cause);
    }
}
