//! Shares a destination's rows among rayon's threads.

use std::ops::Range;

use super::threads;
use crate::Shape;
use crate::runtime::{Region, RegionMut};

/// Work on fewer samples than this does not repay waking a thread.
pub const LEAST_SHARED_WORK: usize = 1 << 16;
/// Lets threads that finish early take over from slow ones.
pub const BANDS_PER_THREAD: usize = 4;

/// A rectangle of one frame, or of all planes of one picture.
pub struct Band<'a> {
    dst: RegionMut<'a>,
    planes: usize,
    /// With several planes, the picture.
    pub frame: usize,
    top: usize,
    left: usize,
}

/// Where a band is cut in two, counted from the frame's corner.
pub enum Cut {
    Row(usize),
    Column(usize),
}

impl<'a> Band<'a> {
    fn whole(dst: RegionMut<'a>, planes: usize) -> Self {
        Self { dst, planes, frame: 0, top: 0, left: 0 }
    }

    /// Counted from the top of the frame.
    pub fn rows(&self) -> Range<usize> {
        self.top..self.top + self.dst.shape.height
    }

    /// Counted from the left of the frame.
    pub fn columns(&self) -> Range<usize> {
        self.left..self.left + self.dst.shape.width
    }

    /// The band's columns of row `y`.
    #[inline]
    pub fn row_mut<T: bytemuck::Pod>(&mut self, y: usize) -> &mut [T] {
        self.row_of_plane(0, y)
    }

    #[inline]
    pub fn row_of_plane<T: bytemuck::Pod>(&mut self, plane: usize, y: usize) -> &mut [T] {
        self.dst.row_mut(plane, y - self.top)
    }

    /// The band's own pixels, counted from its corner.
    pub fn pixels(&self) -> Region<'_> {
        self.dst.shared()
    }
}

/// Runs the `stages` of an operation on so many `samples`.
pub fn with_threads_awake<R: Send>(samples: usize, stages: impl FnOnce() -> R + Send) -> R {
    if samples > 2 * LEAST_SHARED_WORK { threads::inside_pool(stages) } else { stages() }
}

/// A thread's share at a time. `work_per_row` is about the number of samples that a row takes to compute.
pub fn rows_per_band(shape: Shape, work_per_row: usize) -> usize {
    let (rows, least_rows) = (shape.height * shape.frames, LEAST_SHARED_WORK.div_ceil(work_per_row));
    let threads = if rows <= least_rows { 1 } else { threads::count() };
    if threads == 1 { rows } else { rows.div_ceil(BANDS_PER_THREAD * threads).max(least_rows) }
}

type Cutter<'a> = dyn Fn(&Band<'_>) -> Option<Cut> + Sync + 'a;
type Work<'a> = dyn Fn(Band<'_>) + Sync + 'a;

/// Covers `dst` with bands of whole rows, of at most [`rows_per_band`].
pub fn for_each_band(dst: RegionMut<'_>, work_per_row: usize, work: &Work<'_>) {
    for_each_band_of_planes(dst, 1, work_per_row, work);
}

/// [`for_each_band`] for pictures of so many frames each.
pub fn for_each_band_of_planes(dst: RegionMut<'_>, planes: usize, work_per_row: usize, work: &Work<'_>) {
    let most_rows = rows_per_band(dst.shape, work_per_row);
    let cut = |band: &Band<'_>| {
        let rows = band.rows();
        (rows.len() > most_rows).then(|| Cut::Row(rows.start.midpoint(rows.end)))
    };
    let most_pixels = most_rows * dst.shape.width;
    split(Band::whole(dst, planes), most_pixels, &cut, work);
}

/// Covers `dst` with a band for each frame, which takes about so much `work_per_frame`.
pub fn for_each_frame(dst: RegionMut<'_>, work_per_frame: usize, work: &Work<'_>) {
    let most_pixels = dst.shape.area() * LEAST_SHARED_WORK.div_ceil(work_per_frame);
    split(Band::whole(dst, 1), most_pixels, &|_| None, work);
}

/// Covers `dst` with the bands that are left when `cut` finds nothing more to cut.
pub fn for_each_piece(dst: RegionMut<'_>, cut: &Cutter<'_>, work: &Work<'_>) {
    split(Band::whole(dst, 1), LEAST_SHARED_WORK, cut, work);
}

/// Here a band may still have several frames. The halves of one of at most `most_pixels` stay on this thread.
fn split(band: Band<'_>, most_pixels: usize, cut: &Cutter<'_>, work: &Work<'_>) {
    let (shape, &Band { planes, frame, top, left, .. }) = (band.dst.shape, &band);
    let half = shape.frames / planes / 2;
    let (halves, second) = match (half == 0).then(|| cut(&band)) {
        None => (band.dst.split_at_frame(half * planes), (frame + half, top, left)),
        Some(Some(Cut::Row(y))) => (band.dst.split_at_row(y - top), (frame, y, left)),
        Some(Some(Cut::Column(x))) => (band.dst.split_at_column(x - left), (frame, top, x)),
        Some(None) => return work(band),
    };
    let halves = halves.expect("a cut lies inside its band");
    let half = |dst, (frame, top, left)| {
        move || split(Band { dst, planes, frame, top, left }, most_pixels, cut, work)
    };
    let (first, second) = (half(halves.0, (frame, top, left)), half(halves.1, second));
    if shape.area() * shape.frames > most_pixels {
        threads::join(first, second);
    } else {
        first();
        second();
    }
}
