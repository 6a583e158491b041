//! Assertions whose failures are short enough to read.

use std::fmt::{Debug, Display};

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

/// Compares count, minimum, maximum, sum, mean and deviation within the tolerances of the numerical rules.
#[track_caller]
pub fn assert_statistics(found: [f64; 6], expected: [f64; 6], are_integers: bool) {
    let [count, _, _, _, mean, deviation] = expected;
    // The mean of the magnitudes is at least the magnitude of the mean, and at least the deviation over sqrt(count).
    let magnitude = if are_integers { mean.abs() } else { mean.abs().max(deviation / count.max(1.0).sqrt()) };
    let of_sum = if are_integers { 0.0 } else { 1e-9 * magnitude * count };
    let tolerances = [0.0, 0.0, 0.0, of_sum, 1e-9 * magnitude, 1e-9 * deviation + 1e-15 * mean.abs()];
    let is_close = (0..6).all(|index| (found[index] - expected[index]).abs() <= tolerances[index]);
    assert!(is_close, "the statistics are {found:?}, not {expected:?}");
}
