//! The one counting core: threads count a rectangle into each block's shared counters.

pub mod bytes;
mod highest_byte;
pub mod histogram;
mod part;
pub mod select;
pub mod sums;
pub mod totals;

use super::group::{Group, load_single};
use super::lanes::{Lanes, pixel_and_channel};
use super::thread_group::ThreadGroup;
use super::{block_share, prefetch_strip, scan, stepping};
use crate::abi::count::Counters;
use crate::abi::{Packing, Plane, SharedSweep, WARP};
use crate::backend::gpu;

/// Says which slot an element counts towards.
pub trait Tally {
    const PACKING: Packing;
    /// The elements after which the channels repeat: 3, 4, or 1, which also rules out a mask. In groups of four, 4 serves
    /// three channels too.
    const PERIOD: u32;
    /// How many rows of groups a thread loads before it counts them. Of single bytes it loads twice as many.
    const ROWS_IN_FLIGHT: usize;
    /// Whether [`slot`](Self::slot) can lie outside the counters, in which case the element is dropped.
    const CAN_MISS: bool;
    /// The constants of one channel.
    type Lane: Copy;

    fn lane(&self, channel: u32) -> Self::Lane;
    unsafe fn slot(&self, lane: &Self::Lane, element: u64) -> u32;

    /// These three change for elements that lie in several planes.
    #[inline(always)]
    unsafe fn load(&self, at: u64) -> Group {
        Group::load_aligned(at, Self::PACKING)
    }

    #[inline(always)]
    fn element(group: &Group, index: u32) -> u64 {
        group.get(Self::PACKING.element_bytes, index)
    }

    #[inline(always)]
    unsafe fn load_single(&self, at: u64) -> u64 {
        load_single(at, Self::PACKING)
    }
}

const MOST_ROWS_IN_FLIGHT: usize = 8;

#[derive(Clone, Copy)]
pub struct SharedCounters {
    pub address: u32,
    pub size: Counters,
}

impl SharedCounters {
    /// The block zeroes the counters. A barrier must follow.
    #[inline(always)]
    pub unsafe fn clear(&self) {
        for quad in block_share(self.size.bytes() / 16) {
            gpu::store_shared(self.address + 16 * quad, 16, [0; 4]);
        }
    }

    /// Counts towards a `slot`. One that is not there is counted where nobody looks, which is cheaper than a branch.
    #[inline(always)]
    pub unsafe fn count(&self, slot: u32) {
        let Counters { slots, copies } = self.size;
        gpu::increment_shared(self.address + 4 * (slot.min(slots) * copies + (gpu::thread() & (copies - 1))));
    }

    /// Counts towards the slot that lies so far after the `first`, which may be the one after the last.
    #[inline(always)]
    pub unsafe fn counter_from(&self, first: u32) -> impl Fn(u32) + use<> {
        let copies = self.size.copies;
        let start = self.address + 4 * (first * copies + (gpu::thread() & (copies - 1)));
        move |distance| gpu::increment_shared(start + distance * (4 * copies))
    }

    /// The sum of a slot's copies. Neighbouring slots start at different copies, and so in different banks.
    #[inline(always)]
    pub unsafe fn total(&self, slot: u32) -> u32 {
        let copies = self.size.copies;
        let first = self.address + 4 * slot * copies;
        if copies < 4 {
            return stepping(0, copies, 1).map(|copy| gpu::load_shared(first + 4 * copy, 4)[0]).sum();
        }
        let quads = copies / 4;
        let sum_quad = |quad: u32| {
            let [a, b, c, d] = gpu::load_shared(first + 16 * ((quad + slot * quads / 8) & (quads - 1)), 16);
            a + b + c + d
        };
        // The usual case is unrolled, so that its loads overlap.
        if copies == WARP {
            (0..WARP / 4).map(sum_quad).sum()
        } else {
            stepping(0, quads, 1).map(sum_quad).sum()
        }
    }
}

/// A rectangle of one frame, and how its threads share it.
pub struct Rectangle {
    pub src: Plane,
    pub mask: Plane,
    pub height: u32,
    pub channels: u32,
    pub sweep: SharedSweep,
    pub threads: ThreadGroup,
}

impl Rectangle {
    /// Strip `index` of the groups or of the singles.
    #[inline(always)]
    fn rows(&self, of_groups: bool, index: u32, packing: Packing, channels: u32) -> Rows<'_> {
        let strip = self.sweep.strip(of_groups, index);
        let row = self.src.row(0, strip.first_row);
        let x = self.sweep.x(strip, row, packing);
        let (pixel, channel) = pixel_and_channel(x, channels);
        Rows {
            rectangle: self,
            first: strip.first_row,
            at_once: self.sweep.rows_at_once(of_groups),
            channel,
            at: row + u64::from(x * packing.element_bytes),
            mask_at: self.mask.row(0, strip.first_row) + u64::from(pixel),
        }
    }

    /// Asks the cache for this thread's first groups. The singles mostly share their lines.
    #[inline(always)]
    pub unsafe fn prefetch(&self, packing: Packing) {
        if self.threads.rank < self.sweep.strips(true) {
            let Rows { first, at_once, at, .. } = self.rows(true, self.threads.rank, packing, 1);
            prefetch_strip(at, self.src.pitch * u64::from(at_once), first, at_once, self.height, 4);
        }
    }

    #[inline(always)]
    pub unsafe fn count<T: Tally>(&self, tally: &T, counters: &SharedCounters) {
        let Counters { slots, copies } = counters.size;
        let own_copy = counters.address + 4 * (scan::lane() & (copies - 1));
        // A dropped element is counted where nobody looks, which is cheaper than a branch around the atomic.
        let discard = counters.address + 4 * (slots * copies + scan::lane());
        let count = |lane: &T::Lane, element: u64, is_selected: bool| {
            let slot = tally.slot(lane, element);
            let counts = is_selected & (!T::CAN_MISS | (slot < slots));
            let at = own_copy.wrapping_add(slot.wrapping_mul(4 * copies));
            gpu::increment_shared(core::hint::select_unpredictable(counts, at, discard));
        };
        let channels = if T::PERIOD == 4 { self.channels } else { T::PERIOD };
        let is_masked = T::PERIOD > 1 && self.mask.is_present();
        let mask_packing = Packing::samples(1, T::PACKING.len);

        for index in stepping(self.threads.rank, self.sweep.strips(true), self.threads.size) {
            let rows = self.rows(true, index, T::PACKING, channels);
            let channel = rows.channel;
            let lanes = Lanes::new(channel, channels, T::PERIOD == 3, |channel| tally.lane(channel));
            let load = |at| tally.load(at);
            rows.for_each(T::ROWS_IN_FLIGHT, load, |group, mask_at| {
                let element = |index| T::element(&group, index);
                // A loop without the mask has half the instructions, unless it can drop elements anyway.
                if T::PERIOD == 1 || (!is_masked && !T::CAN_MISS) {
                    return (0..T::PACKING.len)
                        .for_each(|index| count(&lanes.at(index), element(index), true));
                }
                let mask = match (is_masked, channels) {
                    (false, _) => Group::from_quad([!0; 4]),
                    (true, 1) => Group::load(mask_at, mask_packing),
                    (true, _) => Group::load_spread(mask_at, mask_packing, channel, channels),
                };
                for index in 0..T::PACKING.len {
                    count(&lanes.at(index), element(index), mask.get(1, index) != 0);
                }
            });
        }
        // From the last threads, which may have had no group.
        for index in
            stepping(self.threads.size - 1 - self.threads.rank, self.sweep.strips(false), self.threads.size)
        {
            let rows = self.rows(false, index, T::PACKING, channels);
            let (lane, load) = (tally.lane(rows.channel), |at| tally.load_single(at));
            let in_flight = T::ROWS_IN_FLIGHT * if T::PACKING.element_bytes == 1 { 2 } else { 1 };
            rows.for_each(in_flight.min(MOST_ROWS_IN_FLIGHT), load, |element, mask_at| {
                count(&lane, element, !is_masked || gpu::load(mask_at, 1)[0] != 0);
            });
        }
    }
}

/// The rows of one strip.
struct Rows<'a> {
    rectangle: &'a Rectangle,
    first: u32,
    at_once: u32,
    channel: u32,
    at: u64,
    mask_at: u64,
}

impl Rows<'_> {
    /// Calls `count(loaded, mask address)` for each row, keeping `in_flight` loads ahead of it.
    #[inline(always)]
    fn for_each<L: Copy + Default>(
        mut self,
        in_flight: usize,
        load: impl Fn(u64) -> L,
        count: impl Fn(L, u64),
    ) {
        let (Rectangle { src, mask, height, .. }, at_once) = (self.rectangle, self.at_once);
        let (step, mask_step) = (src.pitch * u64::from(at_once), mask.pitch * u64::from(at_once));
        // The threads are few enough for these sums.
        for y in stepping(self.first, *height, in_flight as u32 * at_once) {
            let exists = |row: usize| row == 0 || y + row as u32 * at_once < *height;
            let mut loaded = [L::default(); MOST_ROWS_IN_FLIGHT];
            for row in 0..in_flight {
                if exists(row) {
                    loaded[row] = load(self.at);
                }
                self.at += step;
            }
            for row in 0..in_flight {
                if exists(row) {
                    count(loaded[row], self.mask_at);
                }
                self.mask_at = gpu::advanced(self.mask_at, mask_step);
            }
        }
    }
}
