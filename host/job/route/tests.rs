//! Which route each input takes on real devices, on both sides of every threshold.

use cutone_kernels::formula::clahe::{Axis, BitField};
use cutone_kernels::formula::depth::Depth;

use super::Route::*;
use super::*;
use crate::job::ChannelOrder;
use crate::layout::PixelType;

const H100: Properties = Properties {
    multiprocessors: 132,
    threads_per_multiprocessor: 2048,
    shared_bytes_per_block: 227 << 10,
    texture_alignment: 512,
};
const T4: Properties = Properties {
    multiprocessors: 40,
    threads_per_multiprocessor: 1024,
    shared_bytes_per_block: 64 << 10,
    ..H100
};

const UHD: [u32; 3] = [3840, 2160, 1];

/// Gray bytes on a square grid.
fn gray([width, height, frames]: [u32; 3], grid: u32) -> TileGrid {
    let [across, down] = Axis::pair([width, height], [grid; 2]);
    TileGrid {
        axes: [across, down, Axis::deep(frames, 0)],
        pixel_type: PixelType::BYTES,
        toned_channels: 1,
        planes: 1,
        rule: Rule::Clipped,
        field: BitField { shift: 0, last_bin: 255 },
        color: None,
    }
}

fn with_bits(bits: u32, scene: TileGrid) -> TileGrid {
    let pixel_type = PixelType::new(if bits > 8 { Depth::U16 } else { Depth::U8 }, 1);
    TileGrid { pixel_type, field: BitField { shift: 0, last_bin: (1 << bits) - 1 }, ..scene }
}

fn with_channels(channels: usize, scene: TileGrid) -> TileGrid {
    TileGrid { pixel_type: PixelType::new(Depth::U8, channels), ..scene }
}

fn through(space: ColorSpace, channels: usize, scene: TileGrid) -> TileGrid {
    TileGrid { color: Some((space, ChannelOrder::Rgb)), ..with_channels(channels, scene) }
}

fn lab(scene: TileGrid) -> TileGrid {
    through(ColorSpace::Lab, 3, scene)
}

/// Each row has the routes on an H100, a T4 and the CPU.
fn check_batches(is_masked: bool, table: &[(TileGrid, [Route; 3])]) {
    for (scene, expected) in table {
        let found =
            [Some(&H100), Some(&T4), None].map(|gpu| route(&RouteInput::batch(scene, is_masked), gpu));
        assert_eq!(found, *expected, "{scene}");
    }
}

#[test]
fn bytes_go_by_the_size_and_the_number_of_their_tiles() {
    check_batches(
        false,
        &[
            (gray(UHD, 8), [LargeTiles, LargeTiles, CpuTiles]),
            // Tiles that leave room in the GPU.
            (gray([1032, 1024, 1], 8), [LargeTiles, LargeTiles, CpuTiles]),
            (gray([1024, 1024, 1], 8), [SmallTiles, SmallTiles, CpuTiles]),
            (gray([1024, 1024, 8], 8), [SmallTiles, LargeTiles, CpuTiles]),
            // Tiles that fill it.
            (gray([1024, 1024, 9], 8), [LargeTiles, LargeTiles, CpuTiles]),
            (gray([520, 256, 256], 8), [LargeTiles, LargeTiles, CpuTiles]),
            (gray([512, 256, 256], 8), [SmallTiles, SmallTiles, CpuTiles]),
            // Frames of tiny tiles.
            (gray([136, 64, 2025], 8), [SmallTiles, SmallTiles, CpuTiles]),
            (gray([128, 64, 2025], 8), [SmallFrames, SmallFrames, CpuTiles]),
            (gray([128, 64, 1], 8), [SmallFrames, SmallFrames, CpuTiles]),
            // More work than one block does quickly needs a frame for every second multiprocessor.
            (gray([100, 100, 19], 10), [SmallTiles, SmallTiles, CpuTiles]),
            (gray([100, 100, 65], 10), [SmallTiles, SmallFrames, CpuTiles]),
            (gray([100, 100, 66], 10), [SmallFrames, SmallFrames, CpuTiles]),
            // A frame's tables have to fit in shared memory, beside those of Lab.
            (gray([88, 88, 500], 11), [SmallFrames, SmallFrames, CpuTiles]),
            (lab(gray([88, 88, 500], 11)), [SmallFrames, SmallTiles, CpuTiles]),
            (gray([96, 96, 500], 12), [SmallFrames, SmallTiles, CpuTiles]),
            (gray([176, 176, 500], 22), [SmallTiles, SmallTiles, CpuTiles]),
        ],
    );
}

#[test]
fn deep_tiles_with_few_pixels_for_their_bins_are_sparse() {
    check_batches(
        false,
        &[
            (with_bits(16, gray(UHD, 8)), [LargeTiles, LargeTiles, CpuTiles]),
            (with_bits(16, gray([2056, 1024, 1], 8)), [LargeTiles, LargeTiles, CpuTiles]),
            (with_bits(16, gray([2048, 1024, 1], 8)), [Sparse, LargeTiles, CpuTiles]),
            (with_bits(16, gray([224, 224, 64], 8)), [Sparse, Sparse, CpuTiles]),
            (with_bits(12, gray([264, 256, 64], 8)), [LargeTiles, LargeTiles, CpuTiles]),
            (with_bits(12, gray([256, 256, 64], 8)), [Sparse, Sparse, CpuTiles]),
        ],
    );
}

fn planar(planes: usize, scene: TileGrid) -> TileGrid {
    TileGrid { planes, pixel_type: PixelType::BYTES, ..lab(scene) }
}

#[test]
fn colour_channels_and_planes_are_ways_of_reading() {
    let (uhd, crops, icons) = (gray(UHD, 8), gray([224, 224, 64], 8), gray([32, 32, 4096], 8));
    let (fused, by_channel) = ([LargeTiles, LargeTiles, CpuTiles], [ByChannel, ByChannel, Stages]);
    check_batches(
        false,
        &[
            (with_bits(6, uhd), fused),
            (lab(uhd), fused),
            (through(ColorSpace::Lab, 4, uhd), fused),
            (through(ColorSpace::YCrCb, 3, uhd), fused),
            (through(ColorSpace::YCrCb, 4, uhd), fused),
            (with_channels(3, uhd), [LargeTiles, LargeTiles, Stages]),
            (with_channels(3, crops), [SmallTiles, SmallTiles, Stages]),
            (with_channels(4, icons), [SmallFrames, SmallFrames, Stages]),
            (planar(3, uhd), [LargeTiles, LargeTiles, Stages]),
            (planar(3, crops), [SmallTiles, SmallTiles, Stages]),
            (planar(3, icons), [SmallFrames, SmallFrames, Stages]),
            (planar(4, uhd), [Stages; 3]),
            (with_channels(3, with_bits(6, uhd)), by_channel),
            (TileGrid { pixel_type: PixelType::new(Depth::U16, 3), ..with_bits(16, crops) }, by_channel),
        ],
    );
}

#[test]
fn a_mask_changes_no_route_of_a_gpu() {
    check_batches(
        true,
        &[
            (gray(UHD, 8), [LargeTiles, LargeTiles, Stages]),
            (gray([224, 224, 64], 8), [SmallTiles, SmallTiles, Stages]),
            (gray([64, 64, 2025], 8), [SmallFrames, SmallFrames, Stages]),
            (with_bits(6, gray(UHD, 8)), [LargeTiles, LargeTiles, Stages]),
            (with_bits(16, gray(UHD, 8)), [LargeTiles, LargeTiles, Stages]),
            (with_bits(16, gray([224, 224, 64], 8)), [Sparse, Sparse, Stages]),
            (lab(gray(UHD, 8)), [LargeTiles, LargeTiles, Stages]),
        ],
    );
}

#[test]
fn the_continuous_rule_has_small_tiles_and_frames_with_up_to_256_bins() {
    let continuous = |scene| TileGrid { rule: Rule::Continuous, ..scene };
    let (crops, icons) = (continuous(gray([224, 224, 64], 8)), continuous(gray([32, 32, 4096], 8)));
    let volume = TileGrid { axes: [crops.axes[0], crops.axes[1], Axis::deep(64, 32)], ..crops };
    check_batches(
        false,
        &[
            (continuous(gray(UHD, 8)), [Stages; 3]),
            (crops, [ContinuousTiles, ContinuousTiles, Stages]),
            (icons, [ContinuousFrames, ContinuousTiles, Stages]),
            (with_bits(7, icons), [ContinuousFrames, ContinuousFrames, Stages]),
            (with_bits(9, crops), [Stages; 3]),
            (volume, [Stages; 3]),
        ],
    );
    assert_eq!(route(&RouteInput::batch(&icons, false).video(true), Some(&H100)), ContinuousTiles);
}

#[test]
fn deep_frames_are_equalised_by_ranks_where_those_fit() {
    let equalized =
        |bits, side| TileGrid { rule: Rule::Equalized(1), ..with_bits(bits, gray([side, side, 64], 1)) };
    check_batches(
        false,
        &[
            (equalized(16, 114), [Sparse, Sparse, Stages]),
            (equalized(16, 234), [Sparse, Stages, Stages]),
            (equalized(16, 235), [Stages; 3]),
            (equalized(8, 8), [Stages; 3]),
        ],
    );
}

#[test]
fn a_list_is_fused_if_its_pictures_are_small_and_alike_bytes() {
    let of = |width, height| gray([width, height, 1], 8);
    // The largest picture, one that follows it so many times, whether there is a mask, and the route.
    let table = [
        (of(1000, 1000), of(500, 300), 1, false, Listed),
        (of(1000, 1000), of(500, 300), 1, true, Stages),
        (with_bits(16, of(1000, 1000)), with_bits(16, of(500, 300)), 1, false, Stages),
        (lab(of(1000, 1000)), lab(of(500, 300)), 1, false, Stages),
        (of(2048, 1024), of(1024, 1024), 1, false, Listed),
        (of(2056, 1024), of(1024, 1024), 1, false, Stages),
        (of(1024, 1024), of(8, 8), 3, false, Listed),
        (of(1024, 1024), of(8, 8), 4, false, Stages),
        (of(1024, 1024), of(65_528, 8), 1, false, Listed),
        (of(1024, 1024), of(65_536, 8), 1, false, Stages),
        (of(64, 64), of(64, 64), 3275, false, Listed),
        (of(64, 64), of(64, 64), 3276, false, Stages),
    ];
    for (largest, other, others, is_masked, expected) in table {
        let all = std::iter::once(&largest).chain(std::iter::repeat_n(&other, others));
        let found = route(&RouteInput::list(&largest, all, is_masked), Some(&H100));
        assert_eq!(found, expected, "{largest} and {others} of {other}, masked: {is_masked}");
    }
}
