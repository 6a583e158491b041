//! The general reader of whole frames; [`crate::abi::survey`] has the overview.

pub mod bins;
pub mod search;

use super::group::load_single;
use super::lanes::pixel_and_channel;
use super::{frame, stepping};
use crate::abi::survey::Columns;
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
        let Columns { src, height, samples_at_once, rows_at_once, depth, .. } = *columns;
        let rank = part * gpu::threads() + gpu::thread();
        let (first_row, first_x) = (rank / samples_at_once.max(1), rank % samples_at_once.max(1));
        let rows =
            if first_row < rows_at_once { (height - first_row).div_ceil(rows_at_once.max(1)) } else { 0 };
        // The lanes that share a sector of 32 bytes each ask for it in another row.
        let (bytes, lanes) = Depths::ALL.select_size(depth, |bytes| (bytes, 32 / bytes));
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
        let Columns { src, mask, height, rows_at_once, depth, .. } = *self.columns;
        for x in stepping(self.first_x, self.columns.row_samples, self.columns.samples_at_once) {
            let mask_column = mask.row(frame(), 0) + u64::from(pixel_and_channel(x, self.columns.channels).0);
            for first in stepping(0, self.rows, N as u32) {
                // The last row is read again in place of missing ones, since a branch would keep the loads apart.
                let top = self.first_row + first * rows_at_once;
                let y = |row: usize| (top + row as u32 * rows_at_once).min(height - 1);
                let mut samples = [K::zero(); N];
                depths.select_size(
                    depth,
                    #[inline(always)]
                    |bytes| {
                        let column = src.row(frame(), 0) + u64::from(x * bytes);
                        let lanes = (32 / bytes).min(N as u32);
                        for ahead in 0..N as u32 / lanes {
                            gpu::prefetch(address(
                                column,
                                &src,
                                y((2 * N as u32 + ahead * lanes + gpu::thread() % lanes) as usize),
                            ));
                        }
                        for row in 0..N {
                            samples[row] = K::cut(load_single(
                                address(column, &src, y(row)),
                                Packing::samples(bytes, 1),
                            ));
                        }
                    },
                );
                let mut selected = (1 << (self.rows - first).min(N as u32)) - 1u32;
                if mask.is_present() {
                    for row in 0..N {
                        selected &=
                            !(u32::from(gpu::load(address(mask_column, &mask, y(row)), 1)[0] == 0) << row);
                    }
                }
                visit(&samples, selected);
            }
        }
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
