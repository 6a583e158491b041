//! What the test programs share.
#![allow(dead_code, reason = "each program uses a part")]

mod framed;

use std::sync::LazyLock;

use cutone::{Device, HostView, Image, Pixel, Shape, Stream};
pub use framed::Framed;

/// Every back end in the build, or those whose label contains `CUTONE_TEST_DEVICES`. With the `cuda` feature, a
/// missing GPU fails the test.
pub fn devices() -> &'static [Device] {
    static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
        let mut devices =
            vec![Device::cpu(), Device::__twin(227 << 10, 1 << 34), Device::__twin(64 << 10, 1 << 34)];
        #[cfg(feature = "cuda")]
        devices.extend([Device::cuda(0).unwrap(), Device::__cuda_with_fewest_features(0).unwrap()]);
        let wanted = std::env::var("CUTONE_TEST_DEVICES").unwrap_or_default();
        devices.retain(|device| device.to_string().contains(&wanted));
        assert!(!devices.is_empty(), "no device's label contains {wanted:?}");
        devices
    });
    &DEVICES
}

/// A new stream on each of the [`devices`].
pub fn streams() -> impl Iterator<Item = Stream> {
    devices().iter().map(|device| device.stream().unwrap())
}

pub fn upload<P: Pixel>(stream: &Stream, pixels: &[P], shape: impl Into<Shape>) -> Image<P> {
    stream.upload(HostView::new(pixels, shape).unwrap()).unwrap()
}
