//! Shares a destination's rows among rayon's threads.

use std::ops::Range;

use crate::runtime::RegionMut;

/// Work on fewer samples than this does not repay waking a thread.
pub const LEAST_SHARED_WORK: usize = 1 << 16;
/// Lets threads that finish early take over from slow ones.
pub const BANDS_PER_THREAD: usize = 4;

/// Some rows of one frame.
pub struct Band<'a> {
    dst: RegionMut<'a>,
    pub frame: usize,
    top: usize,
}

impl Band<'_> {
    /// Counted from the top of the frame.
    pub fn rows(&self) -> Range<usize> {
        self.top..self.top + self.dst.shape.height
    }

    #[inline]
    pub fn row_mut<T: bytemuck::Pod>(&mut self, y: usize) -> &mut [T] {
        self.dst.row_mut(0, y - self.top)
    }
}

/// Runs the `stages` of an operation on so many `samples`. From inside the pool, its threads stay awake between them.
pub fn in_stages<R: Send>(samples: usize, stages: impl FnOnce() -> R + Send) -> R {
    let is_shared = samples > 2 * LEAST_SHARED_WORK && rayon::current_num_threads() > 1;
    if is_shared { rayon::scope(|_| stages()) } else { stages() }
}

/// Covers `dst` with bands. `work_per_row` is about the number of samples that a row takes to compute.
pub fn for_each_band(dst: RegionMut<'_>, work_per_row: usize, work: &(dyn Fn(Band<'_>) + Sync)) {
    let (rows, least_rows) = (dst.shape.height * dst.shape.frames, LEAST_SHARED_WORK.div_ceil(work_per_row));
    let threads = if rows <= least_rows { 1 } else { rayon::current_num_threads() };
    let most_rows =
        if threads == 1 { rows } else { rows.div_ceil(BANDS_PER_THREAD * threads).max(least_rows) };
    split(Band { dst, frame: 0, top: 0 }, most_rows, work);
}

/// Here a band may still have several frames.
fn split(band: Band<'_>, most_rows: usize, work: &(dyn Fn(Band<'_>) + Sync)) {
    let (shape, Band { frame, top, .. }) = (band.dst.shape, &band);
    let (frame, top, is_shared) = (*frame, *top, shape.height * shape.frames > most_rows);
    let (halves, second_frame, second_top) = match (shape.frames, is_shared) {
        (1, false) => return work(band),
        (1, true) => (band.dst.split_at_row(shape.height / 2), frame, top + shape.height / 2),
        (frames, _) => (band.dst.split_at_frame(frames / 2), frame + frames / 2, top),
    };
    let (first, second) = halves.expect("what is split has two rows or frames");
    let first = || split(Band { dst: first, frame, top }, most_rows, work);
    let second = || split(Band { dst: second, frame: second_frame, top: second_top }, most_rows, work);
    if is_shared {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}
