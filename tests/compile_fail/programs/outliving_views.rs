use cutone::{HostView, Image, Result, Stream, View};

pub fn view_is_returned(image: Image<u8>) -> View<'static, u8> {
    image.as_view() //~ cannot return value referencing
}

pub fn image_is_dropped(stream: &Stream, mut image: Image<u8>) -> Result<()> {
    let view = image.frame_mut(0)?;
    drop(image); //~ because it is borrowed
    stream.fill(view, 0)
}

pub fn view_goes_to_a_longer_lived_thread(image: Image<u8>) {
    let view = image.as_view(); //~ does not live long enough
    std::thread::spawn(move || view.width());
}

pub fn host_pixels_are_dropped(stream: &Stream, pixels: Vec<u8>) -> Result<Image<u8>> {
    let view = HostView::new(&pixels, (1, 1))?;
    drop(pixels); //~ because it is borrowed
    stream.upload(view)
}
