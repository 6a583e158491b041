//! An image with a mask.

use crate::View;
use crate::api::traits::AsView;

/// An image of which only the pixels with a non-zero mask byte take part.
///
/// The mask has the image's size, and one of its bytes governs all channels of a pixel. What it selects depends on the operation:
///
/// | Operations | Selected pixels | The others |
/// | --- | --- | --- |
/// | Histograms, percentiles, tone range, statistics, Otsu | Are counted | |
/// | Equalize, stretch, matching | Are counted and mapped | **Are mapped too** |
/// | CLAHE | Are counted and enhanced | **Are copied**, or by the continuous rule stretched |
/// | Arithmetic but division, bitwise operations, `copy`, `fill` | Are written | Keep the destination's content, which in a new image is zero |
///
/// ```
/// # use cutone::{Device, HostView, Masked};
/// # let stream = Device::cpu().stream()?;
/// let mut image = stream.upload(HostView::new(&[1u8, 2, 3], (3, 1))?)?;
/// let mask = stream.upload(HostView::new(&[255u8, 0, 1], (3, 1))?)?;
/// assert_eq!(stream.download(stream.copy(Masked::new(&image, &mask))?)?, [1, 0, 3]);
/// stream.fill(Masked::new(&mut image, &mask), 9)?;
/// assert_eq!(stream.download(&image)?, [9, 2, 9]);
/// # Ok::<(), cutone::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Masked<I, M> {
    pub(crate) image: I,
    mask: M,
}

impl<I: AsView, M: AsView<Pixel = u8>> Masked<I, M> {
    /// The operation that receives it checks that the two fit together.
    pub fn new(image: I, mask: M) -> Self {
        Self { image, mask }
    }

    pub(crate) fn parts(&self) -> (&I, View<'_, u8>) {
        (&self.image, self.mask.as_view())
    }

    pub(crate) fn parts_mut(&mut self) -> (&mut I, View<'_, u8>) {
        (&mut self.image, self.mask.as_view())
    }
}
