//! Conversion between colour models.

use cutone_kernels::formula::color::Conversion;
use cutone_kernels::formula::depth::Depth;

use super::{Call, Operation, copy, pick_channels};
use crate::job::ColorModel;
use crate::layout::PixelType;
use crate::{Error, Result};

/// [`Stream::convert_color`](crate::Stream::convert_color).
pub fn convert_color(from: ColorModel, to: ColorModel) -> impl Operation {
    Recoloring { from, to }
}

struct Recoloring {
    from: ColorModel,
    to: ColorModel,
}

impl Operation for Recoloring {
    fn run(&self, call: Call<'_>) -> Result<()> {
        use ColorModel::{Bgr, Gray, Hsv, Lab, Rgb, YCrCb};
        let Call { backend, pixel_type, .. } = call;
        if self.from == Gray {
            pixel_type.check("source", PixelType::BYTES)?;
        } else if !matches!(pixel_type, PixelType { depth: Depth::U8, channels: 3 | 4 }) {
            return Err(pixel_type.mismatch("source", "[u8; 3] or [u8; 4]"));
        }
        let conversion = match (self.from, self.to) {
            (from, to) if from == to => return copy().run(call.without_mask()?),
            (Gray, Rgb | Bgr) => return pick_channels(&[0; 3]).run(call),
            (Rgb | Bgr, Rgb | Bgr) => return pick_channels(&[2, 1, 0, 3][..pixel_type.channels]).run(call),
            (Rgb | Bgr, Gray) => Conversion::ToGray,
            (Rgb | Bgr, Hsv) => Conversion::ToHsv,
            (Rgb | Bgr, Lab) => Conversion::ToLab,
            (Rgb | Bgr, YCrCb) => Conversion::ToYCrCb,
            (Hsv, Rgb | Bgr) => Conversion::FromHsv,
            (Lab, Rgb | Bgr) => Conversion::FromLab,
            (YCrCb, Rgb | Bgr) => Conversion::FromYCrCb,
            _ => {
                return Err(Error::Unsupported {
                    what: "a colour conversion with neither end in RGB or BGR",
                });
            }
        };
        let target = call.target(if self.to == Gray { PixelType::BYTES } else { pixel_type })?;
        backend.recolor(target, conversion, self.from == Bgr || self.to == Bgr)
    }
}
