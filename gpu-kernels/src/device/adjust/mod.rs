//! A chain of tone steps; [`crate::abi::adjust`] has the overview.

mod conclude;
mod measure;
mod moves;
mod program;
mod seat;
mod sweep;
pub mod table;

use self::measure::Measure;
use self::moves::{Place, Rows};
use self::program::Program;
use self::sweep::Sweep;
use crate::abi::adjust::{Adjusting, RUN, SLOTS};
use crate::backend::{gpu, math};
use crate::device::{frame, stepping};
use crate::formula::depth::Depths;

/// Bytes as they are, and all other samples as the bits of an `f32`.
type Slot = [u32; RUN as usize];
type Slots = [Slot; SLOTS as usize];

#[inline(always)]
pub unsafe fn run<const OF_BYTES: bool, const BYTEWISE: bool>(adjusting: &Adjusting) {
    if frame() >= adjusting.pictures {
        return;
    }
    if adjusting.first_sweep == 0 {
        moves::prefetch(adjusting, Program::<OF_BYTES>::SOURCES);
    }
    let program = Program::<OF_BYTES> { adjusting };
    let end = program.load().min(adjusting.last_sweep + 1);
    gpu::wait_for_earlier_kernels();
    if (1..end).contains(&adjusting.first_sweep) {
        program.load_measures(Sweep::load(adjusting.first_sweep).pass().start);
    }
    for number in stepping(adjusting.first_sweep, end, 1) {
        let measure = sweep::<OF_BYTES, BYTEWISE>(program, Sweep::load(number));
        if measure.sweep.is_last() || !conclude::gather(&measure) {
            return;
        }
        conclude::serve(&program, Sweep::load(number));
    }
}

/// Runs a sweep's steps on the block's groups, and stores or measures them.
#[inline(always)]
unsafe fn sweep<const OF_BYTES: bool, const BYTEWISE: bool>(
    program: Program<'_, OF_BYTES>,
    sweep: Sweep,
) -> Measure<'_, OF_BYTES> {
    let (adjusting, sources) = (program.adjusting, Program::<OF_BYTES>::SOURCES);
    let results = if OF_BYTES { Depths::FLOATS.without(Depths::WIDE) } else { sources };
    let dst = Rows::new(&adjusting.dst);
    let src = if OF_BYTES && sweep.reads_destination() { dst } else { Rows::new(&adjusting.src) };
    let mut measure = Measure::new(program, sweep);
    program.make_tables(sweep.steps);
    gpu::barrier();
    Place::for_each::<BYTEWISE>(
        adjusting,
        (&src, sources),
        #[inline(always)]
        |place, mut slots| {
            program.run(sweep.fused, &mut slots);
            let stores_bytes = OF_BYTES && sweep.stores_bytes();
            if stores_bytes {
                place.store_bytes(&dst, &slots);
            }
            if !sweep.is_last() {
                measure.take(&place, slots);
            } else if !stores_bytes {
                let scaled = |slot: usize, index: usize| {
                    let [factor, offset] = adjusting.lines[slot];
                    math::fma_f32(Program::<OF_BYTES>::value(slots[slot][index]), factor, offset)
                };
                place.store_floats(&dst, results, scaled);
            }
        },
    );
    measure
}
