//! Chooses how a task's axes become the channels, columns, rows and frames of images, and which become separate calls.
//!
//! Every way to do so is priced by its calls and by the parts that would have to be copied, and the cheapest wins.

use std::ops::Range;

use cutone_kernels::abi::Mask;
use cutone_kernels::formula::MAX_CHANNELS;
use smallvec::{SmallVec, smallvec};

use super::task::{Freedom, Part, Slot, Task};
use crate::array::{PerAxis, Strided};
use crate::layout::{Layout, PixelType};
use crate::ops::form::{C, X, Y, Z};
use crate::ops::{ChannelUse, Form, MaskUse, Reach};
use crate::{Error, Result, Shape};

/// The bytes that a device moves in the time that a call takes to start.
const GPU_CALL_BYTES: usize = 8 << 20;
const CPU_CALL_BYTES: usize = 16 << 10;
/// A shorter row takes about as long as one of so many bytes.
const SHORT_ROW_BYTES: usize = 256;
/// With shorter rows, looking for a way to join them repays the host's time.
const LEAST_PLAIN_ROW_BYTES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// All in one call. Those of the source, and those of the destination, may follow each other as frames.
    Together { are_planes: [bool; 2] },
    /// They are an axis like any other.
    AsAxis,
}

const INTERLEAVED: Channels = Channels::Together { are_planes: [false; 2] };

#[derive(Clone, Debug)]
pub struct Fold {
    pub channels: Channels,
    /// From the innermost out: those of columns, those of rows, and the others.
    pub axes: PerAxis<usize>,
    pub columns: usize,
    /// The number of axes of columns and rows together.
    pub inner: usize,
    /// Among the others. The rest become separate calls.
    pub frames: Range<usize>,
    /// A frame of the mask may serve several of the source's in turn.
    pub shares_mask: bool,
}

/// Some axes of a part, from the innermost out, each with the size that the part must have along it.
type Group = SmallVec<[(usize, usize); 4]>;

/// The size and the stride of one axis that does what a `group` does, if there is one.
fn merged(strided: &Strided, group: &Group) -> Option<(usize, isize)> {
    let mut long = group.iter().filter(|&&(_, size)| size > 1);
    let Some(&(first, size)) = long.next() else { return Some((1, 0)) };
    let stride = strided.step(first);
    let longer = |all: usize, &(axis, size): &(usize, usize)| {
        (stride.checked_mul(all as isize) == Some(strided.step(axis))).then(|| all * size)
    };
    long.try_fold(size, longer).map(|size| (size, stride))
}

impl Fold {
    pub fn looped(&self) -> impl Iterator<Item = usize> {
        self.axes[self.inner..self.frames.start].iter().chain(&self.axes[self.frames.end..]).copied()
    }

    /// How many frames of a part make a picture.
    pub fn planes(&self, part: &Part<'_>) -> usize {
        match (self.channels, part.slot) {
            (Channels::Together { are_planes: [true, _] }, Slot::Source)
            | (Channels::Together { are_planes: [_, true] }, Slot::Destination) => part.size(C),
            _ => 1,
        }
    }

    pub fn is_pooled(&self, task: &Task<'_>) -> bool {
        let is_counted = |&axis: &usize| task.freedom(axis) == Freedom::Inner;
        task.outline.reach == Reach::Stack || self.axes[self.frames.clone()].first().is_some_and(is_counted)
    }

    /// The innermost axes of frames along which the part is a mask that stays the same, and the frames that those make.
    pub fn turns(&self, task: &Task<'_>, part: &Part<'_>) -> (usize, usize) {
        let (axes, frames) = (&self.axes[self.frames.clone()], |axes: &[usize]| {
            axes.iter().map(|&axis| task.sizes[axis]).product::<usize>()
        });
        let alike = axes
            .iter()
            .take_while(|&&axis| self.shares_mask && part.slot == Slot::Mask && !part.varies_along(axis))
            .count();
        // Kernels that count know about planes themselves.
        let planes = if task.outline.mask_use == MaskUse::Counting { 1 } else { self.planes(task.source()) };
        let turns = planes * frames(&axes[..alike]);
        let is_exact = turns.saturating_mul(planes * frames(axes)) < Mask::MOST_FRAMES_TIMES_TURNS;
        if is_exact { (alike, turns) } else { (0, planes) }
    }

    /// A part's channels, columns, rows and frames.
    fn groups(&self, task: &Task<'_>, part: &Part<'_>) -> [Group; 4] {
        let own = |axes: &[usize]| axes.iter().map(|&axis| (axis, part.size(axis))).collect::<Group>();
        let shared = |axes: &[usize]| axes.iter().map(|&axis| (axis, task.sizes[axis])).collect::<Group>();
        let (frame_axes, is_together) = (&self.axes[self.frames.clone()], self.channels != Channels::AsAxis);
        let is_framed = match part.slot {
            Slot::Source => true,
            Slot::Destination if !part.form.is_image() && self.is_pooled(task) => false,
            _ => frame_axes.iter().any(|&axis| part.varies_along(axis)),
        };
        let mut frames = shared(if is_framed { &frame_axes[self.turns(task, part).0..] } else { &[] });
        let mut channels = own(if is_together { &[C] } else { &[] });
        if self.planes(part) > 1 {
            frames.insert_many(0, channels.drain(..));
        }
        match part.form {
            Form::Whole(_) => [smallvec![], own(&[X]), own(&[Y]), own(&[Z])],
            Form::Counts(_) => {
                [smallvec![], own(&[X]).into_iter().chain(channels).collect(), smallvec![], frames]
            }
            Form::Statistics => [smallvec![], own(&[X]), channels, frames],
            Form::Reference => [channels, own(&[X]), own(&[Y, Z]), frames],
            form if !form.is_image() => [channels, own(&[X]), smallvec![], frames],
            _ => [
                channels,
                shared(&self.axes[..self.columns]),
                shared(&self.axes[self.columns..self.inner]),
                frames,
            ],
        }
    }

    /// The part as the image of the first call, if it lies like one.
    pub fn image(&self, task: &Task<'_>, part: &Part<'_>) -> Option<Layout> {
        let (strided, [channels, columns, rows, frames]) = (&part.samples.strided, self.groups(task, part));
        let ((channels, channel_step), (width, column_step)) =
            (merged(strided, &channels)?, merged(strided, &columns)?);
        if (channels > 1 && channel_step != 1) || (width > 1 && column_step != channels as isize) {
            return None;
        }
        let clearing = |(size, stride): (usize, isize), inner: usize| match size {
            1 => Some((1, inner)),
            _ => usize::try_from(stride).ok().filter(|&stride| stride >= inner).map(|stride| (size, stride)),
        };
        let (height, pitch) = clearing(merged(strided, &rows)?, width * channels)?;
        let (frames, frame_stride) =
            clearing(merged(strided, &frames)?, (height - 1) * pitch + width * channels)?;
        let (pixel_type, bytes) = (PixelType::new(strided.depth, channels), strided.depth.bytes());
        let layout =
            Layout::strided(Shape { width, height, frames }, pixel_type, pitch * bytes, frame_stride * bytes);
        layout.ok().map(|layout| layout.at(strided.address))
    }

    /// Whether the part must be copied, be it because it does not lie like an image.
    pub fn copies(&self, task: &Task<'_>, part: &Part<'_>) -> bool {
        let can_work_in_place = || {
            let moves_channels = matches!(task.outline.channels, ChannelUse::Picked(_));
            part.slot == Slot::Source
                && task.outline.form.is_image()
                && task.outline.form != Form::Mean
                && (!moves_channels || (self.channels == INTERLEAVED && task.outline.is_copy))
        };
        (task.is_overwritten(part) && !can_work_in_place())
            || self.repeats(task, part)
            || self.image(task, part).is_none()
    }

    /// Whether the part is a result that several channels share, so that it is made once and copied to each.
    fn repeats(&self, task: &Task<'_>, part: &Part<'_>) -> bool {
        let is_joined =
            self.channels == Channels::AsAxis && matches!(task.outline.channels, ChannelUse::Joined(_));
        is_joined && part.slot == Slot::Destination && !part.form.is_image() && part.size(C) > 1
    }

    /// Where the samples of a part's copy lie, from address 0.
    pub fn copy_of(&self, task: &Task<'_>, part: &Part<'_>) -> Result<Strided> {
        let (groups, Strided { depth, sizes, .. }) = (self.groups(task, part), &part.samples.strided);
        let (mut sizes, mut order) = (sizes.clone(), PerAxis::new());
        for &(axis, size) in groups.iter().flatten() {
            sizes[axis] = size;
            order.push(axis);
        }
        if self.repeats(task, part) {
            sizes[C] = 1;
        }
        let others: PerAxis<_> = (0..sizes.len()).filter(|axis| !order.contains(axis)).collect();
        let copy = Strided::dense(*depth, &sizes, order.into_iter().chain(others))?;
        let [channels, width, height, frames] =
            groups.map(|group| group.iter().map(|&(_, size)| size).product());
        Layout::packed(Shape { width, height, frames }, PixelType::new(*depth, channels)).map(|_| copy)
    }

    /// Those of the source.
    fn row_bytes(&self, task: &Task<'_>) -> usize {
        let (source, columns) =
            (task.source(), self.axes[..self.columns].iter().map(|&axis| task.sizes[axis]));
        let channels = if self.channels == INTERLEAVED { source.size(C) } else { 1 };
        columns.product::<usize>() * channels * source.samples.strided.depth.bytes()
    }

    /// Its time, in bytes moved.
    fn cost(&self, task: &Task<'_>, call_bytes: usize) -> Result<usize> {
        let size = |axes: &[usize]| axes.iter().map(|&axis| task.sizes[axis]).product::<usize>();
        let calls: usize = self.looped().map(|axis| task.sizes[axis]).product();
        let (row_bytes, rows) =
            (self.row_bytes(task), size(&self.axes[self.columns..]) * self.planes(task.source()));
        let mut cost = calls
            .saturating_mul(call_bytes)
            .saturating_add(rows.saturating_mul(SHORT_ROW_BYTES.saturating_sub(row_bytes)));
        for part in task.parts.iter().filter(|part| self.copies(task, part)) {
            // A copy reads and writes, and at half the speed of an operation.
            cost = cost
                .saturating_add(call_bytes)
                .saturating_add(self.copy_of(task, part)?.bytes().saturating_mul(4));
        }
        Ok(cost)
    }
}

impl Task<'_> {
    /// The ways to pass its channels, of which the first is the most likely to fit.
    pub fn ways_of_channels(&self, is_on_gpu: bool) -> SmallVec<[Channels; 5]> {
        let planes = |src, dst| Channels::Together { are_planes: [src, dst] };
        let most = |part: &Part<'_>| if part.is_plane { 1 } else { MAX_CHANNELS };
        let fit_images =
            self.sizes[C] <= MAX_CHANNELS && self.parts.iter().all(|part| part.size(C) <= most(part));
        let are_planes_masked_in_turns = || {
            let samples = self.sizes.iter().fold(MAX_CHANNELS, |all, &size| all.saturating_mul(size));
            self.outline.mask_use != MaskUse::Counting && samples < Mask::MOST_FRAMES_TIMES_TURNS
        };
        let mut ways = match self.outline.channels {
            _ if self.sizes[C] == 1 && self.source().size(C) == 1 => return smallvec![INTERLEAVED],
            ChannelUse::OneByOne => smallvec![Channels::AsAxis],
            ChannelUse::Interleaved => smallvec![INTERLEAVED],
            ChannelUse::ByNumbers
                if is_on_gpu && (self.outline.mask.is_none() || are_planes_masked_in_turns()) =>
            {
                smallvec![INTERLEAVED, Channels::AsAxis, planes(true, true)]
            }
            ChannelUse::Alike | ChannelUse::Apart | ChannelUse::ByNumbers | ChannelUse::Joined(_) => {
                smallvec![INTERLEAVED, Channels::AsAxis]
            }
            ChannelUse::Mixed => smallvec![INTERLEAVED, planes(true, true)],
            ChannelUse::Picked(_) | ChannelUse::Merged => {
                smallvec![
                    INTERLEAVED,
                    planes(false, true),
                    planes(true, false),
                    planes(true, true),
                    Channels::AsAxis
                ]
            }
        };
        if !fit_images {
            ways.retain(|way| *way == Channels::AsAxis);
        } else if self.source().samples.strided.step(C) > 1 {
            ways.reverse();
        }
        ways
    }

    /// The folds with this way of `channels`. The first keeps an image's own columns, rows and frames.
    fn folds(&self, channels: Channels, is_on_gpu: bool) -> impl Iterator<Item = Fold> {
        let (reach, has_tiles) =
            (self.outline.reach, matches!(self.outline.reach, Reach::Tiles | Reach::Stack));
        let is_listed = |&axis: &usize| match axis {
            C => self.sizes[C] > 1 && channels == Channels::AsAxis,
            _ => self.sizes[axis] > 1 || (has_tiles && axis <= Y),
        };
        let mut ranked: PerAxis<_> =
            (0..self.sizes.len()).filter(is_listed).map(|axis| (self.freedom(axis), axis)).collect();
        ranked.sort_unstable_by_key(|&(freedom, axis)| {
            (freedom, if has_tiles && [X, Y].contains(&axis) { 0 } else { self.distance(axis) }, axis)
        });
        let up_to = |most: Freedom| ranked.partition_point(|&(freedom, _)| freedom <= most);
        let (fixed, free, stacked, outer) =
            (up_to(Freedom::Inner), up_to(Freedom::Free), up_to(Freedom::Stacked), up_to(Freedom::Outer));
        let axes: PerAxis<_> = ranked.iter().map(|&(_, axis)| axis).collect();
        let is_stack = reach == Reach::Stack || (reach == Reach::Pixel && self.outline.joins_pictures);
        let inners = if matches!(reach, Reach::Pixel | Reach::PooledCounts) {
            free.min(1)..=free
        } else {
            free..=free
        };
        let usual = free.min(2).max(*inners.start());
        let inners = [usual].into_iter().chain(inners.filter(move |&inner| inner != usual));
        let frames = move |inner: usize| {
            let forced = if is_stack { Some(free..stacked) } else { (inner < fixed).then_some(inner..fixed) };
            let runs =
                (inner..=outer).flat_map(move |start| (start..=outer).rev().map(move |end| start..end));
            let is_open = forced.is_none();
            forced
                .into_iter()
                .chain(runs.filter(move |run| is_open && (!run.is_empty() || run.start == inner)))
        };
        inners
            .flat_map(move |inner| {
                (inner.min(1)..=if has_tiles { 1 } else { inner }).map(move |columns| (columns, inner))
            })
            .flat_map(move |(columns, inner)| frames(inner).map(move |frames| (columns, inner, frames)))
            .map(move |(columns, inner, frames)| Fold {
                channels,
                axes: axes.clone(),
                columns,
                inner,
                frames,
                // A thread goes through the slices of a volume at a fixed step.
                shares_mask: is_on_gpu && reach != Reach::Stack,
            })
            // An operand with rows of its own cannot be repeated along the source's.
            .filter(move |fold| {
                fold.frames.end <= free
                    || !fold.axes[fold.frames.clone()].iter().any(|axis| [X, Y].contains(axis))
            })
    }

    pub fn cheapest_fold(&self, is_on_gpu: bool) -> Result<Fold> {
        let ways = self.ways_of_channels(is_on_gpu);
        let is_plain = |fold: &Fold| {
            fold.axes.first().is_none_or(|&axis| axis == X)
                && (self.outline.reach != Reach::Pixel
                    || !is_on_gpu
                    || fold.row_bytes(self) >= LEAST_PLAIN_ROW_BYTES)
                && fold.looped().next().is_none()
                && !self.parts.iter().any(|part| fold.copies(self, part))
        };
        if let Some(plain) =
            ways.iter().filter_map(|&channels| self.folds(channels, is_on_gpu).next()).find(is_plain)
        {
            return Ok(plain);
        }
        // Small pictures each become a row, and share a frame if they can. On an H100, a table for 12,288 planes of 32x32 takes
        // 16 µs with a frame for each, and 9 in one.
        let all = || ways.iter().flat_map(|&channels| self.folds(channels, is_on_gpu));
        if is_on_gpu
            && self.outline.reach == Reach::Pixel
            && let Some(flat) =
                all().filter(|fold| fold.columns == 2 && is_plain(fold)).max_by_key(|fold| fold.inner)
        {
            return Ok(flat);
        }
        let call_bytes = if is_on_gpu { GPU_CALL_BYTES } else { CPU_CALL_BYTES };
        let priced = all().map(|fold| (fold.cost(self, call_bytes), fold));
        match priced.min_by_key(|(cost, _)| cost.as_ref().map_or((true, 0), |&cost| (false, cost))) {
            Some((cost, fold)) => cost.map(|_| fold),
            None => Err(Error::Unsupported {
                what: "mixing channels under a mask that has several, or mixing more than four,",
            }),
        }
    }
}
