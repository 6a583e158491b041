//! Copies an array to other strides, in pieces that stay in the cache.

use super::bands::LEAST_SHARED_WORK;
use crate::driver::host::pointer;
use crate::job::{CopiedAxis, Restriding};

/// Both sides of a transposed piece of so many bytes fit the first level of cache.
const PIECE_BYTES: usize = 16 << 10;
/// A loop of fewer elements costs more to start than to run.
const SHORT_LINE: usize = 16;

/// # Safety
/// Both sides are host memory that does not overlap. Nothing else uses the destination or writes the source.
pub unsafe fn restride(copy: &Restriding<'_>) {
    let elements: usize = copy.axes.iter().map(|axis| axis.size).product();
    let (first, second) = (copy.axes[0], copy.axes[1]);
    let most_bytes = if copy.transposes() { PIECE_BYTES } else { 4 * LEAST_SHARED_WORK };
    let cut = match (2..copy.axes.len()).rfind(|&axis| copy.axes[axis].size > 1) {
        Some(outer) => outer,
        None if elements * copy.bytes > most_bytes => {
            usize::from(if copy.transposes() { second.size > first.size } else { second.size > 1 })
        }
        None => {
            let is_short = first.size < SHORT_LINE && second.size > first.size;
            let axes = if is_short { [second, first] } else { [first, second] };
            // SAFETY: the caller's contract.
            return unsafe {
                match copy.bytes {
                    1 => copy_lines::<u8>(copy, axes),
                    2 => copy_lines::<u16>(copy, axes),
                    4 => copy_lines::<u32>(copy, axes),
                    _ => copy_lines::<u64>(copy, axes),
                }
            };
        }
    };
    let (size, half) = (copy.axes[cut].size, copy.axes[cut].size / 2);
    // SAFETY: the halves share no element of the destination.
    let part = |start, size| move || unsafe { restride(&copy.part(cut, start, size)) };
    let (lower, upper) = (part(0, half), part(half, size - half));
    if elements > 2 * LEAST_SHARED_WORK {
        super::threads::join(lower, upper);
    } else {
        lower();
        upper();
    }
}

/// Only elements are touched, since the gaps between them may be somebody else's.
///
/// # Safety
/// As for [`restride`], with elements of `T` along these axes alone.
unsafe fn copy_lines<T: Copy>(copy: &Restriding<'_>, [line, lines]: [CopiedAxis; 2]) {
    let is_contiguous = [line.from, line.to] == [size_of::<T>() as isize; 2];
    for index in 0..lines.size as isize {
        let from = pointer::<T>(copy.from).wrapping_byte_offset(index * lines.from);
        let to = pointer::<T>(copy.to).wrapping_byte_offset(index * lines.to);
        if is_contiguous {
            // SAFETY: the line is a run of elements on both sides.
            unsafe { from.copy_to_nonoverlapping(to, line.size) };
            continue;
        }
        for x in 0..line.size as isize {
            // SAFETY: both are elements, whose addresses and strides are multiples of their size.
            unsafe { *to.byte_offset(x * line.to) = *from.byte_offset(x * line.from) };
        }
    }
}
