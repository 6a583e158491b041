//! A histogram as a bar chart.

use std::array;

const WIDTH: usize = 768;
const HEIGHT: usize = 256;
pub const SIZE: (usize, usize) = (WIDTH, HEIGHT);

/// One channel is drawn in white. Three are drawn in red, green and blue, which add up where they overlap. Further
/// ones are not drawn.
pub fn draw(channels: &[Vec<usize>]) -> Vec<[u8; 3]> {
    let bars: Vec<_> = channels.iter().map(|counts| columns(counts)).collect();
    let tallest = bars.iter().flatten().copied().fold(1, usize::max);
    let pixel = |x: usize, rows_below: usize| {
        array::from_fn(
            |color| if bars[color % bars.len()][x] * HEIGHT > rows_below * tallest { 230 } else { 25 },
        )
    };
    (0..WIDTH * HEIGHT).map(|index| pixel(index % WIDTH, HEIGHT - 1 - index / WIDTH)).collect()
}

/// The largest count under each column.
fn columns(counts: &[usize]) -> [usize; WIDTH] {
    let first_bin = |x| x * counts.len() / WIDTH;
    array::from_fn(|x| {
        let bins = first_bin(x)..first_bin(x + 1).max(first_bin(x) + 1);
        counts[bins].iter().copied().fold(0, usize::max)
    })
}
