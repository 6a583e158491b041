//! The arrays of a call: whether they may be used together, and the images that they make.

use cutone::RawImage;
use cutone::dynamic::PixelType;

use crate::dlpack::Lease;
use crate::errors::{Result, wrong_type, wrong_value};
use crate::tensor::{Axis, Tensor};

/// What an operation can do with planar channels.
const EACH_PLANE: u8 = 1;
const PLANAR_COLOR: u8 = 2;
const ONLY_PLANES: u8 = 3;

pub struct Borrowed {
    pub tensor: Tensor,
    pub axes: [Axis; 4],
    pub lease: Option<Lease>,
    /// Its framework may reuse it on another stream than the call's.
    pub must_be_held: bool,
}

fn device_name(gpu: Option<usize>) -> String {
    gpu.map_or("the host".into(), |ordinal| format!("GPU {ordinal}"))
}

/// Its sources, as many results, and then all others.
pub struct Arrays {
    pub all: Vec<Borrowed>,
    pub pictures: usize,
}

impl Arrays {
    /// Whether the call is in place. `None` if a result is an array that is also read in another way.
    pub fn check_sharing(&self, are_results_new: bool) -> Result<Option<bool>> {
        let (home, results) = (self.all[0].tensor.gpu, self.pictures..2 * self.pictures);
        if let Some(other) = self.all.iter().find(|array| array.tensor.gpu != home) {
            return wrong_value(format!(
                "an array is on {}, but the image is on {}",
                device_name(other.tensor.gpu),
                device_name(home)
            ));
        }
        if self.all[..results.end].iter().any(|array| array.tensor.is_bool) {
            return wrong_type("only a mask can be of bool: view the image as uint8");
        }
        let (mut in_place, mut is_read_too) = (0, false);
        for result in results.clone().filter(|_| !are_results_new) {
            let out = &self.all[result].tensor;
            if out.is_read_only
                || (out.bytes() > 0 && out.axes.iter().any(|axis| axis.size > 1 && axis.stride == 0))
            {
                return wrong_value("`out` is read-only, or broadcast");
            }
            for (index, Borrowed { tensor, .. }) in
                self.all.iter().enumerate().filter(|(index, _)| *index != result)
            {
                if out.is_same_view(tensor) && !results.contains(&index) {
                    in_place += usize::from(index + self.pictures == result);
                    is_read_too |= index + self.pictures != result;
                } else if out.bytes() > 0 && out.may_overlap(tensor) {
                    return wrong_value(
                        "`out` partly overlaps another array: it must be the same view, or apart",
                    );
                }
            }
        }
        Ok((!is_read_too && in_place % self.pictures == 0).then_some(in_place > 0))
    }

    /// Each array as an image, and the frames that a picture of the source has become. `None` if one needs a copy.
    pub fn images(
        &self,
        planar: u8,
        dense: Option<[usize; 4]>,
        is_list: bool,
    ) -> Option<(Vec<(RawImage, PixelType)>, usize)> {
        let Borrowed { tensor, axes: source @ [frames, .., channels], .. } = &self.all[0];
        let is_planar = planar == ONLY_PLANES || tensor.image(*source, false).is_none();
        let may_be_planar = planar >= PLANAR_COLOR || (planar == EACH_PLANE && !is_list);
        // Counts and statistics have a row, or a part of the only row, for each channel.
        let dense = dense.map(|size| match (size, channels.size.max(1)) {
            _ if !is_planar || planar != EACH_PLANE => size,
            ([width, 1, frames, _], planes) => [width / planes, 1, frames * planes, 1],
            ([width, _, frames, _], planes) => [width, 1, frames * planes, 1],
        });
        let image = |(index, Borrowed { tensor, axes, .. }): (usize, &Borrowed)| match dense {
            Some([width, height, frames, channels]) if index == self.pictures => {
                let raw = RawImage::new(
                    tensor.address,
                    (width, height, frames),
                    width * channels * tensor.depth.bytes(),
                );
                let is_whole = tensor.bytes() == 0
                    || (tensor.is_contiguous() && tensor.bytes() == raw.frame_stride * frames);
                is_whole.then_some((raw, PixelType::new(tensor.depth, channels)))
            }
            _ => {
                // The planes of a batch take only an operand of as many, or one plane for all.
                let planes = [axes[0].size, axes[3].size];
                let fits = planes == [frames.size, channels.size]
                    || (planes[1] == 1 && (planes[0] == 1 || planar == PLANAR_COLOR));
                let is_whole_result = index >= 2 * self.pictures || axes[3].size == channels.size;
                tensor
                    .image(*axes, is_planar)
                    .filter(|_| !is_planar || (may_be_planar && fits && is_whole_result))
            }
        };
        Some((
            self.all.iter().enumerate().map(image).collect::<Option<_>>()?,
            if is_planar { channels.size } else { 1 },
        ))
    }
}
