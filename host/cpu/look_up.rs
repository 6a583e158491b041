//! Sends samples through a table. Scalar loads beat a vector's gather, so this has its own loop.

use std::array;

use bytemuck::{Pod, bytes_of_mut, cast_slice, cast_slice_mut};
use cutone_kernels::formula::depth::{Depth, Depths};

use super::runs::{RUN, share_out};
use super::vectors::look_up_leading;
use crate::job::{SOURCE, Target};
use crate::layout::PixelType;
use crate::runtime::Region;

/// `tables` has a row of entries for each frame, or one for all.
pub fn look_up(target: Target<'_>, tables: Region<'_>) {
    let index = target.src().pixel_type.depth;
    share_out(target, [SOURCE], &|runs| {
        let table = tables.row(runs.frame(), 0);
        let mut keys = [0u64; RUN];
        runs.for_each_long(&mut |[src], dst| {
            if Depths::UNSIGNED.contains(index) {
                return apply_table(table, tables.pixel_type, index, src, dst);
            }
            // The lowest value has the first entry.
            let keys = &mut bytes_of_mut(&mut keys)[..src.len()];
            keys.copy_from_slice(src);
            keys.chunks_exact_mut(index.bytes()).for_each(|key| key[index.bytes() - 1] ^= 0x80);
            apply_table(table, tables.pixel_type, index, keys, dst);
        });
    });
}

/// `src` has unsigned samples of the size of the `index` depth. Those beyond the `table` get its last `entry`.
pub fn apply_table(table: &[u8], entry: PixelType, index: Depth, src: &[u8], dst: &mut [u8]) {
    match (index.bytes() == 1, entry.sample_bytes()) {
        (true, 1) if entry.channels == 1 && table.len() >= 256 => {
            let done = look_up_leading(table, src, dst);
            by_columns::<u8, u8, 1>(table, &src[done..], &mut dst[done..]);
        }
        (true, 1) => by_types::<u8, u8>(table, entry.channels, src, dst),
        (true, 2) => by_types::<u8, u16>(table, entry.channels, src, dst),
        (true, 4) => by_types::<u8, u32>(table, entry.channels, src, dst),
        (true, _) => by_types::<u8, u64>(table, entry.channels, src, dst),
        (false, 1) => by_types::<u16, u8>(table, entry.channels, src, dst),
        (false, 2) => by_types::<u16, u16>(table, entry.channels, src, dst),
        (false, 4) => by_types::<u16, u32>(table, entry.channels, src, dst),
        (false, _) => by_types::<u16, u64>(table, entry.channels, src, dst),
    }
}

fn by_types<S: Pod + Into<usize>, D: Pod>(table: &[u8], columns: usize, src: &[u8], dst: &mut [u8]) {
    let (table, src, dst) = (cast_slice(table), cast_slice(src), cast_slice_mut(dst));
    match columns {
        1 => by_columns::<S, D, 1>(table, src, dst),
        2 => by_columns::<S, D, 2>(table, src, dst),
        3 => by_columns::<S, D, 3>(table, src, dst),
        _ => by_columns::<S, D, 4>(table, src, dst),
    }
}

fn by_columns<S: Copy + Into<usize>, D: Copy, const COLUMNS: usize>(table: &[D], src: &[S], dst: &mut [D]) {
    let (entries, values) = (table.as_chunks::<COLUMNS>().0, 1 << (8 * size_of::<S>()));
    let pixels = dst.as_chunks_mut::<COLUMNS>().0.iter_mut().zip(src.as_chunks::<COLUMNS>().0);
    // Either length rules out every bounds check in its loop.
    if let Some(entries) = entries.get(..values) {
        pixels.for_each(|(dst, src)| *dst = array::from_fn(|column| entries[src[column].into()][column]));
    } else if let Some(last) = entries.len().checked_sub(1) {
        pixels.for_each(|(dst, src)| {
            *dst = array::from_fn(|column| entries[last.min(src[column].into())][column])
        });
    }
}
