//! Applies a functor to each sample.

use super::{FrameFunctor, Method};
use crate::abi::Packing;
use crate::device::group::Group;
use crate::device::lanes::Lanes;
use crate::formula::depth::{Depth, Depths};
use crate::formula::functor::{Found, Functor, Value};

/// An operand whose depth is known only at run time is converted a group at a time, to or from the working type.
pub struct Direct;

/// The depth in which the samples of such an operand meet the functor.
#[inline(always)]
fn constant_depth<V: Value>(depths: Depths, depth: Depth) -> Depth {
    if depths.len() == 1 {
        depths.select(
            depth,
            #[inline(always)]
            |only| only,
        )
    } else {
        V::NATIVE
    }
}

#[inline(always)]
fn convert<V: Value>(group: Group, len: u32, from: Depth, to: Depth) -> Group {
    Group::from_fn(
        Packing::samples(to.bytes() as u32, len),
        #[inline(always)]
        |index| V::decode(group.get(from.bytes() as u32, index), from).encode(to),
    )
}

#[cfg_attr(target_arch = "nvptx64", inline(always))]
fn to_working_type<V: Value>(group: Group, len: u32, depths: Depths, depth: Depth) -> Group {
    depths.select(
        depth,
        #[inline(always)]
        |from| convert::<V>(group, len, from, V::NATIVE),
    )
}

#[cfg_attr(target_arch = "nvptx64", inline(always))]
fn from_working_type<V: Value>(group: Group, len: u32, depths: Depths, depth: Depth) -> Group {
    depths.select(
        depth,
        #[inline(always)]
        |to| convert::<V>(group, len, V::NATIVE, to),
    )
}

impl<F: Functor<N>, const N: usize> Method<F, N> for Direct {
    type Lane = F::Constants;

    #[inline(always)]
    fn lane(work: &FrameFunctor<F, N>, channel: u32) -> F::Constants {
        work.constants(channel)
    }

    #[inline(always)]
    unsafe fn of_single(work: &FrameFunctor<F, N>, constants: F::Constants, samples: [u64; N]) -> u64 {
        work.compute(constants, samples)
    }

    #[inline(always)]
    unsafe fn of_group(
        work: &FrameFunctor<F, N>,
        lanes: &Lanes<F::Constants>,
        mut groups: [Group; N],
    ) -> Group {
        let (signature, mut depths) = (&work.signature, work.inputs);
        for input in 0..N {
            let possible = signature.inputs[input];
            if possible.len() > 1 {
                groups[input] =
                    to_working_type::<F::Value>(groups[input], signature.len, possible, depths[input]);
            }
            depths[input] = constant_depth::<F::Value>(possible, depths[input]);
        }
        let result_depth = constant_depth::<F::Value>(signature.result, work.result);
        let result = work.functor.specialize(
            #[inline(always)]
            |functor| {
                // Through the two steps below, other functors compile to loops that are up to 7% slower.
                if !F::SEARCHES {
                    return Group::from_fn(
                        signature.packing(result_depth.bytes() as u32),
                        #[inline(always)]
                        |index| {
                            let mut values = [F::Value::default(); N];
                            for input in 0..N {
                                let depth = depths[input];
                                values[input] =
                                    Value::decode(groups[input].get(depth.bytes() as u32, index), depth);
                            }
                            functor.apply(lanes.at(index), values, work.row).encode(result_depth)
                        },
                    );
                }
                let values = |index| {
                    let mut values = [F::Value::default(); N];
                    for input in 0..N {
                        let depth = depths[input];
                        values[input] = Value::decode(groups[input].get(depth.bytes() as u32, index), depth);
                    }
                    values
                };
                let mut found = [Found::default(); size_of::<Group>()];
                for index in 0..signature.len {
                    found[index as usize] = functor.search(lanes.at(index), values(index), work.row);
                }
                Group::from_fn(
                    signature.packing(result_depth.bytes() as u32),
                    #[inline(always)]
                    |index| {
                        functor
                            .go_on(lanes.at(index), values(index), found[index as usize], work.row)
                            .encode(result_depth)
                    },
                )
            },
        );
        if signature.result.len() == 1 {
            return result;
        }
        from_working_type::<F::Value>(result, signature.len, signature.result, work.result)
    }
}
