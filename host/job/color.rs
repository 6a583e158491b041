//! What a caller can say about colour.

/// The space whose first channel colour CLAHE enhances. By OpenCV's rule, both are its 8-bit forms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// CIE L\*a\*b\*, from sRGB.
    #[default]
    Lab,
    /// Luma and two colour differences, which are cheaper to compute.
    YCrCb,
}

/// The order of a colour pixel's first three channels. A fourth is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChannelOrder {
    /// Red first, as in the `image` crate.
    Rgb,
    /// Blue first, as in OpenCV.
    Bgr,
}

/// What the channels of an 8-bit image mean to [`Stream::convert_color`](crate::Stream::convert_color). Each is
/// OpenCV's 8-bit form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorModel {
    /// One channel of luma.
    Gray,
    /// Red first, as in the `image` crate.
    Rgb,
    /// Blue first, as in OpenCV.
    Bgr,
    /// Hue from 0 to 179, saturation and value.
    Hsv,
    /// CIE L\*a\*b\*, from sRGB.
    Lab,
    /// Luma and two colour differences.
    YCrCb,
}
