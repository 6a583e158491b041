//! Linear conversion between depths.

use cutone_kernels::formula::arithmetic::Linear;
use cutone_kernels::formula::depth::{Depth, Depths};

use super::operands::per_channel;
use super::{Call, Operation};
use crate::Result;
use crate::job::{Map, SOURCE};

/// [`Stream::convert_scale`](crate::Stream::convert_scale), with a result of this `depth`. Each slice has one
/// number for all channels or one for each.
pub fn convert_scale<'a>(alpha: &'a [f64], beta: &'a [f64], depth: Depth) -> impl Operation {
    Conversion { alpha, beta, depth }
}

struct Conversion<'a> {
    alpha: &'a [f64],
    beta: &'a [f64],
    depth: Depth,
}

impl Operation for Conversion<'_> {
    fn run(&self, call: Call<'_>) -> Result<()> {
        use Depth::{F32, F64, I32};
        let Call { backend, pixel_type, .. } = call;
        call.check_depth(Depths::NUMBERS)?;
        let alpha = per_channel("alphas for the image's channels", self.alpha, pixel_type.channels)?;
        let beta = per_channel("betas for the image's channels", self.beta, pixel_type.channels)?;
        let target = call.target(pixel_type.with_depth(self.depth))?;
        // The working types are OpenCV's.
        if matches!((pixel_type.depth, self.depth), (_, F64) | (I32 | F64, I32) | (F64, F32)) {
            backend.map(target, Map::new(Linear { alpha, beta }, [SOURCE]))
        } else {
            let [alpha, beta] = [alpha, beta].map(|numbers| numbers.map(|number| number as f32));
            backend.map(target, Map::new(Linear { alpha, beta }, [SOURCE]))
        }
    }
}
