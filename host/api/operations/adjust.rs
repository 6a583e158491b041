//! A chain of tone steps.

use std::borrow::Borrow;

use crate::api::traits::{AsViewMut, MaybeMasked, MaybeMaskedMut, Tone};
use crate::{Adjust, Image, Pixel, Result, Sample, Stream, ops};

/// # Chains of tone steps
///
/// The steps follow each other as separate calls would, with torchvision's results, but the pixels are written once. They are
/// also read once, and again for each measure that cannot be carried through tables. Three channels are RGB. A
/// [mask](crate::Masked) selects the pixels that are measured, and all are mapped.
///
/// # Errors
/// There are more than eight steps, an amount is out of range, a step needs colours that the source lacks, or the result is
/// neither of the source's type nor of `f16`, `bf16` or `f32`.
impl Stream {
    /// Changes each frame of `u8`, `u16` or floats by its steps. A float result of integers runs from 0 to 1.
    ///
    /// ```
    /// # use cutone::{Adjust, Device, HostView, Image, Step};
    /// # let stream = Device::cpu().stream()?;
    /// let photo = stream.upload(HostView::new(&[[200u8, 100, 0], [10, 20, 30]], (2, 1))?)?;
    /// let changed: Image<[u8; 3]> = stream.adjust(&photo, Adjust::new(&[Step::Brightness, Step::Hue], &[1.5, 0.5]))?;
    /// assert_eq!(stream.download(&changed)?, [[0, 105, 255], [45, 30, 15]]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn adjust<'a, Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel<Sample: Tone>>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        settings: impl Borrow<Adjust<'a>>,
    ) -> Result<Image<Q>> {
        self.run_new(ops::adjust(settings.borrow().clone(), Q::Sample::DEPTH), src)
    }

    /// [`adjust`](Self::adjust) into `dst`.
    pub fn adjust_into<'a, Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel<Sample: Tone>>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        settings: impl Borrow<Adjust<'a>>,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.run_into(ops::adjust(settings.borrow().clone(), None), src, dst)
    }

    /// [`adjust`](Self::adjust) in place.
    pub fn adjust_in_place<'a, P: Pixel<Sample: Tone>>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        settings: impl Borrow<Adjust<'a>>,
    ) -> Result<()> {
        self.run_in_place(ops::adjust(settings.borrow().clone(), None), image)
    }
}
