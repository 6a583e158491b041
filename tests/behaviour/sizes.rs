//! Every operation at the sizes where launches and scratch are planned differently.

use cutone::{Clahe, ColorSpace, Device, EqualizeRule, Image, Shape, Stream};
use cutone_kernels::abi::WARP;

use crate::common::{assert_same, noisy_image, streams};
use crate::devices;
use crate::operations::{
    self, CLAHE_8, CLAHE_16, STAGED, STAGED_16, TONE_16, clahe, counting, per_sample, run, staged, tone,
};
use crate::scene::Scene;

fn fast(width: usize, height: usize, frames: usize) -> Scene {
    Scene::new(devices::fast(), (width, height, frames))
}

#[test]
fn several_blocks_per_frame_and_tile() {
    let scene = Scene { grid: (2, 1), ..Scene::new(devices::all(), (517, 263)) };
    run(&operations::all(), &scene.in_odd_views());
}

#[test]
fn medium() {
    run(&operations::all(), &Scene { grid: (8, 8), masked: true, ..fast(1001, 777, 1).in_odd_views() });
}

#[test]
fn frames_that_share_a_tone_range() {
    let scene = Scene { shares_operands: true, masked: true, ..Scene::new(devices::all(), (301, 123, 3)) };
    tone::stretch::<[u8; 3], [u8; 3]>(&scene);
    tone::stretch::<i16, u8>(&scene);
    tone::stretch::<[f32; 2], [f32; 2]>(&scene.in_odd_views());
}

#[test]
fn very_wide() {
    run(&operations::all(), &Scene { grid: (7, 1), in_place: true, ..fast(70_001, 2, 1) });
}

#[test]
fn very_tall() {
    run(&operations::all(), &Scene { grid: (1, 7), ..fast(2, 70_001, 1) });
}

#[test]
#[cfg_attr(not(feature = "__gpu"), ignore = "too slow without a GPU to test")]
fn full_hd() {
    run(&operations::all(), &Scene { grid: (16, 9), in_place: true, ..fast(1920, 1080, 1) });
    run(&operations::all(), &Scene { grid: (8, 8), masked: true, ..fast(1919, 1079, 1).in_odd_views() });
}

#[test]
#[cfg_attr(not(feature = "__gpu"), ignore = "too slow without a GPU to test")]
fn ultra_hd() {
    run(&operations::all(), &Scene { grid: (8, 8), ..fast(3840, 2160, 1) });
}

#[test]
#[cfg_attr(not(feature = "__gpu"), ignore = "too slow without a GPU to test")]
fn ultra_hd_with_the_coarsest_and_finest_grids() {
    for grid in [(1, 1), (24, 17)] {
        run(&[CLAHE_8, CLAHE_16, STAGED_16].concat(), &Scene { grid, ..fast(3840, 2160, 1).in_odd_views() });
    }
    let finest = Scene { grid: (256, 256), ..fast(3840, 2160, 1) };
    run(CLAHE_8, &finest);
    clahe::gray::<u16>(&finest, 12, 0);
}

#[test]
fn grids_from_one_tile_to_the_most() {
    for grid in [(1, 1), (256, 1), (1, 256), (13, 7)] {
        run(&[CLAHE_8, CLAHE_16].concat(), &Scene { grid, ..fast(1001, 777, 1) });
    }
    run(CLAHE_8, &Scene { grid: (256, 256), ..fast(1001, 777, 1) });
    for grid in [(4096, 1), (2, 4096), (1, 1)] {
        run(&[CLAHE_8, STAGED].concat(), &Scene { grid, ..fast(1001, 777, 1) });
    }
    for grid in [(256, 1), (2, 256)] {
        let scene = Scene { grid, ..Scene::new(devices::all(), (300, 270)) };
        clahe::gray::<u8>(&scene, 8, 0);
        clahe::color::<[u8; 3]>(&scene, ColorSpace::Lab);
    }
}

#[test]
fn images_smaller_than_the_grid() {
    for size in [(1, 1), (2, 1), (3, 9)] {
        run(CLAHE_8, &Scene { grid: (8, 8), ..Scene::new(devices::all(), size).in_odd_views() });
        run(CLAHE_16, &Scene { grid: (8, 8), ..fast(size.0, size.1, 2) });
    }
    run(CLAHE_8, &Scene { grid: (256, 256), ..fast(5, 3, 1) });
}

/// A launch has at most 65,535 rows of blocks.
#[test]
fn more_frames_than_a_launch_has_rows() {
    let scene = Scene { grid: (1, 1), masked: true, ..fast(3, 2, 65_541) };
    run(
        &[operations::BITWISE, operations::ARITHMETIC, operations::LOOK_UP, operations::BINNED].concat(),
        &scene,
    );
    counting::calc_hist::<u8>(&scene);
    run(&[operations::COMBINING, operations::CHANNELS].concat(), &scene);
    tone::statistics::<[u16; 2]>(&scene);
    tone::stretch::<f32, u8>(&Scene { shares_operands: true, ..scene.clone() });
    tone::equalize::<u8>(&scene, EqualizeRule::OpenCv);
    tone::otsu::<u8>(&scene);
    tone::stretch::<u8, u8>(&scene);
    tone::match_histogram::<u8>(&scene);
    clahe::gray::<u8>(&scene, 8, 0);
    staged::each_channel::<u8>(&scene, 8, 0);
    per_sample::divide_by_plane::<f32>(&Scene { devices: devices::all(), ..scene });
}

/// A chunk has 256 MB of scratch, and a 16-bit histogram takes 256 KB.
#[test]
fn batches_that_need_several_chunks_of_scratch() {
    let scene = Scene { masked: true, ..fast(9, 4, 520) };
    tone::percentiles::<[u16; 2]>(&scene);
    tone::otsu::<[u16; 2]>(&scene);
    tone::stretch::<[u16; 3], [u16; 3]>(&Scene { shape: scene.shape.with_frames(350), ..scene.clone() });
    for in_place in [false, true] {
        tone::match_histogram::<[u16; 2]>(&Scene {
            in_place,
            shape: scene.shape.with_frames(210),
            ..scene.clone()
        });
    }
    clahe::gray::<u16>(&Scene { grid: (8, 8), ..fast(40, 24, 35) }, 16, 0);
    staged::each_channel::<u16>(&Scene { grid: (8, 8), masked: true, ..fast(40, 24, 11) }, 16, 0);
}

/// Large tiles of 16 bits also keep interleaved tables, and their blocks meet in scratch.
#[test]
#[cfg_attr(not(feature = "__gpu"), ignore = "too slow without a GPU to test")]
fn large_batches_of_deep_frames() {
    run(&[CLAHE_16, TONE_16, STAGED_16].concat(), &Scene { grid: (8, 8), ..fast(1100, 1050, 7) });
    run(STAGED, &Scene { grid: (5, 4), masked: true, ..fast(200, 150, 40) });
}

/// With 32 tiles for each multiprocessor, a tile gets a single warp. A twin has that many in 3 frames, an H100 in 66.
#[test]
fn a_crowd_of_tiles_that_are_not_small() {
    let check = |scene: Scene| clahe::gray::<u8>(&Scene { grid: (8, 8), ..scene.in_odd_views() }, 8, 0);
    let launches = devices::launches_on_twin(|twin| check(Scene::new(vec![twin.clone()], (390, 370, 3))));
    let counting = launches.iter().find(|(name, _)| *name == "clahe_large_tiles_u8");
    assert_eq!(counting.map(|(_, grid)| grid.threads), Some(WARP));
    check(fast(390, 370, 70));
}

/// One launch is planned for the widest and the tallest, and each picture takes its own share of the blocks.
#[test]
fn a_list_of_unlike_pictures() {
    let launches = devices::launches_on_twin(|twin| check_unlike_pictures(&twin.stream().unwrap()));
    assert_eq!(launches.iter().filter(|(name, _)| *name == "clahe_listed_blend").count(), 3);
    streams().for_each(|stream| check_unlike_pictures(&stream));
}

fn check_unlike_pictures(stream: &Stream) {
    const SIZES: [(usize, usize); 6] = [(701, 333), (1203, 41), (37, 900), (400, 400), (5, 3), (515, 258)];
    let picture = |stream: &Stream, (width, height), is_packed: bool| -> Image<u8> {
        let padded = noisy_image(stream, width, Shape::new(width, height));
        if !is_packed {
            return padded;
        }
        let mut packed = stream.__packed_zeros(padded.shape()).unwrap().into_typed().unwrap();
        stream.copy_into(&padded, &mut packed).unwrap();
        packed
    };
    let cpu = Device::cpu().stream().unwrap();
    for (is_packed, (across, down)) in [(false, (8, 8)), (true, (4, 3)), (true, (40, 2))] {
        let settings = Clahe::new().clip_limit(3.0).grid(across, down);
        let mut pictures = SIZES.map(|size| picture(stream, size, is_packed));
        stream.clahe_each_in_place(&mut pictures, &settings).unwrap();
        for (size, found) in SIZES.into_iter().zip(pictures) {
            let expected = cpu.clahe(picture(&cpu, size, false), &settings).unwrap();
            let what = format!("{size:?} on {}", stream.device());
            assert_same(&stream.download(found).unwrap(), &cpu.download(expected).unwrap(), what);
        }
    }
}
