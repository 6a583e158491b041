//! Linear conversion between depths.

use cutone_kernels::formula::arithmetic::Linear;
use cutone_kernels::formula::depth::Depth;

use super::{Call, Operation, Outline, Subject};
use crate::Result;
use crate::job::{Map, SOURCE};
use crate::pixel_type::is_float;

/// [`Stream::convert_scale`](crate::Stream::convert_scale), with a result of this `depth`. Each slice has one
/// number for all channels or one for each.
pub fn convert_scale<'a>(
    alpha: &'a [f64],
    beta: &'a [f64],
    depth: impl Into<Option<Depth>>,
) -> impl Operation {
    Scaling { alpha, beta, depth: depth.into() }
}

struct Scaling<'a> {
    alpha: &'a [f64],
    beta: &'a [f64],
    depth: Option<Depth>,
}

impl Operation for Scaling<'_> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        Outline::per_pixel(src.result(self.depth))
            .with_list(src, "alphas for the image's channels", self.alpha.len())?
            .with_list(src, "betas for the image's channels", self.beta.len())
            .map(Outline::by_numbers)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        use Depth::{F64, I32, I64, U32};
        let (alpha, beta) = (call.listed(self.alpha), call.listed(self.beta));
        let (depths, Call { backend, target, .. }) = ((call.pixel_type().depth, call.result().depth), call);
        // The working types are OpenCV's.
        if matches!(depths, (U32 | I64, _) | (_, U32 | I64 | F64) | (I32 | F64, I32))
            || (depths.0 == F64 && is_float(depths.1))
        {
            backend.map(target, Map::new(Linear { alpha, beta }, [SOURCE]))
        } else {
            let [alpha, beta] = [alpha, beta].map(|numbers| numbers.map(|number| number as f32));
            backend.map(target, Map::new(Linear { alpha, beta }, [SOURCE]))
        }
    }
}
