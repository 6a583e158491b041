//! What this program's tests share.

pub mod devices;
pub mod heap;
pub mod operands;
pub mod operations;
pub mod stall;

use std::fmt::{Debug, Display};

use cutone::{Image, Shape, Stream};

/// The same bytes for the same seed.
pub fn noise(seed: usize, len: usize) -> Vec<u8> {
    let mut state = seed as u64;
    let next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 56) as u8
    };
    std::iter::repeat_with(next).take(len).collect()
}

pub fn pixel_count(shape: Shape) -> usize {
    shape.width * shape.height * shape.frames
}

pub fn noisy_image(stream: &Stream, seed: usize, shape: Shape) -> Image<u8> {
    crate::common::upload(stream, &noise(seed, pixel_count(shape)), shape)
}

pub fn inverted(pixels: &[u8]) -> Vec<u8> {
    pixels.iter().map(|pixel| !pixel).collect()
}

/// Like `assert_eq!`, without printing whole images.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(found: &[T], expected: &[T], what: impl Display) {
    assert_eq!(found.len(), expected.len(), "{what}: lengths");
    let mut wrong = (0..found.len()).filter(|&index| found[index] != expected[index]);
    if let Some(first) = wrong.next() {
        let (more, len, found, expected) = (wrong.count(), found.len(), &found[first], &expected[first]);
        panic!("{what}: item {first} of {len} is {found:?}, not {expected:?}, and {more} more differ");
    }
}

#[track_caller]
pub fn assert_says(error: &cutone::Error, phrases: &[&str]) {
    let message = error.to_string();
    for phrase in phrases {
        assert!(message.contains(phrase), "{message:?} does not say {phrase:?}");
    }
}
