//! The two passes of a [selection](crate::formula::selection). The last block of a frame takes in what each finds.

use core::mem::offset_of;

use super::Walk;
use crate::abi::WARP;
use crate::abi::count::{BYTE_VALUES, Gathering};
use crate::abi::survey::{DIGIT_BITS, EXTREME_SLOTS, ROWS_IN_FLIGHT, Searching};
use crate::backend::gpu;
use crate::device::count::sums::Sums;
use crate::device::count::totals::Totals;
use crate::device::group::{element_of, from_quads, load_u64, to_quads, words_of};
use crate::device::lanes::pick;
use crate::device::scan::{is_last_to_arrive, lane, warp_max};
use crate::device::{block_share, frame, specialize, stepping, warp_share};
use crate::formula::bins::NO_BIN;
use crate::formula::depth::Depths;
use crate::formula::order::Key;
use crate::formula::selection::{Goal, MOST_SELECTED, Pass, Progress};

const LONG: Depths = Depths::of_size(8);
const SHORT: Depths = Depths::ALL.without(LONG);
const ROWS: usize = ROWS_IN_FLIGHT as usize;
/// Long keys and the searches leave registers for fewer.
const FEWER_ROWS: usize = ROWS / 2;

#[inline(always)]
fn progress_at(parameters: &Searching, channel: u32) -> u64 {
    parameters.progress.row(frame(), 0) + u64::from(channel) * size_of::<Progress>() as u64
}

#[inline(always)]
unsafe fn progress(parameters: &Searching, channel: u32) -> Progress {
    from_quads(|offset| gpu::load(progress_at(parameters, channel) + u64::from(offset), 16))
}

/// Whether any channel waits for one of these `passes`.
#[inline(always)]
unsafe fn is_needed(parameters: &Searching, passes: [Pass; 2]) -> bool {
    stepping(0, parameters.columns.channels, 1).any(|channel| {
        let at = progress_at(parameters, channel) + offset_of!(Progress, next) as u64;
        let next: Pass = bytemuck::cast(gpu::load(at, 4)[0]);
        next == passes[0] || next == passes[1]
    })
}

/// The opposite, for a launch that has done nothing yet. One that most pictures do not need asks before it prepares.
#[inline(always)]
unsafe fn is_needless(parameters: &Searching, passes: [Pass; 2]) -> bool {
    gpu::wait_for_earlier_kernels();
    !is_needed(parameters, passes)
}

/// Keeps a channel's `progress` for the next pass, and writes its results if it needs none.
#[inline(always)]
unsafe fn pass_on(parameters: &Searching, channel: u32, progress: &Progress) {
    let Searching { selection, columns, result_bytes, .. } = parameters;
    to_quads(progress, |offset, words| {
        gpu::store(progress_at(parameters, channel) + u64::from(offset), 16, words)
    });
    if progress.next != Pass::NONE {
        return;
    }
    let (mut results, mut len) = ([0; MOST_SELECTED as usize], selection.searches);
    if selection.goal == Goal::Percentiles {
        (0..results.len()).for_each(|search| results[search] = progress.percentile(selection, search));
    } else {
        let bits = |end: f64| if *result_bytes == 8 { end.to_bits() } else { (end as f32).to_bits().into() };
        let [low, high] = progress.range(selection, channel);
        (results[0], results[1], len) = (bits(low), bits(high), 2);
    }
    for x in stepping(0, len, 1) {
        let row = parameters.dst.row(frame(), 0);
        store_result(row, x * columns.channels + channel, *result_bytes, pick(&results, x));
    }
}

#[inline(always)]
pub unsafe fn store_result(row: u64, index: u32, bytes: u32, pattern: u64) {
    let (at, words) = (row + u64::from(index * bytes), words_of(pattern));
    match bytes {
        1 => gpu::store(at, 1, words),
        2 => gpu::store(at, 2, words),
        4 => gpu::store(at, 4, words),
        _ => gpu::store(at, 8, words),
    }
}

/// The complement of this thread's least key within the `bounds`, and its greatest. So both are maxima, and are 0 if
/// there is none.
#[inline(always)]
unsafe fn own_extremes<K: Key, const N: usize>(
    parameters: &Searching,
    walk: &Walk<'_>,
    depths: Depths,
    [first, last]: [u64; 2],
) -> [u64; 2] {
    let (first, last, mut least, mut greatest) = (K::cut(first), K::cut(last), K::max_value(), K::zero());
    walk.for_each::<K, N>(depths, |samples, selected| {
        for row in 0..N {
            let key = parameters.selection.order.key(samples[row]);
            if (selected >> row & 1 != 0) & (first <= key) & (key <= last) {
                (least, greatest) = (least.min(key), greatest.max(key));
            }
        }
    });
    if least <= greatest { [!least.into(), greatest.into()] } else { [0; 2] }
}

#[inline(always)]
pub unsafe fn extremes(parameters: &Searching) {
    gpu::prefer_registers_to_blocks();
    let Searching { columns, merging, selection, is_first, .. } = parameters;
    if frame() >= columns.frames {
        return;
    }
    if !is_first && is_needless(parameters, [Pass::EXTREMES; 2]) {
        return;
    }
    let walk = Walk::start(columns, gpu::block_x());
    let bounds = if *is_first { selection.order.finite } else { progress(parameters, walk.channel()).bounds };
    let [low, high] = match LONG.contains(columns.depth) {
        true => own_extremes::<u64, FEWER_ROWS>(parameters, &walk, LONG, bounds),
        false => own_extremes::<u32, ROWS>(parameters, &walk, SHORT, bounds),
    };

    // A slot is an end of a channel.
    let of_warp = |slot: u32, warp: u32| gpu::shared_memory() + 8 * (slot * WARP + warp);
    let (slots, sums, is_shared) = (2 * columns.channels, Sums::new(merging), merging.contributors > 1);
    for slot in stepping(0, slots, 1) {
        let is_own = selection.channels_with(slot / 2).contains(&walk.channel());
        let end = warp_max(if !is_own {
            0
        } else if slot % 2 == 0 {
            low
        } else {
            high
        });
        if lane() == 0 {
            gpu::store_shared(of_warp(slot, gpu::thread() / WARP), 8, words_of(end));
        }
    }
    gpu::barrier();
    for slot in warp_share(slots) {
        let end =
            warp_max(element_of(gpu::load_shared(of_warp(slot, lane().min(gpu::threads() / WARP - 1)), 8)));
        gpu::warp_barrier();
        if lane() == 0 && is_shared {
            gpu::raise_u64(sums.sum_at(slot), end);
        } else if lane() == 0 {
            gpu::store_shared(of_warp(slot, 0), 8, words_of(end));
        }
    }
    gpu::barrier();
    if is_shared
        && !is_last_to_arrive(
            sums.sum_at(EXTREME_SLOTS - 1),
            merging.contributors,
            of_warp(EXTREME_SLOTS - 1, 0),
        )
    {
        return;
    }
    for channel in block_share(columns.channels) {
        let take = |slot: u32| {
            if !is_shared {
                return element_of(gpu::load_shared(of_warp(slot, 0), 8));
            }
            let end = load_u64(sums.sum_at(slot));
            gpu::store(sums.sum_at(slot), 8, [0; 4]);
            end
        };
        let extremes = [!take(2 * channel), take(2 * channel + 1)];
        let mut own =
            if *is_first { Progress::new(selection, extremes) } else { progress(parameters, channel) };
        if own.next == Pass::EXTREMES {
            own.take_extremes(extremes);
        }
        pass_on(parameters, channel, &own);
    }
}

#[inline(always)]
unsafe fn count_digits<K: Key, const N: usize>(
    parameters: &Searching,
    walk: &Walk<'_>,
    depths: Depths,
    sums: &Sums<'_>,
    rows: u32,
) {
    let own = progress(parameters, walk.channel());
    let digits = own.digits::<K>(DIGIT_BITS);
    let first_slot = if own.needs_digit() { walk.channel() * rows * BYTE_VALUES } else { NO_BIN };
    // Long keys leave no register for the quicker way to a first digit.
    let is_first = own.next == Pass::FIRST_DIGIT && size_of::<K>() < 8;
    walk.for_each::<K, N>(depths, |samples, selected| {
        specialize(
            is_first,
            #[inline(always)]
            |is_first| {
                for row in 0..N {
                    let key = parameters.selection.order.key(samples[row]);
                    let slot = first_slot
                        + if is_first { digits.first_slot(key) } else { digits.slot(key, BYTE_VALUES) };
                    sums.counters.count(if selected >> row & 1 != 0 { slot } else { NO_BIN });
                }
            },
        );
    });
}

/// A channel has a row of slots for each search, or just one if the launch finds only the first digit.
#[inline(always)]
pub unsafe fn digits(parameters: &Searching) {
    gpu::prefer_registers_to_blocks();
    let Searching { columns, merging, rows, .. } = *parameters;
    if frame() >= columns.frames {
        return;
    }
    let is_for_outliers = parameters.selection.goal == Goal::OwnRange && !parameters.is_first;
    if is_for_outliers && is_needless(parameters, [Pass::LATER_DIGIT; 2]) {
        return;
    }
    let sums = Sums::new(&parameters.merging);
    sums.counters.clear();
    let walk = Walk::start(&parameters.columns, gpu::block_x());
    while is_needed(parameters, [Pass::FIRST_DIGIT, Pass::LATER_DIGIT]) {
        gpu::barrier();
        match LONG.contains(columns.depth) {
            true => count_digits::<u64, { FEWER_ROWS / 2 }>(parameters, &walk, LONG, &sums, rows),
            false => count_digits::<u32, FEWER_ROWS>(parameters, &walk, SHORT, &sums, rows),
        }
        gpu::barrier();
        let Some(totals) = sums.gather() else { return };
        take_digits(parameters, &sums, &totals, rows);
        if merging.contributors > 1 {
            return;
        }
        sums.counters.clear();
        gpu::barrier();
    }
}

/// The block that has a frame's `totals` finds each search's digit in them.
#[inline(always)]
unsafe fn take_digits(parameters: &Searching, sums: &Sums<'_>, totals: &Totals, rows: u32) {
    let Searching { columns, selection, .. } = parameters;
    let found_at = |search: u32| sums.spare_memory() + Gathering::PREFIXES_AT + 8 * search;
    for search in warp_share(MOST_SELECTED * columns.channels) {
        let (channel, index) = (search / MOST_SELECTED, search % MOST_SELECTED);
        let (own, channels) = (progress(parameters, channel), selection.channels_with(channel));
        if index >= selection.searches || !own.needs_digit() {
            continue;
        }
        let row = own.first_search_with(pick(&own.prefixes, index));
        let running = totals.scan(stepping(channels.start * rows + row, channels.end * rows, rows), false);
        let percent = pick(&pick(&selection.percents, channel), index);
        if let Some((digit, rank)) = running.locate(if own.next == Pass::FIRST_DIGIT {
            selection.rank(percent, running.total)
        } else {
            pick(&own.ranks, index)
        }) {
            gpu::store_shared(found_at(search), 8, [digit, rank, 0, 0]);
        }
    }
    gpu::barrier();
    for channel in block_share(columns.channels) {
        let mut own = progress(parameters, channel);
        if own.needs_digit() {
            own.take_digits(selection, DIGIT_BITS, |index| {
                let [digit, rank, ..] = gpu::load_shared(found_at(channel * MOST_SELECTED + index), 8);
                (digit, rank)
            });
            pass_on(parameters, channel, &own);
        }
    }
}
