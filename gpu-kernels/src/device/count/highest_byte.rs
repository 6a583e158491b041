//! The tally that counts bytes, and that starts a selection among wider samples.

use super::Tally;
use crate::abi::Packing;
use crate::abi::count::{self, BYTE_VALUES};

/// Gives each channel a slot for each value of its samples' highest byte.
pub struct HighestByte<const SAMPLE_BYTES: u32, const PERIOD: u32>;

impl<const SAMPLE_BYTES: u32, const PERIOD: u32> Tally for HighestByte<SAMPLE_BYTES, PERIOD> {
    const PACKING: Packing = count::packing(SAMPLE_BYTES);
    const PERIOD: u32 = PERIOD;
    const ROWS_IN_FLIGHT: usize = if PERIOD == 1 { 4 } else { 2 };
    const CAN_MISS: bool = false;
    /// The channel's first slot.
    type Lane = u32;

    #[inline(always)]
    fn lane(&self, channel: u32) -> u32 {
        BYTE_VALUES * channel
    }

    #[inline(always)]
    unsafe fn slot(&self, first_slot: &u32, sample: u64) -> u32 {
        first_slot + (sample as u32 >> (8 * (SAMPLE_BYTES - 1)))
    }
}
