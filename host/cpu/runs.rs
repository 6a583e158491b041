//! Presents any target as short runs of samples, so that the loops know nothing of masks, of working in
//! place or of inputs with fewer channels.

use std::hint::select_unpredictable;

use super::bands::{Band, for_each_band};
use super::vectors::vectorised;
use crate::job::Target;
use crate::layout::PixelType;
use crate::runtime::Region;

/// The most samples in a run. Every number of channels divides it.
pub const RUN: usize = 768;

/// Room for a run of the widest samples.
type Buffer = [u64; RUN];
pub const RUN_BYTES: usize = size_of::<Buffer>();

/// Gets the bytes of equally many samples of each input and of the result, starting at a first channel.
pub type Compute<'a, const N: usize> = dyn FnMut([&[u8]; N], &mut [u8]) + 'a;

/// The runs of one band.
pub struct Runs<'a, const N: usize> {
    band: Band<'a>,
    pixel_type: PixelType,
    /// `None` for the destination itself.
    inputs: [Option<Region<'a>>; N],
    mask: Option<Region<'a>>,
    blanks: bool,
}

/// Calls `work` on several threads, until the target is covered. `inputs` are those of a [`Map`](crate::job::Map).
pub fn share_out<const N: usize>(
    target: Target<'_>,
    inputs: [Option<Region<'_>>; N],
    work: &(dyn Fn(Runs<'_, N>) + Sync),
) {
    let (pixel_type, Target { src, write_mask: mask, dst, blanks, .. }) = (target.dst.pixel_type, target);
    let (inputs, samples) = (inputs.map(|input| input.or(src)), dst.shape.width * pixel_type.channels);
    for_each_band(dst, samples, &|band| work(Runs { band, pixel_type, inputs, mask, blanks }));
}

impl<const N: usize> Runs<'_, N> {
    pub fn frame(&self) -> usize {
        self.band.frame
    }

    /// In runs of at most [`RUN`] samples.
    pub fn for_each(self, compute: &mut Compute<'_, N>) {
        self.in_runs_of(RUN, compute);
    }

    /// In runs of at most [`RUN_BYTES`], for a computation that keeps nothing for each sample.
    pub fn for_each_long(self, compute: &mut Compute<'_, N>) {
        let inputs = self.inputs.iter().flatten().map(|input| input.pixel_type.sample_bytes());
        let widest = inputs.fold(self.pixel_type.sample_bytes(), usize::max);
        self.in_runs_of(RUN_BYTES / widest, compute);
    }

    fn in_runs_of(mut self, len: usize, compute: &mut Compute<'_, N>) {
        let (mut input_buffers, mut dst_buffer): ([Buffer; N], Buffer) = ([[0; RUN]; N], [0; RUN]);
        let (frame, channels, pixel_bytes) =
            (self.band.frame, self.pixel_type.channels, self.pixel_type.pixel_bytes());
        for y in self.band.rows() {
            let runs = self.band.row_mut::<u8>(y).chunks_mut(len * self.pixel_type.sample_bytes());
            for (dst, x) in runs.zip((0..).step_by(len / channels)) {
                let (pixels, mut inputs) = (dst.len() / pixel_bytes, [&[][..]; N]);
                for ((run, input), buffer) in inputs.iter_mut().zip(self.inputs).zip(&mut input_buffers) {
                    *run = match input {
                        Some(input) => samples(input, (frame, y, x), pixels, channels, buffer),
                        None => copied(dst, buffer),
                    };
                }
                let Some(mask) = self.mask else {
                    compute(inputs, dst);
                    continue;
                };
                let result = &mut bytemuck::bytes_of_mut(&mut dst_buffer)[..dst.len()];
                compute(inputs, result);
                if self.blanks {
                    dst.fill(0);
                }
                write_selected(result, mask, (frame, y, x), pixels, dst);
            }
        }
    }
}

fn copied<'a>(bytes: &[u8], buffer: &'a mut Buffer) -> &'a [u8] {
    let copy = &mut bytemuck::bytes_of_mut(buffer)[..bytes.len()];
    copy.copy_from_slice(bytes);
    copy
}

/// Some pixels of `input`, with a lone channel repeated to make up `channels`.
fn samples<'a>(
    input: Region<'a>,
    (frame, y, x): (usize, usize, usize),
    pixels: usize,
    channels: usize,
    buffer: &'a mut Buffer,
) -> &'a [u8] {
    fn repeat<const BYTES: usize>(from: &[u8], channels: usize, to: &mut [u8]) {
        for (sample, pixel) in
            from.as_chunks::<BYTES>().0.iter().zip(to.as_chunks_mut().0.chunks_exact_mut(channels))
        {
            pixel.fill(*sample);
        }
    }
    let pixel_bytes = input.pixel_type.pixel_bytes();
    let bytes = &input.row(frame, y)[x * pixel_bytes..][..pixels * pixel_bytes];
    if input.pixel_type.channels == channels {
        return bytes;
    }
    let repeated = &mut bytemuck::bytes_of_mut(buffer)[..bytes.len() * channels];
    match pixel_bytes {
        1 => repeat::<1>(bytes, channels, repeated),
        2 => repeat::<2>(bytes, channels, repeated),
        4 => repeat::<4>(bytes, channels, repeated),
        _ => repeat::<8>(bytes, channels, repeated),
    }
    repeated
}

/// Pixels of the size of an integer are chosen in vectors, and others copied a stretch at a time.
///
/// Inlined, its bounds checks would be hoisted above the test for an absent mask, which valgrind reports.
#[inline(never)]
fn write_selected(
    result: &[u8],
    mask: Region<'_>,
    (frame, y, x): (usize, usize, usize),
    pixels: usize,
    dst: &mut [u8],
) {
    let (mask, pixel_bytes, mut start) = (&mask.row::<u8>(frame, y)[x..][..pixels], dst.len() / pixels, 0);
    match pixel_bytes {
        1 => return choose::<1>(result, mask, dst),
        2 => return choose::<2>(result, mask, dst),
        4 => return choose::<4>(result, mask, dst),
        _ => {}
    }
    for alike in mask.chunk_by(|a, b| (*a == 0) == (*b == 0)) {
        let end = start + alike.len() * pixel_bytes;
        if alike[0] != 0 {
            dst[start..end].copy_from_slice(&result[start..end]);
        }
        start = end;
    }
}

fn choose<const BYTES: usize>(result: &[u8], mask: &[u8], dst: &mut [u8]) {
    let (result, dst) = (result.as_chunks::<BYTES>().0, dst.as_chunks_mut::<BYTES>().0);
    vectorised(
        #[inline(always)]
        || {
            for ((kept, &new), &selects) in dst.iter_mut().zip(result).zip(mask) {
                *kept = select_unpredictable(selects != 0, new, *kept);
            }
        },
    );
}
