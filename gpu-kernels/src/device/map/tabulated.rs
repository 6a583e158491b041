//! Turns a functor of one 8-bit input into a table in shared memory.

use super::{FrameFunctor, Method};
use crate::abi::map::table_bytes;
use crate::backend::gpu;
use crate::device::group::{Group, words_of};
use crate::device::lanes::Lanes;
use crate::device::{block_share, stepping};
use crate::formula::functor::Functor;

/// The result's depths have samples of one size. Only filling the table depends on more than that.
pub struct Tabulated;

impl<F: Functor<1>> Method<F, 1> for Tabulated {
    /// The address of the channel's table.
    type Lane = u32;

    #[inline(always)]
    unsafe fn prepare(work: &FrameFunctor<F, 1>, channels: u32) {
        for channel in stepping(0, if work.functor.varies_by_channel() { channels } else { 1 }, 1) {
            let (constants, bytes) = (work.constants(channel), work.result_bytes());
            for value in block_share(256) {
                let at = gpu::shared_memory() + table_bytes(channel, bytes) + value * bytes;
                gpu::store_shared(at, bytes, words_of(work.compute(constants, [value.into()])));
            }
        }
        gpu::barrier();
    }

    #[inline(always)]
    fn lane(work: &FrameFunctor<F, 1>, channel: u32) -> u32 {
        let table = if work.functor.varies_by_channel() { channel } else { 0 };
        gpu::shared_memory() + table_bytes(table, work.result_bytes())
    }

    #[inline(always)]
    unsafe fn of_single(work: &FrameFunctor<F, 1>, table: u32, [sample]: [u64; 1]) -> u64 {
        let [low, high, ..] =
            gpu::load_shared(table + sample as u32 * work.result_bytes(), work.result_bytes());
        u64::from(low) | u64::from(high) << 32
    }

    #[inline(always)]
    unsafe fn of_group(work: &FrameFunctor<F, 1>, tables: &Lanes<u32>, [group]: [Group; 1]) -> Group {
        Group::from_fn(
            work.signature.packing(work.result_bytes()),
            #[inline(always)]
            |index| Self::of_single(work, tables.at(index), [group.get(1, index)]),
        )
    }
}
