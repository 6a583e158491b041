//! Applies a bitwise functor to a word of samples at once.

use super::{FrameFunctor, Method};
use crate::device::group::Group;
use crate::device::lanes::Lanes;
use crate::formula::bitwise::Bits;
use crate::formula::functor::Functor;

/// All operands have samples of one size.
pub struct Words;

impl<F: Functor<N, Value = u64, Constants: Bits>, const N: usize> Method<F, N> for Words {
    type Lane = F::Constants;

    #[inline(always)]
    fn lane(work: &FrameFunctor<F, N>, channel: u32) -> F::Constants {
        work.constants(channel)
    }

    #[inline(always)]
    unsafe fn of_single(work: &FrameFunctor<F, N>, constants: F::Constants, samples: [u64; N]) -> u64 {
        work.functor.apply(constants, samples, work.row)
    }

    #[inline(always)]
    unsafe fn of_group(work: &FrameFunctor<F, N>, lanes: &Lanes<F::Constants>, groups: [Group; N]) -> Group {
        let mut result = Group::from_fn(
            work.signature.packing(work.result_bytes()),
            #[inline(always)]
            |index| lanes.at(index).to_bits(),
        );
        for word in 0..result.words.len() {
            let mut words = [0; N];
            for input in 0..N {
                words[input] = groups[input].words[word].into();
            }
            result.words[word] =
                work.functor.apply(Bits::from_bits(result.words[word].into()), words, work.row) as u32;
        }
        result
    }
}
