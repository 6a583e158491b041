//! Every operation in random arrangements, from fixed seeds.

use cutone::Shape;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::devices;
use crate::operations::{self, Check};
use crate::scene::{Content, Scene};

/// Widths gather around the ends of vectors and warps.
fn scenes(most_frames: usize, most_tiles: usize) -> impl Strategy<Value = Scene> {
    let width = prop_oneof![1..6usize, 1..70usize, 120..140usize, 250..600usize];
    let shape = (width, 1..20usize, 1..=most_frames).prop_map(Shape::from);
    let margins = proptest::array::uniform4(prop_oneof![1 => Just((0, 0)), 3 => (0..70usize, 0..3usize)]);
    let content = prop_oneof![
        3 => Just(Content::Noise), 3 => Just(Content::Slope), 1 => Just(Content::Flat), 1 => Just(Content::TwoLevels)
    ];
    (shape, margins, content, (1..=most_tiles, 1..=most_tiles), any::<([bool; 3], u64)>()).prop_map(
        |(shape, margins, content, grid, ([masked, shares_operands, in_place], seed))| Scene {
            devices: devices::all(),
            shape,
            margins,
            content,
            grid,
            masked,
            shares_operands,
            in_place,
            seed,
        },
    )
}

pub fn for_all<S: Strategy>(seed: u64, cases: u32, inputs: S, test: impl Fn(S::Value)) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    };
    let passes = |input| {
        test(input);
        Ok(())
    };
    TestRunner::new(config).run(&inputs, passes).unwrap();
}

fn hold(checks: &[Check], cases: u32, scenes: impl Strategy<Value = Scene>) {
    for (seed, check) in (0..).zip(checks) {
        for_all(seed, cases, &scenes, |scene| check.run(&scene));
    }
}

macro_rules! properties {
    ($($name:ident: $checks:ident, $cases:literal cases, $frames:literal frames, $tiles:literal tiles;)+) => {$(
        #[test]
        fn $name() {
            hold(operations::$checks, $cases, scenes($frames, $tiles));
        }
    )+};
}

properties! {
    bitwise_copy_and_fill: BITWISE, 32 cases, 3 frames, 1 tiles;
    divide_convert_and_threshold: ARITHMETIC, 16 cases, 3 frames, 1 tiles;
    sums_flat_fields_and_given_ranges: COMBINING, 12 cases, 5 frames, 1 tiles;
    channels_tensors_and_colours: CHANNELS, 16 cases, 3 frames, 1 tiles;
    moments_and_float_percentiles: MEASURES, 10 cases, 3 frames, 1 tiles;
    look_up_on_every_path: LOOK_UP, 16 cases, 3 frames, 1 tiles;
    even_and_uneven_histograms: BINNED, 12 cases, 3 frames, 1 tiles;
    statistics_of_8_bits: TONE_8, 16 cases, 4 frames, 1 tiles;
    statistics_of_16_bits: TONE_16, 4 cases, 2 frames, 1 tiles;
    clahe_of_8_bits: CLAHE_8, 16 cases, 3 frames, 9 tiles;
    clahe_in_stages_and_lists: STAGED, 10 cases, 5 frames, 5 tiles;
    clahe_in_stages_with_many_bins: STAGED_16, 2 cases, 2 frames, 2 tiles;
    clahe_of_16_bits: CLAHE_16, 6 cases, 2 frames, 3 tiles;
}
