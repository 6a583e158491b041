//! A call of every operation that writes into the caller's memory.

use std::fmt;

use cutone::{
    AutoRange, ChannelOrder, Clahe, ColorModel, ColorSpace, ContinuousClahe, Divide, Equalize, EvenBins,
    Masked, Planar, Result, Stream,
};

use crate::operands::{EVEN_BINS, Operands, PERCENTS};

pub struct Operation {
    text: &'static str,
    call: fn(&Stream, &mut Operands) -> Result<()>,
}

impl Operation {
    #[track_caller]
    pub fn run(&self, stream: &Stream, operands: &mut Operands) {
        (self.call)(stream, operands).unwrap_or_else(|error| panic!("{self} failed: {error}"));
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text)
    }
}

/// Methods of a stream, whose arguments may name these fields of [`Operands`].
macro_rules! operations {
    ($fields:tt => $($method:ident $arguments:tt;)*) => {
        &[$(Operation {
            text: concat!(stringify!($method), stringify!($arguments)),
            #[allow(unused_variables, reason = "each call uses a few")]
            call: |stream, Operands $fields| stream.$method $arguments,
        }),*]
    };
}

const TILES: Clahe = Clahe::new().clip_limit(3.0).grid(3, 2);

pub const PER_PIXEL: &[Operation] = operations! {
    { src, other, mask, shared_table, texture_table, otsu_level, tone_range, mean, tensor, dst, .. } =>
    copy_into(Masked::new(&src.real, &*mask), &mut dst.real);
    fill(&mut dst.color, [1, 2, 3]);
    bitwise_and_into(&src.gray, &*other, &mut dst.gray);
    bitwise_or_into(Masked::new(&src.color, &*mask), [1, 2, 4], &mut dst.color);
    bitwise_xor_into(&src.deep, 0x1234, &mut dst.deep);
    bitwise_xor_in_place(&mut dst.gray, &src.gray);
    bitwise_not_into(&src.gray, &mut dst.gray);
    convert_scale_into(&src.deep, 0.25, -3.0, &mut dst.real);
    divide_into(&src.gray, &*other, Divide::new().scale(100.0), &mut dst.deep);
    divide_into(&src.color, [1.5, 2.0, 3.0], Divide::new(), &mut dst.color);
    divide_scalar_by_into(200.0, &src.real, Divide::new(), &mut dst.gray);
    divide_by_plane_into(&src.color, &src.real, &mut dst.color);
    look_up_into(&src.gray, shared_table, &mut dst.color);
    look_up_into(&src.deep, texture_table, &mut dst.gray);
    threshold_into(&src.deep, 30_000, &mut dst.gray);
    threshold_into(&src.gray, &*otsu_level, &mut dst.gray);
    add_into(Masked::new(&src.gray, &*mask), &*other, &mut dst.gray);
    flat_field_into(&src.gray, &src.real, &*other, 90.0, &mut dst.deep);
    mean_of_frames_into(&src.deep, mean);
    stretch_over_into(&src.gray, &*tone_range, &mut dst.real);
    merge_into([&src.gray, &*other, &*mask], &mut dst.color);
    pick_channels_in_place(&mut dst.color, &[2, 0, 1]);
    to_planar_into(&src.color, Planar::new().channels(&[2, 1, 0]).normalize(&[99.0], &[7.0]), tensor);
    convert_color_into(&src.color, ColorModel::Rgb, ColorModel::Hsv, &mut dst.color);
};

pub const COUNTING: &[Operation] = operations! {
    { src, other, mask, levels, dst, value_counts, even_counts, range_counts, percentiles, otsu_level, tone_range, statistics, .. } =>
    calc_hist_into(Masked::new(&src.color, &*mask), value_counts);
    hist_even_into(&src.deep, EvenBins::new(EVEN_BINS, 100, 60_000)?, even_counts);
    hist_range_into(&src.real, levels, range_counts);
    equalize_hist_into(&src.gray, &mut dst.gray);
    clahe_into(&src.gray, TILES, &mut dst.gray);
    clahe_in_place(&mut dst.gray, TILES);
    clahe_into(&src.deep, TILES, &mut dst.deep);
    clahe_into(&src.deep, TILES.bits(12).shift(4), &mut dst.deep);
    clahe_color_into(&src.color, TILES, ChannelOrder::Rgb, &mut dst.color);
    clahe_color_into(&src.color, TILES.color_space(ColorSpace::YCrCb), ChannelOrder::Bgr, &mut dst.color);
    clahe_color_into(Masked::new(&src.color, &*mask), TILES, ChannelOrder::Rgb, &mut dst.color);
    clahe_into(Masked::new(&src.deep, &*mask), TILES, &mut dst.deep);
    clahe_continuous_into(&src.real, AutoRange::new(), ContinuousClahe::new().grid(3, 2), &mut dst.gray);
    percentiles_into(&src.deep, &PERCENTS, percentiles);
    stretch_into(&src.deep, 2.0, 98.0, &mut dst.gray);
    match_histogram_into(&src.gray, Masked::new(&*other, &*mask), &mut dst.gray);
    otsu_threshold_into(&src.gray, otsu_level);
    convert_color_into(&src.color, ColorModel::Lab, ColorModel::Bgr, &mut dst.color);
    equalize_into(Masked::new(&src.deep, &*mask), Equalize::new(), &mut dst.deep);
    statistics_into(&src.deep, statistics);
    tone_range_into(&src.real, AutoRange::new(), tone_range);
    stretch_over_into(&src.real, AutoRange::new().percentiles(3.0, 90.0).joint_frames(true), &mut dst.gray);
};

pub fn all() -> impl Iterator<Item = &'static Operation> + Clone {
    PER_PIXEL.iter().chain(COUNTING)
}
