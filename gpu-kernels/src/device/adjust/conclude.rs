//! From what the threads of a pass have found to the stages of the steps that it serves.

use bytemuck::Zeroable;

use super::measure::Measure;
use super::program::{Program, stage_at};
use super::seat::Seat;
use super::sweep::Sweep;
use crate::abi::WARP;
use crate::abi::adjust::{
    ARRIVALS_AT, MEETING_BYTES, MEETING_COUNTS_AT, SLOTS, STAGE_BYTES, Shared, TALLIES,
};
use crate::backend::{gpu, math};
use crate::device::count::totals::Totals;
use crate::device::group::{element_of, load_u64, words_of};
use crate::device::scan::{is_last_to_arrive, lane, warp_fold, warp_sum};
use crate::device::stepping;
use crate::formula::adjust::{LEVELS, Stage, Step, Wanted, is_measured};
use crate::formula::depth::Depth;
use crate::formula::order::pattern_of;
use crate::formula::tone::Equalizer;

#[inline(always)]
fn tally_at(seat: Seat, index: u32, warp: u32) -> u32 {
    seat.shared + Shared::TALLIES_AT + 8 * (index * WARP + warp)
}

#[inline(always)]
unsafe fn tally(seat: Seat, index: u32) -> u64 {
    element_of(gpu::load_shared(tally_at(seat, index, 0), 8))
}

/// Leaves a picture's tallies and counts in the shared memory of its last block, and says whether this is that one.
#[inline(always)]
pub unsafe fn gather<const OF_BYTES: bool>(measure: &Measure<'_, OF_BYTES>) -> bool {
    let (program, wanted, seat) = (measure.program, measure.sweep.wanted::<OF_BYTES>(), Seat::afresh());
    let counters = measure.counters(seat);
    let tallies = if wanted.extremes { TALLIES } else { 2 * u32::from(wanted.sum) };
    let bins = if wanted.counts { counters.size.slots } else { 0 };
    let merged = |value: u64| {
        warp_fold(value, |own, other| if wanted.extremes { own.max(other) } else { own.wrapping_add(other) })
    };
    let (meeting, is_shared) = (
        program.adjusting.meetings + u64::from(seat.picture) * u64::from(MEETING_BYTES),
        gpu::blocks_x() > 1,
    );
    let (totals, count_at) =
        (seat.shared + Shared::TOTALS_AT, |bin: u32| meeting + u64::from(MEETING_COUNTS_AT + 4 * bin));
    for index in stepping(0, tallies, 1) {
        let of_warp = merged(measure.tally(index));
        if lane() == 0 {
            gpu::store_shared(tally_at(seat, index, seat.thread / WARP), 8, words_of(of_warp));
        }
    }
    gpu::barrier();
    for index in seat.warp_share(tallies) {
        let is_warp = lane() < seat.threads / WARP;
        let of_block =
            merged(if is_warp { element_of(gpu::load_shared(tally_at(seat, index, lane()), 8)) } else { 0 });
        match (lane(), is_shared, wanted.extremes) {
            (0, false, _) => gpu::store_shared(tally_at(seat, index, 0), 8, words_of(of_block)),
            (0, true, true) => gpu::raise_u64(meeting + u64::from(8 * index), of_block),
            (0, true, false) => _ = gpu::fetch_add_u64(meeting + u64::from(8 * index), of_block),
            _ => {}
        }
    }
    for bin in seat.block_share(bins) {
        match counters.total(bin) {
            count if !is_shared => gpu::store_shared(totals + 4 * bin, 4, [count; 4]),
            0 => {}
            count => gpu::add(count_at(bin), count),
        }
    }
    if is_shared {
        if !is_last_to_arrive(
            meeting + u64::from(ARRIVALS_AT),
            gpu::recomputed(gpu::blocks_x()),
            seat.shared + Shared::ANSWER_AT,
        ) {
            return false;
        }
        for index in seat.block_share(tallies) {
            gpu::store_shared(
                tally_at(seat, index, 0),
                8,
                words_of(load_u64(meeting + u64::from(8 * index))),
            );
            gpu::store(meeting + u64::from(8 * index), 8, [0; 4]);
        }
        for bin in seat.block_share(bins) {
            gpu::store_shared(totals + 4 * bin, 4, gpu::load(count_at(bin), 4));
            gpu::store(count_at(bin), 4, [0; 4]);
        }
    }
    gpu::barrier();
    true
}

/// Completes the stages of a pass's steps, for later sweeps.
#[inline(always)]
pub unsafe fn serve<const OF_BYTES: bool>(program: &Program<'_, OF_BYTES>, sweep: Sweep) {
    let (pass, wanted) = (sweep.pass(), sweep.wanted::<OF_BYTES>());
    let (toned, seat) = (gpu::recomputed(program.adjusting.toned_channels), Seat::afresh());
    let mut from = seat.shared + Shared::TOTALS_AT;
    let mut to = from + Shared::TOTALS_BYTES;
    for index in stepping(pass.start, pass.end, 1) {
        let step = program.step(index);
        for channel in seat.warp_share(if is_measured(step) { toned } else { 0 }) {
            // Only the lane that replaces the stage reads it.
            let stage = if lane() == 0 { program.stage(index, channel) } else { Stage::zeroed() };
            let stage = match !wanted.counts || (wanted.sum && index == pass.start) {
                true => from_tallies(program, seat, wanted, stage, channel),
                false => from_counts(program, &Totals { address: from }, stage, index, channel),
            };
            if lane() == 0 {
                let (at, words) = (stage_at(index, channel), bytemuck::cast(stage));
                gpu::store_shared(seat.shared + at, STAGE_BYTES, words);
                gpu::store(program.measured_row() + u64::from(at), STAGE_BYTES, words);
            }
        }
        if OF_BYTES && index + 1 < pass.end {
            seat.block_share(toned * LEVELS).for_each(|bin| gpu::store_shared(to + 4 * bin, 4, [0; 4]));
            gpu::barrier();
            for bin in seat.block_share(toned * LEVELS) {
                let (channel, byte) = (bin / LEVELS, bin % LEVELS);
                let count = gpu::load_shared(from + 4 * bin, 4)[0];
                gpu::add_shared(
                    to + 4 * (channel * LEVELS + program.entry((index, step), channel, byte)),
                    count,
                );
            }
            (from, to) = (to, from);
        }
        gpu::barrier();
    }
}

#[inline(always)]
unsafe fn from_tallies<const OF_BYTES: bool>(
    program: &Program<'_, OF_BYTES>,
    seat: Seat,
    wanted: Wanted,
    stage: Stage,
    channel: u32,
) -> Stage {
    if !wanted.extremes {
        return stage.with_mean(program.kind().mean(tally(seat, 0) as i64, tally(seat, 1) as u32));
    }
    let end = |end: u32| {
        let slots = (0..SLOTS).filter(|&slot| program.channel(slot) == channel);
        slots.fold(0, |key, slot| key.max(tally(seat, 2 * slot + end) as u32))
    };
    let value = |key: u32| f32::from_bits(pattern_of(key, Depth::F32));
    stage.with_extremes(value(!end(0)), value(end(1)))
}

/// The whole warp calls this. For equalising, it writes the table.
#[inline(always)]
unsafe fn from_counts<const OF_BYTES: bool>(
    program: &Program<'_, OF_BYTES>,
    totals: &Totals,
    stage: Stage,
    index: u32,
    channel: u32,
) -> Stage {
    let running = totals.scan([channel].into_iter(), false);
    match program.step(index) {
        Step::Contrast if OF_BYTES => {
            let mut sum = 0;
            running
                .for_each(|byte, below, at_or_below| sum += u64::from(byte) * u64::from(at_or_below - below));
            stage.with_mean(program.kind().mean(warp_sum(sum) as i64, running.total))
        }
        Step::Autocontrast if OF_BYTES => {
            let byte =
                |rank: u32| math::to_f32(warp_sum(running.locate(rank).map_or(0, |(byte, _)| byte)) as i32);
            stage.with_extremes(byte(1), byte(running.total))
        }
        _ => {
            let (darkest, brightest) = running.extreme_counts();
            let (equalizer, table) = (
                Equalizer { total: running.total, darkest, brightest },
                program.equalizing_table(index, channel),
            );
            running.for_each(|level, below, _| {
                gpu::store(table + u64::from(level), 1, [equalizer.pillow(level, below); 4])
            });
            stage
        }
    }
}
