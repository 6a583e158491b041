//! The general reader of whole frames; [`crate::abi::survey`] has the overview.

pub mod bins;
pub mod many;
pub mod search;

use super::group::{Group, element_of};
use super::lanes::pixel_and_channel;
use super::{frame, stepping};
use crate::abi::survey::{Columns, GROUP};
use crate::abi::{Packing, Plane};
use crate::backend::gpu;
use crate::formula::depth::Depths;
use crate::formula::functor::Value;
use crate::formula::order::Key;

/// A thread's share of its frame.
pub struct Walk<'a> {
    columns: &'a Columns,
    first_row: u32,
    first_x: u32,
    rows: u32,
}

/// Hiding the pitch keeps the compiler from widening it ahead of a loop, so an address is one instruction.
#[inline(always)]
fn address(column: u64, image: &Plane, y: u32) -> u64 {
    column + u64::from(y) * u64::from(gpu::recomputed(image.pitch as u32))
}

impl<'a> Walk<'a> {
    /// For the block that is this `part`. It asks the cache for the first rows, and waits for earlier kernels.
    #[inline(always)]
    pub unsafe fn start(columns: &'a Columns, part: u32) -> Self {
        let Columns { src, height, columns_at_once, rows_at_once, depth, .. } = *columns;
        let rank = part * gpu::threads() + gpu::thread();
        let (first_row, first_x) = (rank / columns_at_once.max(1), rank % columns_at_once.max(1));
        let rows =
            if first_row < rows_at_once { (height - first_row).div_ceil(rows_at_once.max(1)) } else { 0 };
        // The lanes that share a sector of 32 bytes each ask for it in another row.
        let bytes = Depths::ALL.select_size(depth, |bytes| bytes) * columns.group;
        let lanes = 32 >> (bytes | 1).ilog2();
        for row in stepping(rank & (lanes - 1), rows.min(4 * lanes), lanes) {
            gpu::prefetch(address(
                src.row(frame(), 0) + u64::from(first_x * bytes),
                &src,
                first_row + row * rows_at_once,
            ));
        }
        gpu::wait_for_earlier_kernels();
        Self { columns, first_row, first_x, rows }
    }

    #[inline(always)]
    pub fn channel(&self) -> u32 {
        pixel_and_channel(gpu::thread(), self.columns.channels).1
    }

    /// Calls `visit` with the bits of `N` samples at a time, and a bit for each that counts. Their depth is among
    /// `depths`.
    #[inline(always)]
    pub unsafe fn for_each<K: Key, const N: usize>(
        &self,
        depths: Depths,
        mut visit: impl FnMut(&[K; N], u32),
    ) {
        let (group, depth) = (self.group(depths), self.columns.depth);
        for x in stepping(self.first_x, self.columns.columns, self.columns.columns_at_once) {
            for first in stepping(0, self.rows, if group > 1 { N as u32 / GROUP } else { N as u32 }) {
                let samples = depths.select_size(
                    depth,
                    #[inline(always)]
                    |bytes| match bytes < 8 && group > 1 {
                        true => self.load::<K, N>(x, first, Packing::samples(bytes, GROUP)),
                        false => self.load::<K, N>(x, first, Packing::samples(bytes, 1)),
                    },
                );
                let present = (1 << ((self.rows - first).min(N as u32) * group).min(N as u32)) - 1u32;
                let left_out = match (self.columns.mask.is_present(), group > 1) {
                    (false, _) => 0,
                    (true, false) => self.left_out::<N, 1>(x, first),
                    (true, true) => self.left_out::<N, GROUP>(x, first),
                };
                visit(&samples, present & !left_out);
            }
        }
    }

    /// [`Columns::group`], as a constant where it is one.
    #[inline(always)]
    fn group(&self, depths: Depths) -> u32 {
        if depths == Depths::of_size(8) { 1 } else { self.columns.group }
    }

    /// The thread's `row`. The last one is read again in place of missing ones, since a branch would keep the loads apart.
    #[inline(always)]
    fn y(&self, row: u32) -> u32 {
        (self.first_row + row * self.columns.rows_at_once).min(self.columns.height - 1)
    }

    /// `N` samples of column `x`, from the thread's `first` row on. It asks the cache for those of two rounds later.
    #[inline(always)]
    unsafe fn load<K: Key, const N: usize>(&self, x: u32, first: u32, packing: Packing) -> [K; N] {
        let (src, rows, len) = (&self.columns.src, N as u32 / packing.len, packing.len as usize);
        let column = src.row(gpu::recomputed(frame()), 0) + u64::from(gpu::recomputed(x) * packing.bytes());
        let lanes = (32 / packing.bytes()).min(rows);
        for ahead in 0..rows / lanes {
            gpu::prefetch(address(
                column,
                src,
                self.y(first + 2 * rows + ahead * lanes + gpu::recomputed(gpu::thread()) % lanes),
            ));
        }
        let (mut loaded, mut samples) = ([[0; 4]; N], [K::zero(); N]);
        for row in 0..rows {
            loaded[row as usize] = gpu::load(address(column, src, self.y(first + row)), packing.bytes());
        }
        for index in 0..N {
            let words = loaded[index / len];
            samples[index] = K::cut(match len {
                1 => element_of(words),
                _ => Group::from_quad(words).get(packing.element_bytes, (index % len) as u32),
            });
        }
        samples
    }

    /// A bit for each of those samples that the mask leaves out. A row has `LEN` of them.
    #[inline(always)]
    unsafe fn left_out<const N: usize, const LEN: u32>(&self, x: u32, first: u32) -> u32 {
        let pixel = pixel_and_channel(gpu::recomputed(x) * LEN, self.columns.channels).0;
        let (column, mut bits) = (self.columns.mask.patch(gpu::recomputed(frame()), pixel, 0), 0);
        for row in 0..N as u32 / LEN {
            let bytes = gpu::load(address(column.address, &column, self.y(first + row)), LEN)[0];
            for index in 0..LEN {
                bits |= u32::from(bytes >> (8 * index) & 0xff == 0) << (row * LEN + index);
            }
        }
        bits
    }

    /// The same with the samples' values. One that does not count is NaN.
    #[inline(always)]
    pub unsafe fn for_each_value(&self, depths: Depths, mut visit: impl FnMut(&[f64; VALUES_AT_ONCE])) {
        self.for_each::<u64, VALUES_AT_ONCE>(depths, |samples, selected| {
            let mut values = [0.0; VALUES_AT_ONCE];
            depths.select(
                self.columns.depth,
                #[inline(always)]
                |depth| (0..VALUES_AT_ONCE).for_each(|row| values[row] = f64::decode(samples[row], depth)),
            );
            (0..VALUES_AT_ONCE)
                .for_each(|row| values[row] = if selected >> row & 1 != 0 { values[row] } else { f64::NAN });
            visit(&values);
        });
    }
}

pub const VALUES_AT_ONCE: usize = 8;
