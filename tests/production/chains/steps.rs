//! What a chain may do next.

use cutone::traits::ToneSample;
use cutone::{
    Adjust, AutoRange, ChannelOrder, Clahe, ColorModel, ColorSpace, Divide, EvenBins, HostView, LookUpTable,
    Masked, PinnedImage, Planar, Rect, Result, TablePath, Tensor, f16,
};

use super::chain::{Chain, Kept, Picture, Step};

type Color = [u8; 3];

pub const ALL: &[Step] = &[
    ("upload", |chain| chain.upload::<u8>().map(|picture| chain.keep(picture))),
    ("upload u16", |chain| chain.upload::<u16>().map(|picture| chain.keep(picture))),
    ("upload_into", upload_into::<Color>),
    ("upload_async", upload_async::<u8>),
    ("download", download::<u8>),
    ("download u16", download::<u16>),
    ("zeros", zeros),
    ("drop an image", |chain| chain.take::<u8>().map(drop)),
    ("replace a stream", replace_a_stream),
    ("two halves", two_halves),
    ("copy", |chain| chain.create::<u16, _>(|on, src| on.copy(src))),
    ("not", |chain| chain.create::<u8, _>(|on, src| on.bitwise_not(src))),
    ("xor", |chain| chain.write::<u8, u8>(|on, src, dst| on.bitwise_xor_in_place(dst, src))),
    ("masked or", |chain| {
        chain.write::<u8, Color>(|on, mask, dst| on.bitwise_or_in_place(Masked::new(dst, mask), [1, 2, 64]))
    }),
    ("divide", |chain| {
        chain.write::<u8, u8>(|on, src, dst| on.divide_in_place(dst, src, Divide::new().scale(90.0)))
    }),
    ("convert", |chain| chain.write::<u8, u16>(|on, src, dst| on.convert_scale_into(src, 211.0, 9.0, dst))),
    ("add", |chain| chain.write::<u8, u8>(|on, src, dst| on.add_weighted_in_place(dst, 0.5, src, 0.7, 3.0))),
    ("adjust", |chain| {
        use cutone::Step::{Contrast, Equalize, Hue};
        chain.update::<Color>(|on, image| {
            on.adjust_in_place(image, Adjust::new(&[Equalize, Hue, Contrast], &[0.0, 0.1, 0.8]))
        })
    }),
    ("split and merge", split_and_merge),
    ("through a tensor", through_a_tensor),
    ("to Lab", |chain| {
        chain.update::<Color>(|on, image| on.convert_color_in_place(image, ColorModel::Rgb, ColorModel::Lab))
    }),
    ("statistics", |chain| {
        let statistics = chain.measure::<u16, _>(|on, src| on.statistics(src))?;
        // The last digits of a deviation depend on the device.
        chain.read_later(statistics.values().view(Rect::new(0, 0, 5, 1))?)
    }),
    ("shared tone range", |chain| {
        let range =
            chain.measure::<u16, _>(|on, src| on.tone_range(src, AutoRange::new().joint_frames(true)))?;
        chain.write::<u16, u8>(|on, src, dst| on.stretch_over_into(src, &range, dst))
    }),
    ("look_up", look_up),
    ("calc_hist", calc_hist::<u8>),
    ("calc_hist u16", calc_hist::<u16>),
    ("hist_even", hist_even),
    ("equalize", |chain| chain.write(|on, src, dst| on.equalize_hist_into(src, dst))),
    ("equalize in place", |chain| chain.update(|on, image| on.equalize_hist_in_place(image))),
    ("match", |chain| {
        chain.write::<u8, u8>(|on, reference, dst| on.match_histogram_in_place(dst, reference))
    }),
    ("otsu", otsu::<u8>),
    ("otsu u16", otsu::<u16>),
    ("percentiles", percentiles::<Color>),
    ("percentiles u16", percentiles::<u16>),
    ("stretch", |chain| {
        let [low, high] = percents(chain);
        chain.update::<u8>(|on, image| on.stretch_in_place(image, low, high))
    }),
    ("stretch u16", |chain| {
        let [low, high] = percents(chain);
        chain.write::<u16, u8>(|on, src, dst| on.stretch_into(src, low, high, dst))
    }),
    ("clahe", |chain| clahe::<u8>(chain, chain.scene.grid, 8)),
    ("clahe of 12 bits", |chain| clahe::<u16>(chain, chain.scene.deep_grid, 12)),
    ("clahe of 16 bits", |chain| clahe::<u16>(chain, chain.scene.deep_grid, 16)),
    ("clahe_color", |chain| {
        let space = chain.random.pick(&[ColorSpace::Lab, ColorSpace::YCrCb]);
        let settings = tiles(chain, chain.scene.grid).color_space(space);
        chain.write::<Color, _>(|on, src, dst| on.clahe_color_into(src, settings, ChannelOrder::Rgb, dst))
    }),
];

fn upload_into<P: Kept>(chain: &mut Chain) -> Result<()> {
    let pixels = chain.pixels::<P>(chain.scene.shape);
    chain.update(|on, dst| on.upload_into(HostView::new(&pixels, dst.shape())?, dst))
}

fn upload_async<P: Kept>(chain: &mut Chain) -> Result<()> {
    let mut pinned = PinnedImage::<P>::zeros(&chain.stream().device(), chain.scene.shape)?;
    pinned.pixels_mut()?.copy_from_slice(&chain.pixels(chain.scene.shape));
    chain.update(|on, dst| on.upload_async(&pinned, dst))
}

fn download<P: Kept>(chain: &mut Chain) -> Result<()> {
    let picture = chain.take::<P>()?;
    chain.read_now(picture.view()).map(|()| chain.keep(picture))
}

/// Zeros that are still queued on one stream, to which another adds.
fn zeros(chain: &mut Chain) -> Result<()> {
    let shape = chain.scene.shape;
    let mut image = chain.stream().zeros::<u8>(shape)?;
    chain.measure::<u8, _>(|on, src| on.bitwise_or_in_place(&mut image, src))?;
    chain.keep_result(Picture::whole(image))
}

fn replace_a_stream(chain: &mut Chain) -> Result<()> {
    let (index, device) = (chain.random.below(chain.streams.len()), chain.stream().device());
    chain.streams[index] = device.stream()?;
    Ok(())
}

/// Two streams write disjoint views of one image.
fn two_halves(chain: &mut Chain) -> Result<()> {
    let (mut picture, width) = (chain.take::<u8>()?, chain.scene.shape.width);
    if width > 1 {
        let (left, right) = picture.view_mut().split_at_column(1 + chain.random.below(width - 1))?;
        chain.stream().bitwise_not_in_place(left)?;
        chain.stream().bitwise_xor_in_place(right, 0x55)?;
    }
    chain.keep_result(picture)
}

fn split_and_merge(chain: &mut Chain) -> Result<()> {
    let [red, green, blue] = chain.measure::<Color, _>(|on, src| on.split(src))?;
    chain.update::<Color>(|on, dst| on.merge_into([&green, &blue, &red], dst))
}

fn through_a_tensor(chain: &mut Chain) -> Result<()> {
    let tensor: Tensor<f16> =
        chain.measure::<Color, _>(|on, src| on.to_planar(src, Planar::new().scale(&[0.7])))?;
    chain.update::<Color>(|on, dst| on.from_planar_into(&tensor, Planar::new(), dst))
}

/// The table is dropped while its work is pending.
fn look_up(chain: &mut Chain) -> Result<()> {
    let entries = chain.random.values::<u8>(256);
    let mut table = LookUpTable::from_slice(chain.stream(), &entries)?;
    table.set_path(chain.random.pick(&[TablePath::Shared, TablePath::Texture]))?;
    chain.write::<u8, u8>(|on, src, dst| on.look_up_into(src, &table, dst))
}

fn calc_hist<S: Kept + ToneSample>(chain: &mut Chain) -> Result<()> {
    let counts = chain.measure::<S, _>(|on, src| on.calc_hist(src))?;
    chain.read_now(&counts)
}

fn hist_even(chain: &mut Chain) -> Result<()> {
    let bins = EvenBins::new(1 + chain.random.below(5000), 100, 60_000)?;
    let counts = chain.measure::<u16, _>(|on, src| on.hist_even(src, bins))?;
    chain.read_now(&counts)
}

/// The level passes from one stream to another on the device.
fn otsu<S: Kept<With<u8> = u8> + ToneSample>(chain: &mut Chain) -> Result<()> {
    let level = chain.measure::<S, _>(|on, src| on.otsu_threshold(src))?;
    chain.read_later(level.as_view())?;
    chain.create::<S, u8>(|on, src| on.threshold(src, &level))
}

fn percents(chain: &mut Chain) -> [f64; 2] {
    let (low, high) = (chain.random.between(0.0, 50.0), chain.random.between(50.0, 100.0));
    chain.random.pick(&[[0.0, 100.0], [1.0, 99.0], [low, high]])
}

fn percentiles<P: Kept<Sample: ToneSample>>(chain: &mut Chain) -> Result<()> {
    let [low, high] = percents(chain);
    let values = chain.measure::<P, _>(|on, src| on.percentiles(src, &[low, 50.0, high]))?;
    chain.read_later(values.as_view())
}

fn tiles(chain: &mut Chain, (across, down): (usize, usize)) -> Clahe {
    Clahe::new().grid(across, down).clip_limit(chain.random.pick(&[0.0, 2.0, 40.0, 3000.0]))
}

fn clahe<S: Kept + ToneSample>(chain: &mut Chain, grid: (usize, usize), bits: u32) -> Result<()> {
    let settings = tiles(chain, grid).bits(bits);
    match chain.random.below(3) {
        0 => chain.create::<S, _>(|on, src| on.clahe(src, settings)),
        1 => chain.write::<S, _>(|on, src, dst| on.clahe_into(src, settings, dst)),
        _ => chain.update::<S>(|on, image| on.clahe_in_place(image, settings)),
    }
}
