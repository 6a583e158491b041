//! The three histograms.

use crate::api::traits::{Countable, HistRangeSample, MaybeMasked, PerChannel};
use crate::layout::PixelType;
use crate::ops::HistogramKind;
use crate::{Error, EvenBins, Histogram, Levels, Pixel, Result, Stream};

/// # Histograms
///
/// Each channel of each frame is counted by itself, exactly. A [mask](crate::Masked) selects the pixels. A frame
/// must have fewer than 2^32 of them.
impl Stream {
    /// A count for each value: 256 per channel for 8 bits, and 65,536 for 16, from the lowest value up.
    ///
    /// ```
    /// # use cutone::{Device, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let gray = stream.upload(HostView::new(&[0u8, 2, 2, 3], (2, 2))?)?;
    /// let histogram = stream.calc_hist(&gray)?;
    /// assert_eq!(stream.download(&histogram)?[..5], [1, 0, 2, 1, 0]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn calc_hist<P: Pixel<Sample: Countable>>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
    ) -> Result<Histogram> {
        self.histogram(src, HistogramKind::EachValue)
    }

    /// [`calc_hist`](Self::calc_hist) over a histogram with the same bins and frames.
    pub fn calc_hist_into<P: Pixel<Sample: Countable>>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        dst: &mut Histogram,
    ) -> Result<()> {
        self.histogram_into(src, HistogramKind::EachValue, dst)
    }

    /// Counts in bins of equal width: the same for all channels, or an array with each one's own. Values outside
    /// the range are dropped.
    ///
    /// ```
    /// # use cutone::{Device, EvenBins, HostView};
    /// # let stream = Device::cpu().stream()?;
    /// let scan = stream.upload(HostView::new(&[-1000i16, -1, 0, 999, 1000], (5, 1))?)?;
    /// let histogram = stream.hist_even(&scan, EvenBins::new(4, -1000, 1000)?)?;
    /// assert_eq!(stream.download(&histogram)?, [1, 1, 1, 1]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn hist_even<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        bins: impl PerChannel<EvenBins, P>,
    ) -> Result<Histogram> {
        self.histogram(src, HistogramKind::Even(bins.per_channel()))
    }

    /// [`hist_even`](Self::hist_even) over a histogram with the same bins and frames.
    pub fn hist_even_into<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        bins: impl PerChannel<EvenBins, P>,
        dst: &mut Histogram,
    ) -> Result<()> {
        self.histogram_into(src, HistogramKind::Even(bins.per_channel()), dst)
    }

    /// Counts in the bins between [`Levels`]. NaN and values outside them are dropped.
    ///
    /// ```
    /// # use cutone::{Device, HostView, Levels};
    /// # let stream = Device::cpu().stream()?;
    /// let decades = Levels::new(&stream, &[0.1, 1.0, 10.0, 100.0])?;
    /// let light = stream.upload(HostView::new(&[0.5f32, 1.0, 9.0, 100.0, f32::NAN], (5, 1))?)?;
    /// assert_eq!(stream.download(stream.hist_range(&light, &decades)?)?, [1, 2, 0]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn hist_range<P: Pixel<Sample: HistRangeSample>>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        levels: &Levels<<P::Sample as HistRangeSample>::Level>,
    ) -> Result<Histogram> {
        self.histogram(src, levels.counting())
    }

    /// [`hist_range`](Self::hist_range) over a histogram with the same bins and frames.
    pub fn hist_range_into<P: Pixel<Sample: HistRangeSample>>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        levels: &Levels<<P::Sample as HistRangeSample>::Level>,
        dst: &mut Histogram,
    ) -> Result<()> {
        self.histogram_into(src, levels.counting(), dst)
    }

    fn histogram<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        counting: HistogramKind<'_>,
    ) -> Result<Histogram> {
        let bins = counting.binning(PixelType::of::<P>())?.bins;
        Ok(Histogram { counts: self.run_new(counting, src)?, bins })
    }

    fn histogram_into<P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        counting: HistogramKind<'_>,
        dst: &mut Histogram,
    ) -> Result<()> {
        dst.check(self, &counting.binning(PixelType::of::<P>())?.bins)?;
        Error::check_length(
            "frames in the histogram",
            src.image_and_mask().0.shape().frames,
            dst.frame_count(),
        )?;
        self.run_into(counting, src, &mut dst.counts)
    }
}
