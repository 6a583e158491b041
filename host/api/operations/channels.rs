//! Splitting, merging and picking channels.

use crate::api::traits::{AsView, AsViewMut};
use crate::driver::Contents;
use crate::ops::DynView;
use crate::{Image, Pixel, Result, Sample, Stream, ops};

/// # Channels
///
/// ```
/// # use cutone::{Device, HostView, Image};
/// # let stream = Device::cpu().stream()?;
/// let rgb = stream.upload(HostView::new(&[[1u8, 2, 3]], (1, 1))?)?;
/// let [red, green, blue] = stream.split(&rgb)?;
/// assert_eq!(stream.download(stream.merge([&blue, &green, &red, &red])?)?, [[3, 2, 1, 1]]);
/// let two: Image<[u8; 2]> = stream.pick_channels(&rgb, &[2, 0])?;
/// assert_eq!(stream.download(&two)?, [[3, 1]]);
/// # Ok::<(), cutone::Error>(())
/// ```
impl Stream {
    /// An image for each channel.
    pub fn split<S: Sample, const N: usize>(&self, src: impl AsView<Pixel = [S; N]>) -> Result<[Image<S>; N]>
    where
        [S; N]: Pixel,
    {
        let src = src.as_view();
        self.backend().check_device("source", src.region())?;
        let planes = [(); N].map(|()| Image::new(self, src.shape(), Contents::Unwritten));
        if let Some(Err(error)) = planes.iter().find(|plane| plane.is_err()) {
            return Err(error.clone());
        }
        let mut planes = planes.map(|plane| plane.expect("none has failed"));
        self.split_into(src, planes.each_mut()).map(|()| planes)
    }

    /// [`split`](Self::split) into an image for each channel.
    pub fn split_into<S: Sample, const N: usize>(
        &self,
        src: impl AsView<Pixel = [S; N]>,
        mut dst: [impl AsViewMut<Pixel = S>; N],
    ) -> Result<()>
    where
        [S; N]: Pixel,
    {
        self.backend()
            .split(src.as_view().region(), dst.iter_mut().map(|plane| plane.as_view_mut().into_region()))
    }

    /// An image with these two to four as its channels.
    pub fn merge<S: Sample, const N: usize>(
        &self,
        channels: [impl AsView<Pixel = S>; N],
    ) -> Result<Image<[S; N]>>
    where
        [S; N]: Pixel,
    {
        let views = channels.each_ref().map(|channel| DynView::from(channel.as_view()));
        self.run_new(ops::merge(&views[1..]), &channels[0])
    }

    /// [`merge`](Self::merge) into `dst`.
    pub fn merge_into<S: Sample, const N: usize>(
        &self,
        channels: [impl AsView<Pixel = S>; N],
        dst: impl AsViewMut<Pixel = [S; N]>,
    ) -> Result<()>
    where
        [S; N]: Pixel,
    {
        let views = channels.each_ref().map(|channel| DynView::from(channel.as_view()));
        self.run_into(ops::merge(&views[1..]), &channels[0], dst)
    }

    /// An image of the listed `channels`, in that order. They may repeat.
    ///
    /// # Errors
    /// The source lacks one, or the result has another number of channels.
    pub fn pick_channels<Q: Pixel<Sample = P::Sample>, P: Pixel>(
        &self,
        src: impl AsView<Pixel = P>,
        channels: &[usize],
    ) -> Result<Image<Q>> {
        self.run_new(ops::pick_channels(channels), src)
    }

    /// [`pick_channels`](Self::pick_channels) into `dst`.
    pub fn pick_channels_into<Q: Pixel<Sample = P::Sample>, P: Pixel>(
        &self,
        src: impl AsView<Pixel = P>,
        channels: &[usize],
        dst: impl AsViewMut<Pixel = Q>,
    ) -> Result<()> {
        self.run_into(ops::pick_channels(channels), src, dst)
    }

    /// [`pick_channels`](Self::pick_channels) in place.
    pub fn pick_channels_in_place(&self, image: impl AsViewMut, channels: &[usize]) -> Result<()> {
        self.run_in_place(ops::pick_channels(channels), image)
    }
}
