//! The shapes of launches, as pure functions of layouts and the device's properties.

pub mod adjust;
pub mod channels;
pub mod clahe;
pub mod count;
pub mod map;
pub mod measure;
pub mod survey;

/// The most blocks along y or z.
const MAX_BLOCKS: u32 = u16::MAX as u32;

/// A grid with `across` blocks for each frame.
pub fn blocks_per_frame(across: u32, frames: usize) -> [u32; 3] {
    let layers = (frames as u32).div_ceil(MAX_BLOCKS);
    [across, (frames as u32).div_ceil(layers), layers]
}

/// The largest power of two that is at most `wanted`, kept within `least..=most`.
fn power_of_two(wanted: usize, least: u32, most: u32) -> u32 {
    1 << wanted.clamp(least as usize, most as usize).ilog2()
}
