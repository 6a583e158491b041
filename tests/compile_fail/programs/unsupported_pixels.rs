use cutone::{ChannelOrder, Clahe, EvenBins, Image, Levels, Stream};

pub fn in_no_image(stream: &Stream) {
    let _ = stream.zeros::<u64>((1, 1)); //~ `u64` is not a pixel type
    let _ = stream.zeros::<bool>((1, 1)); //~ `bool` is not a pixel type
    let _ = stream.zeros::<[u8; 5]>((1, 1)); //~ `[u8; 5]` is not a pixel type
    let _ = stream.zeros::<[u64; 3]>((1, 1)); //~ `u64` is not a sample type
}

pub fn not_in_this_operation(stream: &Stream, real: &Image<f32>, deep: &Image<[u16; 3]>, bins: EvenBins) {
    let _ = stream.clahe(real, Clahe::new()); //~ does not take `f32`
    let _ = stream.calc_hist(real); //~ does not take `f32`
    let _ = stream.otsu_from_histogram::<f32>(&stream.hist_even(real, bins).unwrap()); //~ does not take `f32`
    let _ = stream.equalize_hist(real); //~ Pixel == u8
    let _ = stream.clahe_color(deep, Clahe::new(), ChannelOrder::Rgb); //~ does not take `[u16; 3]`
    let _ = Levels::<i64>::new(stream, &[0, 1]); //~ levels cannot be `i64`
}
