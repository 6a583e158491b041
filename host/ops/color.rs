//! Conversion between colour models.

use cutone_kernels::formula::color::Conversion;
use cutone_kernels::formula::depth::Depth;

use super::channels::{picking, regroup};
use super::{Call, ChannelUse, Form, Operation, Outline, Subject};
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

enum Step {
    Copy,
    Pick(&'static [usize]),
    Convert(Conversion),
}

impl Recoloring {
    /// For a source of so many `channels`, which suit its model.
    fn step(&self, channels: usize) -> Result<Step> {
        use ColorModel::{Bgr, Gray, Hsv, Lab, Rgb, YCrCb};
        Ok(Step::Convert(match (self.from, self.to) {
            (from, to) if from == to => return Ok(Step::Copy),
            (Gray, Rgb | Bgr) => return Ok(Step::Pick(&[0; 3])),
            (Rgb | Bgr, Rgb | Bgr) => return Ok(Step::Pick(&[2, 1, 0, 3][..channels])),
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
        }))
    }
}

impl Operation for Recoloring {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        let pixels = src.pixel_type;
        if self.from == ColorModel::Gray {
            pixels.check("source", PixelType::BYTES)?;
        } else if !matches!(pixels, PixelType { depth: Depth::U8, channels: 3 | 4 }) {
            return Err(pixels.mismatch("source", "[u8; 3] or [u8; 4]"));
        }
        let mixed =
            |result, form| Outline { form, channels: ChannelUse::Mixed, ..Outline::per_pixel(result) };
        match self.step(pixels.channels)? {
            Step::Copy => Ok(Outline { is_copy: true, ..Outline::per_pixel(pixels) }),
            Step::Pick(picks) => picking(src, pixels.channels, picks.iter().copied(), Form::Image),
            Step::Convert(Conversion::ToGray) => Ok(mixed(PixelType::BYTES, Form::Gray)),
            Step::Convert(_) => Ok(mixed(pixels, Form::Image)),
        }
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        let is_blue_first = [self.from, self.to].contains(&ColorModel::Bgr);
        match self.step(call.all_channels)? {
            Step::Copy => call.backend.copy(call.target),
            Step::Pick(picks) => regroup(call, |channel| picks[channel], None),
            Step::Convert(conversion) => {
                call.backend.recolor(call.target, call.planes[0], conversion, is_blue_first)
            }
        }
    }
}
