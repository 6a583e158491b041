//! Lists of pictures of different sizes.

use std::borrow::Borrow;

use crate::api::pixel::depth_of;
use crate::api::traits::{AsViewMut, MaybeMasked, MaybeMaskedMut, Tone};
use crate::{ClaheRule, Equalize, Image, Pixel, Result, Stream, ops};

/// # Lists
///
/// Each entry is one picture of any size, perhaps [masked](crate::Masked), and gets the result that it would alone. A GPU
/// takes the whole list in two or three launches, and one more for each picture whose own range it has to find. The
/// list itself is uploaded, so the call cannot be captured in a graph.
///
/// # Errors
/// Those of a single picture, or an entry has several. Nothing is written unless all entries pass.
impl Stream {
    /// [`clahe_with`](Self::clahe_with) for each picture. The rule's [clip limits](ClaheRule::clip_limits) and its
    /// range on the device have a frame for each.
    ///
    /// ```
    /// # use cutone::{Clahe, ClaheRule, Device, Image};
    /// # let stream = Device::cpu().stream()?;
    /// let photos = [stream.zeros::<u8>((500, 375))?, stream.zeros((333, 500))?];
    /// let rule = ClaheRule::from(Clahe::new()).clip_limits(&[1.5, 3.5]);
    /// let enhanced: Vec<Image<u8>> = stream.clahe_each(&photos, rule)?;
    /// assert_eq!(enhanced[1].shape(), photos[1].shape());
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn clahe_each<'a, Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        pictures: impl IntoIterator<Item: MaybeMasked<Pixel = P>>,
        rule: impl Into<ClaheRule<'a>>,
    ) -> Result<Vec<Image<Q>>> {
        self.run_each_new(ops::clahe(rule, depth_of::<Q>()), pictures)
    }

    /// [`clahe_each`](Self::clahe_each) into a destination for each picture.
    pub fn clahe_each_into<'a, Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        pictures: impl IntoIterator<Item: MaybeMasked<Pixel = P>>,
        rule: impl Into<ClaheRule<'a>>,
        dsts: impl IntoIterator<Item: AsViewMut<Pixel = Q>>,
    ) -> Result<()> {
        self.run_each_into(ops::clahe(rule, depth_of::<Q>()), pictures, dsts)
    }

    /// [`clahe_each`](Self::clahe_each) in place.
    pub fn clahe_each_in_place<'a, P: Pixel<Sample: Tone>>(
        &self,
        pictures: impl IntoIterator<Item: MaybeMaskedMut<Pixel = P>>,
        rule: impl Into<ClaheRule<'a>>,
    ) -> Result<()> {
        self.run_each_in_place(ops::clahe(rule, depth_of::<P>()), pictures)
    }

    /// [`equalize`](Self::equalize) for each picture.
    pub fn equalize_each<P: Pixel<Sample: Tone>>(
        &self,
        pictures: impl IntoIterator<Item: MaybeMasked<Pixel = P>>,
        settings: impl Borrow<Equalize>,
    ) -> Result<Vec<Image<P>>> {
        self.run_each_new(ops::equalize(settings.borrow().clone()), pictures)
    }

    /// [`equalize_each`](Self::equalize_each) into a destination for each picture.
    pub fn equalize_each_into<P: Pixel<Sample: Tone>>(
        &self,
        pictures: impl IntoIterator<Item: MaybeMasked<Pixel = P>>,
        settings: impl Borrow<Equalize>,
        dsts: impl IntoIterator<Item: AsViewMut<Pixel = P>>,
    ) -> Result<()> {
        self.run_each_into(ops::equalize(settings.borrow().clone()), pictures, dsts)
    }

    /// [`equalize_each`](Self::equalize_each) in place.
    pub fn equalize_each_in_place<P: Pixel<Sample: Tone>>(
        &self,
        pictures: impl IntoIterator<Item: MaybeMaskedMut<Pixel = P>>,
        settings: impl Borrow<Equalize>,
    ) -> Result<()> {
        self.run_each_in_place(ops::equalize(settings.borrow().clone()), pictures)
    }
}
