//! Continuous CLAHE, of pictures, volumes and video.

use std::borrow::Borrow;

use crate::api::pixel::depth_of;
use crate::api::traits::{AsViewMut, MaybeMasked, MaybeMaskedMut, Tone, ToneRange};
use crate::{ClaheRule, ClaheVideo, ContinuousClahe, Image, Pixel, Result, Stream, ops};

/// # Continuous CLAHE
///
/// It cuts a [range](ToneRange) of values into bins, and interpolates within each. So it takes floats and signed
/// values, turns 14 raw bits into a good 8-bit picture in one call, and its clip limit always matters. Each channel is
/// enhanced alone, unless the settings name a [colour space](ContinuousClahe::color), and all devices give the same bytes.
///
/// Values outside the range count as its ends. NaN is not counted, and gives NaN or 0. Under a [mask](crate::Masked), only
/// the selected pixels are counted and enhanced, and the others are just stretched over the range. Where a pair on the
/// device is not finite or does not increase, the result is 0.
///
/// # Errors
/// The clip limit is NaN, the grid or the bins are out of range, two numbers are not finite or do not increase, colour has
/// neither three nor four channels, or the tables do not fit in memory.
impl Stream {
    /// Enhances any type onto the whole of `u8` or `u16`, or onto 0 to 1 in a float.
    ///
    /// ```
    /// # use cutone::{AutoRange, ContinuousClahe, Device, HostView, Image};
    /// # let stream = Device::cpu().stream()?;
    /// let raw = stream.upload(HostView::new(&[7000u16, 7010, 7020, 9000], (2, 2))?)?;
    /// let shown: Image<u8> = stream.clahe_continuous(&raw, AutoRange::new(), ContinuousClahe::new().grid(1, 1).clip_limit(40.0))?;
    /// assert_eq!(stream.download(&shown)?, [0, 51, 103, 255]);
    /// # Ok::<(), cutone::Error>(())
    /// ```
    pub fn clahe_continuous<Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        range: impl ToneRange,
        settings: impl Borrow<ContinuousClahe>,
    ) -> Result<Image<Q>> {
        self.clahe_with(src, ClaheRule::continuous(settings.borrow().clone(), range.range()))
    }

    /// [`clahe_continuous`](Self::clahe_continuous) into `dst`.
    pub fn clahe_continuous_into<Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        range: impl ToneRange,
        settings: impl Borrow<ContinuousClahe>,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.clahe_with_into(src, ClaheRule::continuous(settings.borrow().clone(), range.range()), dst)
    }

    /// [`clahe_continuous`](Self::clahe_continuous) in place.
    pub fn clahe_continuous_in_place<P: Pixel<Sample: Tone>>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        range: impl ToneRange,
        settings: impl Borrow<ContinuousClahe>,
    ) -> Result<()> {
        self.clahe_with_in_place(image, ClaheRule::continuous(settings.borrow().clone(), range.range()))
    }

    /// [`clahe_continuous`](Self::clahe_continuous) of the next frame or frames of a `video`, whose range and tables
    /// follow them smoothly. A hot object that enters then does not make the background jump. Nothing is read back.
    ///
    /// A frame whose pair on the device is no range keeps the previous one. Where the video finds its own range, a blank
    /// frame or a single wild one leaves it as it was. The first frame allocates, and a captured
    /// graph replays whether its frame was a first one, so capture a later frame.
    ///
    /// ```
    /// # use cutone::{AutoRange, ClaheVideo, ContinuousClahe, Device, Image};
    /// # let stream = Device::cpu().stream()?;
    /// # let frames = [stream.zeros::<u16>((640, 512))?];
    /// let mut video = ClaheVideo::new(ContinuousClahe::new().clip_limit(3.0), 0.1);
    /// for frame in &frames {
    ///     let shown: Image<u8> = stream.clahe_video(frame, AutoRange::new().percentiles(0.5, 99.5), &mut video)?;
    /// }
    /// # Ok::<(), cutone::Error>(())
    /// ```
    ///
    /// # Errors
    /// Also if the smoothing is out of range, or the channels or the device change without a
    /// [reset](ClaheVideo::reset).
    pub fn clahe_video<Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        range: impl ToneRange,
        video: &mut ClaheVideo,
    ) -> Result<Image<Q>> {
        self.run_new(ops::clahe_video(range.range(), video, depth_of::<Q>()), src)
    }

    /// [`clahe_video`](Self::clahe_video) into `dst`.
    pub fn clahe_video_into<Q: Pixel<Channels = P::Channels, Sample: Tone>, P: Pixel>(
        &self,
        src: impl MaybeMasked<Pixel = P>,
        range: impl ToneRange,
        video: &mut ClaheVideo,
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.run_into(ops::clahe_video(range.range(), video, depth_of::<Q>()), src, dst)
    }

    /// [`clahe_video`](Self::clahe_video) in place.
    pub fn clahe_video_in_place<P: Pixel<Sample: Tone>>(
        &self,
        image: impl MaybeMaskedMut<Pixel = P>,
        range: impl ToneRange,
        video: &mut ClaheVideo,
    ) -> Result<()> {
        self.run_in_place(ops::clahe_video(range.range(), video, depth_of::<P>()), image)
    }
}
