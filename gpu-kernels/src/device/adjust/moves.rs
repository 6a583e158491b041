//! Moves a group between memory and its slots.

use core::ops::Range;

use super::Slots;
use super::seat::Seat;
use crate::abi::Packing;
use crate::abi::adjust::{Adjusting, Groups, Pictures, RUN, SLOTS, Weave};
use crate::backend::gpu;
use crate::device::group::{Group, element_of, words_of};
use crate::formula::depth::{Depth, Depths};
use crate::formula::functor::Value;

const BYTE_RESULTS: Depths = Depths::of(&[Depth::U8, Depth::F16, Depth::BF16, Depth::F32]);

/// A group's runs as they lie in memory, except that `f64` is narrowed to `f32`.
type Runs = [Group; SLOTS as usize];

/// The block's picture. Bytes that wait in a destination of floats lie at the start of each run.
#[derive(Clone, Copy)]
pub struct Rows {
    address: u64,
    pictures: Pictures,
}

impl Rows {
    #[inline(always)]
    pub fn new(pictures: &Pictures) -> Self {
        Self { address: pictures.plane.row(Seat::afresh().picture, 0), pictures: *pictures }
    }

    #[inline(always)]
    fn depth(&self) -> Depth {
        self.pictures.depth
    }
}

/// A group of the block's picture.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    groups: &'a Groups,
    pub y: u32,
    /// Among the groups of its row.
    pub column: u32,
}

/// The block's first group, and how many it has.
#[inline(always)]
fn own_groups(Adjusting { groups, block_groups, .. }: &Adjusting) -> (u32, u32) {
    let start = gpu::recomputed(gpu::block_x()) * block_groups;
    (start, (groups.across * groups.height - start).min(*block_groups))
}

impl<'a> Place<'a> {
    #[inline(always)]
    fn new(groups: &'a Groups, index: u32) -> Self {
        let y = if groups.height == 1 { 0 } else { index / gpu::recomputed(groups.across).max(1) };
        Self { groups, y, column: index - y * groups.across }
    }

    #[inline(always)]
    fn advanced(self, [rows, columns]: [u32; 2]) -> Self {
        let (column, across) = (self.column + columns, self.groups.across);
        let wraps = column >= across;
        Self {
            y: self.y + rows + u32::from(wraps),
            column: if wraps { column - across } else { column },
            ..self
        }
    }

    /// Calls `visit` with each of the thread's groups in the `src`, whose depth is among `depths`. Bytes are so few that the next
    /// group's are fetched meanwhile, also where they are unaligned if it goes `BYTEWISE`.
    #[inline(always)]
    pub unsafe fn for_each<const BYTEWISE: bool>(
        adjusting: &'a Adjusting,
        (src, depths): (&Rows, Depths),
        mut visit: impl FnMut(Self, Slots),
    ) {
        let ((start, len), looks_ahead) = (own_groups(adjusting), depths.contains(Depth::U8));
        let thread = Seat::afresh().thread;
        let mut place = Self::new(&adjusting.groups, start + thread);
        let (mut left, mut runs) = (len as i32 - thread as i32, Runs::default());
        if looks_ahead && left > 0 {
            runs = place.fetch::<BYTEWISE>(src, depths);
        }
        while left > 0 {
            if !looks_ahead {
                runs = place.fetch::<BYTEWISE>(src, depths);
            }
            if BYTEWISE && place.column >= src.pictures.aligned {
                runs = place.completed(&runs, src);
            }
            let (slots, next) = (place.unpacked(&runs, src, depths), place.advanced(adjusting.thread_step));
            left -= gpu::threads() as i32;
            if looks_ahead && left > 0 {
                runs = next.fetch::<BYTEWISE>(src, depths);
            }
            visit(place, slots);
            place = next;
        }
    }

    /// Whether it lies within its row, and so many `more` after it do.
    #[inline(always)]
    pub fn is_whole(&self, more: u32) -> bool {
        self.column + more < self.groups.whole
    }

    /// Calls `visit` with each run and its address.
    #[inline(always)]
    fn for_each_run(&self, Rows { address, pictures }: &Rows, mut visit: impl FnMut(usize, u64)) {
        let row = address + u64::from(self.y) * u64::from(gpu::recomputed(pictures.plane.pitch as u32));
        let mut at = row + u64::from(self.column) * u64::from(gpu::recomputed(pictures.group_bytes));
        for run in 0..SLOTS {
            if run < 3 || self.groups.runs == 4 {
                visit(run as usize, at);
            }
            at += pictures.run_stride;
        }
    }

    /// The same for the samples of so many `bytes` with these `indices` in each run, if they lie in the row.
    #[inline(always)]
    fn for_each_sample(
        &self,
        image: &Rows,
        bytes: u32,
        indices: Range<u32>,
        mut visit: impl FnMut(usize, usize, u64),
    ) {
        let Groups { row_samples, group_step, run_step, .. } = *self.groups;
        self.for_each_run(image, |run, at| {
            let len = row_samples.saturating_sub(
                gpu::recomputed(self.column * group_step) + run as u32 * gpu::recomputed(run_step),
            );
            for index in indices.clone() {
                if index < len {
                    visit(run, index as usize, at + u64::from(index * bytes));
                }
            }
        });
    }

    #[inline(always)]
    unsafe fn fetch<const BYTEWISE: bool>(&self, src: &Rows, depths: Depths) -> Runs {
        let mut runs = Runs::default();
        depths.select_size(
            src.pictures.depth,
            #[inline(always)]
            |bytes| {
                let packing = Packing::samples(bytes.min(4), RUN);
                if bytes < 8 && self.column < src.pictures.aligned {
                    self.for_each_run(src, |run, at| runs[run] = Group::load_aligned(at, packing));
                } else if BYTEWISE {
                    // Packing single bytes would make the warp wait here. The first of each run brings the others into the cache.
                    self.for_each_sample(src, 1, 0..1, |run, _, at| runs[run].words[0] = gpu::load(at, 1)[0]);
                } else {
                    let mut samples = Slots::default();
                    self.for_each_sample(src, bytes, 0..RUN, |run, index, at| {
                        let bits = element_of(gpu::load(at, bytes));
                        samples[run][index] =
                            if bytes == 8 { (f64::from_bits(bits) as f32).to_bits() } else { bits as u32 };
                    });
                    for run in 0..SLOTS as usize {
                        runs[run] = Group::from_fn(packing, |index| samples[run][index as usize].into());
                    }
                }
            },
        );
        runs
    }

    /// Unaligned runs of bytes, of which only the first has been fetched.
    #[inline(always)]
    unsafe fn completed(&self, runs: &Runs, src: &Rows) -> Runs {
        let mut bytes = each(|run, index| if index == 0 { runs[run].words[0] } else { 0 });
        if self.is_whole(0) {
            self.for_each_run(src, |run, at| {
                (1..RUN as usize).for_each(|index| bytes[run][index] = gpu::load(at + index as u64, 1)[0]);
            });
        } else {
            self.for_each_sample(src, 1, 1..RUN, |run, index, at| bytes[run][index] = gpu::load(at, 1)[0]);
        }
        let run =
            |run: usize| Group::from_fn(Packing::samples(1, RUN), |index| bytes[run][index as usize].into());
        [run(0), run(1), run(2), run(3)]
    }

    #[inline(always)]
    fn unpacked(&self, runs: &Runs, src: &Rows, depths: Depths) -> Slots {
        if depths.contains(Depth::U8) {
            // Each weave picks its bytes itself, where it would else have to move them.
            return unwoven(self.groups.weave, || {
                let word = |run: usize| Group::from_quad([gpu::recomputed(runs[run].words[0]); 4]);
                let runs = [word(0), word(1), word(2), word(3)];
                each(|run, index| runs[run].get(1, index as u32) as u32)
            });
        }
        let samples = depths.select_size(src.depth(), |bytes| {
            each(|run, index| runs[run].get(bytes.min(4), index as u32) as u32)
        });
        unwoven(self.groups.weave, || samples)
    }

    #[inline(always)]
    pub unsafe fn store_bytes(&self, dst: &Rows, slots: &Slots) {
        let words = woven(
            self.groups.weave,
            |slot, index| slots[slot][index],
            |runs| {
                let word = |run: usize| {
                    Group::from_fn(Packing::samples(1, RUN), |index| runs[run][index as usize].into()).words
                        [0]
                };
                [word(0), word(1), word(2), word(3)]
            },
        );
        match self.column < dst.pictures.aligned {
            // Repeats fill a run of floats, since the cache would fetch the rest of a sector that is written in part.
            true => BYTE_RESULTS.select_size(dst.depth(), |bytes| {
                self.for_each_run(dst, |run, at| gpu::store(at, RUN * bytes, [words[run]; 4]));
            }),
            false => self.for_each_sample(dst, 1, 0..RUN, |run, index, at| {
                gpu::store(at, 1, [words[run] >> (8 * index); 4])
            }),
        }
    }

    /// Stores each `sample(slot, index)` in the destination's depth, which is among `depths` and wider than a byte.
    #[inline(always)]
    pub unsafe fn store_floats(&self, dst: &Rows, depths: Depths, sample: impl Fn(usize, usize) -> f32) {
        let floats = woven(self.groups.weave, |slot, index| sample(slot, index).to_bits(), |runs| runs);
        depths.select_size(
            dst.depth(),
            #[inline(always)]
            |bytes| {
                let packing = Packing::samples(bytes.min(4), RUN);
                let words = match bytes {
                    2 => depths.sized(2).select(dst.depth(), |depth| {
                        each(|run, word| {
                            if word < 2 {
                                pair([floats[run][2 * word], floats[run][2 * word + 1]], depth)
                            } else {
                                0
                            }
                        })
                    }),
                    _ => floats,
                };
                let samples = |run: usize| Group::from_quad(words[run]);
                if bytes < 8 && self.column < dst.pictures.aligned {
                    return self.for_each_run(dst, |run, at| samples(run).store(at, packing));
                }
                self.for_each_sample(dst, bytes, 0..RUN, |run, index, at| {
                    let bits = samples(run).get(bytes.min(4), index as u32);
                    gpu::store(
                        at,
                        bytes,
                        words_of(if bytes == 8 {
                            f64::from(f32::from_bits(bits as u32)).to_bits()
                        } else {
                            bits
                        }),
                    );
                });
            },
        );
    }
}

/// The bits of two floats as a word of two samples of a `depth`.
#[inline(always)]
fn pair([low, high]: [u32; 2], depth: Depth) -> u32 {
    let (low, high) = (f32::from_bits(low), f32::from_bits(high));
    match depth {
        Depth::F16 => gpu::to_f16_pair(low, high),
        _ => gpu::permute(low.encode(depth) as u32, high.encode(depth) as u32, 0x5410),
    }
}

/// From the samples of `runs` to those of slots.
#[inline(always)]
fn unwoven(weave: Weave, runs: impl Fn() -> Slots) -> Slots {
    match weave {
        Weave::None => runs(),
        Weave::Threes => {
            let runs = runs();
            each(|slot, pixel| if slot < 3 { runs.as_flattened()[3 * pixel + slot] } else { 0 })
        }
        Weave::Fours => {
            let runs = runs();
            each(|slot, run| runs[run][slot])
        }
    }
}

/// The opposite, of each `sample(slot, index)` and with a `work` for the result.
#[inline(always)]
fn woven<R>(weave: Weave, sample: impl Fn(usize, usize) -> u32, work: impl Fn(Slots) -> R) -> R {
    match weave {
        Weave::None => work(each(sample)),
        Weave::Threes => {
            work(each(
                |run, index| if run < 3 { sample((4 * run + index) % 3, (4 * run + index) / 3) } else { 0 },
            ))
        }
        Weave::Fours => work(each(|run, slot| sample(slot, run))),
    }
}

/// A group with `sample(slot, index)` in each place.
#[inline(always)]
pub fn each(sample: impl Fn(usize, usize) -> u32) -> Slots {
    let mut slots = Slots::default();
    for slot in 0..SLOTS as usize {
        (0..RUN as usize).for_each(|index| slots[slot][index] = sample(slot, index));
    }
    slots
}

/// Asks the cache for the thread's first groups. The neighbours that share sectors each ask for them in another round.
#[inline(always)]
pub unsafe fn prefetch(adjusting: &Adjusting, depths: Depths) {
    let (Adjusting { src, groups, .. }, (start, len)) = (adjusting, own_groups(adjusting));
    let lanes = depths.select_size(src.depth, |bytes| 32 / (RUN * bytes));
    let turn = gpu::thread() & (lanes - 1);
    let index = gpu::thread() - turn + turn * gpu::threads();
    let place = Place::new(groups, start + index);
    if index < len && place.is_whole(lanes - 1) {
        let run_stride = if groups.weave == Weave::Threes { 32 } else { src.run_stride };
        place.for_each_run(&Rows::new(&Pictures { run_stride, ..*src }), |_, at| gpu::prefetch(at));
    }
}
