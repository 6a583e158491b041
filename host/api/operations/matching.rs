//! Histogram matching.

use std::borrow::Borrow;

use crate::api::traits::{AsViewMut, MaybeMasked, MaybeMaskedMut, Reference, Wanted};
use crate::layout::PixelType;
use crate::ops::{Distribution, Match};
use crate::{Error, Image, Matching, Pixel, Result, Stream};

fn matching<'a, P: Pixel>(stream: &Stream, wanted: Wanted<'a>, settings: &Matching) -> Result<Match<'a>> {
    let wanted = match wanted {
        Wanted::Image(image, mask) => Distribution::Image(image.into(), mask.map(Into::into)),
        Wanted::Histogram(_) if !PixelType::of::<P>().is_countable() => {
            return Err(Error::Unsupported {
                what: "a histogram as the reference of floats or wide integers",
            });
        }
        Wanted::Histogram(histogram) => Distribution::Counts(histogram.of_each_value::<P>(stream)?.into()),
    };
    Ok(Match { wanted, settings: settings.clone() })
}

/// # Histogram matching
impl Stream {
    /// Gives each channel the distribution of a reference: an image of any size, perhaps
    /// [masked](crate::Masked), or the [`calc_hist`](Self::calc_hist) of one.
    ///
    /// A value becomes the lowest one that has at least the same share of the reference at or below it. Floats and wide
    /// integers follow a curve of 4,096 bins, within which they stay apart. A mask on
    /// either image selects what is counted in it, and if one selects nothing the frame is kept.
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let frame = stream.upload(HostView::new(&[1u8, 2, 3, 4], (2, 2))?)?;
    /// let reference = stream.upload(HostView::new(&[50u8, 200], (2, 1))?)?;
    /// assert_eq!(stream.download(stream.match_histogram(&frame, &reference)?)?, [50, 50, 200, 200]);
    ///
    /// let kept = stream.calc_hist(&reference)?;
    /// assert_eq!(stream.download(stream.match_histogram(&frame, &kept)?)?, [50, 50, 200, 200]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn match_histogram<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        reference: impl Reference<P>,
    ) -> Result<Image<P>> {
        self.match_histogram_with(src, reference, Matching::new())
    }

    /// [`match_histogram`](Self::match_histogram) into `dst`.
    pub fn match_histogram_into<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        reference: impl Reference<P>,
        dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        self.match_histogram_with_into(src, reference, Matching::new(), dst)
    }

    /// [`match_histogram`](Self::match_histogram) in place.
    pub fn match_histogram_in_place<P: Pixel>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        reference: impl Reference<P>,
    ) -> Result<()> {
        self.match_histogram_with_in_place(image, reference, Matching::new())
    }

    /// [`match_histogram`](Self::match_histogram) with settings.
    ///
    /// ```
    /// # use cutone::{Device, HostView, Matching};
    /// # let stream = Device::cpu().stream()?;
    /// let layer = stream.upload(HostView::new(&[[1u8, 128], [2, 255]], (2, 1))?)?;
    /// let reference = stream.upload(HostView::new(&[[50u8, 255], [200, 255]], (2, 1))?)?;
    /// let matched = stream.match_histogram_with(&layer, &reference, Matching::new().keep_alpha(true))?;
    /// assert_eq!(stream.download(&matched)?, [[50, 128], [200, 255]]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn match_histogram_with<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        reference: impl Reference<P>,
        settings: impl Borrow<Matching>,
    ) -> Result<Image<P>> {
        self.run_new(matching::<P>(self, reference.wanted(), settings.borrow())?, src)
    }

    /// [`match_histogram_with`](Self::match_histogram_with) into `dst`.
    pub fn match_histogram_with_into<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        reference: impl Reference<P>,
        settings: impl Borrow<Matching>,
        dst: impl AsViewMut<Pixel = P>,
    ) -> Result<()> {
        self.run_into(matching::<P>(self, reference.wanted(), settings.borrow())?, src, dst)
    }

    /// [`match_histogram_with`](Self::match_histogram_with) in place.
    pub fn match_histogram_with_in_place<P: Pixel>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        reference: impl Reference<P>,
        settings: impl Borrow<Matching>,
    ) -> Result<()> {
        self.run_in_place(matching::<P>(self, reference.wanted(), settings.borrow())?, image)
    }
}
