//! Every operation on arrays in random arrangements gives the bytes of the plain call on each plane or picture.

use Depth::{BF16, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32};
use cutone::dynamic::{self, Depth, DynArray, DynImage, DynOperand, DynTable, Operation};
use cutone::{
    Adjust, AutoRange, ChannelOrder, Clahe, ClaheRule, ColorModel, ColorSpace, ContinuousClahe, Divide,
    Equalize, EvenBins, Levels, Matching, Planar, Step, Stream, Stretch,
};
use ndarray::{ArrayD, Axis, Dimension, IxDyn, Slice};

use super::model::{
    AXES, Placed, Values, any_channels, assert_bits, axis, cpu, layout_and_sizes, read, to_bits, without,
};
use super::pieces::Whole;
use crate::common::streams;
use crate::random::Random;

/// What the plain call takes of an array.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    /// A channel of a picture or a volume, as one gray frame.
    Plane,
    /// The same, with these further axes in that frame.
    Joined(&'static str),
    /// A channel, with these axes as frames.
    Frames(&'static str),
    /// All channels, of which there are one of these numbers. Slices are frames if it `has_tiles`.
    Pixels { channels: &'static [usize], has_tiles: bool },
}

/// The axes of a result.
#[derive(Clone, Copy, PartialEq)]
enum Axes {
    Image,
    Gray,
    WithChannels,
    Planar,
    Interleaved,
    Mean,
    Row,
    Counts,
    Pixel,
}

/// A second array of the call.
#[derive(Clone, Copy, PartialEq)]
enum Second {
    None,
    Image,
    Plane,
    Reference,
    Range,
    Table,
    Levels,
    Limits,
}

/// What an operation is made from: for the whole array, or for one plain call.
struct Given<'a> {
    second: DynOperand<'a>,
    /// The same, in the form that has it.
    array: Option<&'a DynArray<'a>>,
    image: Option<&'a DynImage>,
    /// One for each channel.
    numbers: &'a [f64],
    bins: &'a [EvenBins],
    levels: &'a Levels<i32>,
    /// One for each picture.
    limits: &'a [f64],
}

type Build = for<'a> fn(&'a Given<'a>) -> Box<dyn Operation + 'a>;

#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    build: Build,
    depths: &'static [Depth],
    unit: Unit,
    axes: Axes,
    second: Second,
    takes_mask: bool,
    /// Letters that the layout must have.
    needs: &'static str,
}

const ALL: &[Depth] = &[U8, U8, U8, I8, U16, I16, U32, I32, I64, F16, BF16, F32, F32, F64];
const NUMBERS: &[Depth] = &[U8, U8, U8, I8, U16, I16, U32, I32, F16, BF16, F32, F64];
const SENSOR: &[Depth] = &[U8, U16, I16, F16, F32];
const COUNTABLE: &[Depth] = &[U8, U8, U8, U8, I8, U16];
/// 65,536 bins are slow on a twin.
const COUNTED: &[Depth] = &[U8, U8, U8, U8, I8, U16, I32, I64, F16, F32, F32, F64];
const COLOR: Unit = Unit::Pixels { channels: &[3, 4], has_tiles: true };
const WITH_ALPHA: Unit = Unit::Pixels { channels: &[2, 3, 4], has_tiles: false };

macro_rules! case {
    ($depths:expr, |$given:pat_param| $operation:expr $(, $field:ident: $value:expr)*) => {
        Case {
            $($field: $value,)*
            ..Case {
                name: stringify!($operation),
                build: |$given| Box::new($operation),
                depths: $depths,
                unit: Unit::Plane,
                axes: Axes::Image,
                second: Second::None,
                takes_mask: true,
                needs: "",
            }
        }
    };
}

impl Case {
    fn result_layout(&self, layout: &str, channels: usize) -> String {
        let pictures = without(layout, "CZYX");
        let (own_channels, geometry) = (without(layout, "TNZYX"), without("ZYX", &without("ZYX", layout)));
        match self.axes {
            Axes::Gray if layout == "YXC" => "YX".into(),
            Axes::Image | Axes::Gray if channels == 1 => layout.into(),
            Axes::Image | Axes::Gray | Axes::WithChannels => format!("{layout}{}", without("C", layout)),
            Axes::Planar => format!("{pictures}C{geometry}"),
            Axes::Interleaved => format!("{pictures}{geometry}C"),
            Axes::Mean => without(layout, "TN"),
            Axes::Row if matches!(self.unit, Unit::Joined(joined) if joined.contains('N')) => {
                without(layout, "TNZY")
            }
            Axes::Row => without(layout, "ZY"),
            Axes::Counts => format!("{pictures}{own_channels}X"),
            Axes::Pixel => format!("{pictures}{own_channels}"),
        }
    }

    /// The second array, and its layout.
    fn second(&self, random: &mut Random, src: &Values, layout: &str) -> (Values, String) {
        let (mut sizes, mut layout, depth) = (src.sizes(), layout.to_owned(), src.depth);
        let mut shrink = |letters: &str| letters.chars().for_each(|letter| sizes[axis(letter)] = 1);
        let (pictures, are_shared) =
            (without(&layout, "CZYX"), random.below(3) == 0 || self.unit == Unit::Joined("TN"));
        match self.second {
            Second::None | Second::Image | Second::Reference => {}
            Second::Plane => (_, layout) = (shrink("C"), without(&layout, "C")),
            Second::Range => (_, layout) = (shrink("ZY"), without(&layout, "ZY")),
            Second::Table => (_, layout) = (shrink("ZY"), pictures + "XC"),
            Second::Levels => (_, layout) = (shrink("ZYX"), pictures + &without(&layout, "TNZYX")),
            Second::Limits => (_, layout) = (shrink("CZYX"), pictures),
        }
        if are_shared {
            shrink("TN");
            // A lower rank could pass for that of levels.
            layout = if self.second == Second::Image { layout } else { without(&layout, "TN") };
        }
        let values = match self.second {
            Second::Reference => {
                let [t, n, c, z, ..] = sizes;
                Values::noise(random, depth, [t, n, c, if z > 1 { 2 } else { 1 }, 4, 13])
            }
            Second::Range => {
                sizes[5] = 2;
                Values::from_fn(F32, sizes, |at| at[5] as f64 * 150.0 + random.between(0.0, 50.0))
            }
            Second::Table => {
                sizes[5] = 200;
                Values::noise(random, U16, sizes)
            }
            Second::Plane | Second::Limits => Values::from_fn(F32, sizes, |_| random.between(1.0, 4.0)),
            _ => Values::noise(random, depth, sizes),
        };
        (values, layout)
    }

    /// The result of a plain call on the CPU for each unit. `dst` is what a destination held before.
    fn expected(
        &self,
        src: &Values,
        second: &Values,
        mask: Option<&Values>,
        dst: Option<u64>,
        layout: &str,
    ) -> Values {
        let (together, frames, is_interleaved) = match self.unit {
            Unit::Plane => ("", "", false),
            Unit::Joined(letters) => (letters, "", false),
            Unit::Frames(letters) => (letters, letters, false),
            Unit::Pixels { has_tiles, .. } => ("C", if has_tiles { "Z" } else { "" }, true),
        };
        let (apart, sizes, stream) = (without("TNC", together), src.sizes(), cpu());
        let units: Vec<_> = AXES
            .chars()
            .zip(sizes)
            .map(|(letter, size)| if apart.contains(letter) { size } else { 1 })
            .collect();
        let mut result: Option<Values> = None;
        for index in ndarray::indices(IxDyn(&units)) {
            let (index, pixels) = (index.slice(), src.part(&apart, index.slice()));
            let whole = |values: &Values, channels: usize| {
                let mut sizes = pixels.sizes();
                sizes[axis('C')] = channels;
                values.part(&apart, index).repeated(sizes).image(frames, is_interleaved)
            };
            let own_channels = pixels.sizes()[axis('C')];
            let image = match self.second {
                Second::Image => whole(second, own_channels),
                Second::Plane => whole(second, 1),
                _ => second.part(&apart, index).image("", is_interleaved),
            };
            let mask = mask.map(|mask| whole(mask, if is_interleaved { 1 } else { own_channels }));
            let channels = if apart.contains('C') { index[2]..index[2] + 1 } else { 0..sizes[2] };
            let first_is_n = layout.find('N') < layout.find('T');
            let picture =
                if first_is_n { index[1] * sizes[0] + index[0] } else { index[0] * sizes[1] + index[1] };
            let lists = Lists::new(&stream, channels, picture..picture + 1);
            let given = Given { image: Some(&image), ..lists.given((&image).into()) };
            let mut operation = (self.build)(&given);
            if let Some(mask) = &mask {
                operation = Box::new(operation.masked(mask));
            }
            let plain = pixels.image(frames, is_interleaved);
            let mut made = stream.apply(&operation, &plain).unwrap();
            let depth = made.pixel_type().depth;
            match dst {
                Some(bits) => stream
                    .apply_in_place(
                        dynamic::fill(dynamic::Input::bytes(&bits.to_le_bytes()[..depth.bytes()])),
                        &mut made,
                    )
                    .unwrap(),
                None => made = pixels.image(frames, is_interleaved),
            }
            stream.apply_into(&operation, &plain, &mut made).unwrap();
            let bits = to_bits(&stream.download(&made).unwrap(), depth);
            let block = self.as_block(bits, pixels.sizes(), is_interleaved);
            let mut all: Vec<_> =
                block.shape().iter().zip(&units).map(|(block, units)| block * units).collect();
            if matches!(self.unit, Unit::Joined(letters) if letters.contains('C')) {
                all[2] = sizes[2];
            }
            let result = result.get_or_insert_with(|| Values { depth, bits: ArrayD::zeros(all) });
            let place = |axis: usize| {
                if units[axis] > 1 { Slice::from(index[axis]..=index[axis]) } else { Slice::from(..) }
            };
            result.bits.slice_each_axis_mut(|along| place(along.axis.0)).assign(&block);
        }
        result.unwrap()
    }

    /// A plain call's result along [`AXES`].
    fn as_block(&self, bits: Vec<u64>, [t, n, c, z, y, x]: [usize; 6], is_interleaved: bool) -> ArrayD<u64> {
        let (len, channels) = (bits.len(), if is_interleaved { c } else { 1 });
        let (shape, order) = match self.axes {
            Axes::Mean => ([1, 1, 1, z, y, x], [0, 1, 2, 3, 4, 5]),
            Axes::Row | Axes::Pixel => ([1, 1, 1, 1, len / channels, channels], [0, 1, 5, 2, 3, 4]),
            Axes::Counts => ([1, 1, channels, 1, 1, len / channels], [0, 1, 2, 3, 4, 5]),
            Axes::Planar if is_interleaved => ([1, 1, len / (z * y * x), z, y, x], [0, 1, 2, 3, 4, 5]),
            _ if is_interleaved => ([1, 1, z, y, x, len / (z * y * x)], [0, 1, 5, 2, 3, 4]),
            _ => ([t, n, c, z, y, x], [0, 1, 2, 3, 4, 5]),
        };
        ArrayD::from_shape_vec(IxDyn(&shape), bits).unwrap().permuted_axes(IxDyn(&order))
    }

    fn check(&self, stream: &Stream, seed: u64) {
        let random = &mut Random(seed);
        let channels = if let Unit::Pixels { channels, .. } = self.unit {
            random.pick(channels)
        } else {
            any_channels(random)
        };
        let (layout, sizes) =
            layout_and_sizes(random, channels, self.needs, if self.axes == Axes::Mean { "Z" } else { "" });
        let depth = random.pick(self.depths);
        let src = Values::noise(random, depth, sizes);
        let (second, second_layout) = self.second(random, &src, &layout);
        let mask = (self.takes_mask && random.below(2) == 0).then(|| {
            let left_out = random.pick(if let Unit::Pixels { .. } = self.unit {
                &["C", "CTN"]
            } else {
                &["", "C", "C", "CTN", "CTNZ"]
            });
            let sizes =
                std::array::from_fn(|at| if left_out.contains(&AXES[at..=at]) { 1 } else { sizes[at] });
            (Values::from_fn(U8, sizes, |_| random.pick(&[0.0, 1.0, 255.0])), without(&layout, left_out))
        });
        let what =
            format!("{} with seed {seed}, {layout} {sizes:?} of {depth}, on {}", self.name, stream.device());

        let mut placed = Placed::of(random, stream, &src, &layout);
        let placed_second = Placed::of(random, stream, &second, &second_layout);
        let placed_mask = mask.as_ref().map(|(mask, layout)| Placed::of(random, stream, mask, layout));
        let (second_view, mask_view) = (placed_second.view(), placed_mask.as_ref().map(Placed::view));
        let lists = Lists::new(stream, 0..channels, 0..sizes[0] * sizes[1]);
        let given = Given { array: Some(&second_view), ..lists.given((&second_view).into()) };
        let mut operation = (self.build)(&given);
        if let Some(mask) = &mask_view {
            operation = Box::new(operation.masked(mask));
        }
        let described = operation.describe(&placed.view().with_layout(&layout).unwrap()).expect(&what);
        let whole = Whole {
            src: placed.view().with_layout(&layout).unwrap(),
            mask: mask_view.as_ref(),
            reference: given.array.filter(|_| self.second == Second::Reference),
        };
        whole.check(stream, &mut Random(seed), &(self.build)(&given), &what);
        let is_image = self.axes == Axes::Image
            && (described.depth(), described.shape()) == (depth, placed.view().shape());
        let (found, before) = match random.below(3) {
            0 if is_image => {
                stream
                    .apply_array_in_place(&operation, &mut placed.view_mut().with_layout(&layout).unwrap())
                    .expect(&what);
                (placed.read(stream), None)
            }
            1 => {
                let mut dst =
                    Placed::new(random, stream, &ArrayD::from_elem(described.shape(), 3), described.depth());
                let src = placed.view().with_layout(&layout).unwrap();
                stream.apply_array_into(&operation, &src, &mut dst.view_mut()).expect(&what);
                (dst.read(stream), Some(3))
            }
            _ => {
                let result = stream
                    .apply_array(&operation, &placed.view().with_layout(&layout).unwrap())
                    .expect(&what);
                assert_eq!(result.strides(), described.strides());
                (read(stream, &result), Some(0))
            }
        };
        let expected = self.expected(&src, &second, mask.as_ref().map(|(mask, _)| mask), before, &layout);
        assert_eq!(described.depth(), expected.depth, "{what}");
        assert_bits(
            &found,
            &expected.along(&self.result_layout(&layout, expected.bits.len_of(Axis(2)))),
            &what,
        );
    }
}

/// Settings that differ from channel to channel and from picture to picture.
struct Lists {
    numbers: Vec<f64>,
    bins: Vec<EvenBins>,
    levels: Levels<i32>,
    limits: Vec<f64>,
}

impl Lists {
    fn new(stream: &Stream, channels: std::ops::Range<usize>, pictures: std::ops::Range<usize>) -> Self {
        let each = || channels.clone().map(|channel| channel as i32);
        let levels: Vec<_> = each().map(|channel| [channel, 40 + channel, 90, 200 + 9 * channel]).collect();
        Self {
            numbers: each().map(|channel| f64::from(2 + 3 * channel)).collect(),
            bins: each().map(|channel| EvenBins::new(10, channel, 220 + channel).unwrap()).collect(),
            levels: Levels::per_channel(stream, &levels).unwrap(),
            limits: pictures.map(|picture| 1.0 + 20.0 * picture as f64).collect(),
        }
    }

    fn given<'a>(&'a self, second: DynOperand<'a>) -> Given<'a> {
        let Self { numbers, bins, levels, limits } = self;
        Given { second, array: None, image: None, numbers, bins, levels, limits }
    }
}

fn hold(cases: &[Case], seeds: u64) {
    for (first, stream) in (0..).step_by(1000).zip(streams()) {
        // A twin is slow, and runs the same folds as a GPU.
        let seeds = if crate::devices::is_twin(&stream.device()) { seeds.div_ceil(6) } else { seeds };
        for (offset, case) in (0..).step_by(100_000).zip(cases) {
            (0..seeds).for_each(|seed| case.check(&stream, offset + first + seed));
        }
    }
}

#[test]
fn per_pixel_operations() {
    use Second::{Image, Levels, Plane, Range, Table};
    hold(
        &[
            case!(NUMBERS, |given| dynamic::add(given.second, None), second: Image),
            case!(NUMBERS, |given| dynamic::subtract(given.numbers, F32)),
            case!(NUMBERS, |given| dynamic::subtract_from_scalar(given.numbers, None)),
            case!(NUMBERS, |given| dynamic::add_weighted(0.5, given.second, 0.25, 3.0, I16), second: Image),
            case!(NUMBERS, |_| dynamic::multiply(1.5, 0.5, None)),
            case!(NUMBERS, |given| dynamic::absdiff(given.second), second: Image),
            case!(NUMBERS, |given| dynamic::min(given.second), second: Image),
            case!(NUMBERS, |given| dynamic::max(given.numbers)),
            case!(ALL, |given| dynamic::bitwise_and(given.second), second: Image),
            case!(ALL, |given| dynamic::bitwise_or(given.numbers)),
            case!(ALL, |_| dynamic::bitwise_xor(9.0)),
            case!(ALL, |_| dynamic::bitwise_not()),
            case!(ALL, |_| dynamic::copy()),
            case!(ALL, |given| dynamic::fill(given.numbers)),
            case!(NUMBERS, |given| dynamic::divide(given.second, Divide::new(), None), second: Image, takes_mask: false),
            case!(NUMBERS, |given| dynamic::divide_scalar_by(given.numbers, Divide::new(), F32), takes_mask: false),
            case!(SENSOR, |given| dynamic::divide_by_plane(given.second), second: Plane, takes_mask: false),
            case!(SENSOR, |given| dynamic::flat_field(given.second, given.second, given.numbers, None), second: Image, takes_mask: false),
            case!(ALL, |given| dynamic::convert_scale(given.numbers, &[-4.0], U16), takes_mask: false),
            case!(ALL, |given| dynamic::threshold(given.numbers), takes_mask: false),
            case!(ALL, |given| dynamic::threshold(given.second), second: Image, takes_mask: false),
            case!(ALL, |given| dynamic::threshold(given.second), second: Levels, takes_mask: false),
            case!(COUNTABLE, |given| dynamic::look_up_rows(given.second), second: Table, takes_mask: false),
            case!(ALL, |given| dynamic::stretch(Stretch::over(given.second).keep_alpha(false), U8), second: Range, takes_mask: false),
            case!(ALL, |_| dynamic::stretch(Stretch::over([9.0, 90.0]).keep_alpha(true).to(1.0, -1.0).clip(false), F32), unit: WITH_ALPHA, takes_mask: false),
            case!(ALL, |_| dynamic::mean_of_frames(), unit: Unit::Frames("TN"), axes: Axes::Mean, takes_mask: false, needs: "N"),
        ],
        36,
    );
}

#[test]
fn chains_of_tone_steps() {
    use Step::{Autocontrast, Contrast, Equalize, Gamma, Hue, Posterize};
    const TONES: &[Depth] = &[U8, U8, U8, U16, F16, F32, F64];
    const RGB: Unit = Unit::Pixels { channels: &[3, 4], has_tiles: false };
    // Three channels would be colours, whose mask is one for all.
    const BANDS: Unit = Unit::Pixels { channels: &[1, 2, 4, 4], has_tiles: false };
    let cases = [
        case!(TONES, |_| dynamic::adjust(Adjust::new(&[Gamma, Posterize], &[0.5, 5.0]).keep_alpha(false), None), takes_mask: false),
        case!(TONES, |_| dynamic::adjust(Adjust::new(&[Autocontrast, Equalize], &[0.0; 2]).keep_alpha(false), F16), takes_mask: false),
        case!(TONES, |_| dynamic::adjust(Adjust::new(&[Autocontrast], 0.0).keep_alpha(false), None), unit: BANDS),
        case!(TONES, |given| dynamic::adjust(Adjust::new(&[Hue], 0.3).keep_alpha(true).normalize(given.numbers, &[2.0]), None), unit: WITH_ALPHA),
        case!(TONES, |_| dynamic::adjust(Adjust::new(&[Autocontrast, Hue, Contrast, Equalize], &[0.0, 0.2, 1.5, 0.0]).keep_alpha(true), None), unit: RGB),
    ];
    hold(&cases, 40);
}

#[test]
fn operations_that_count() {
    use Axes::{Counts, Pixel, Row};
    use Unit::Joined;
    fn own() -> AutoRange {
        AutoRange::new().percentiles(5.0, 90.0).keep_alpha(false)
    }
    fn stains(given: &Given<'_>) -> AutoRange {
        let pairs: Vec<_> =
            given.numbers.iter().map(|number| (number % 40.0, 100.0 - number % 30.0)).collect();
        own().channel_percentiles(&pairs)
    }
    fn matching<'a>(given: &'a Given<'a>, settings: Matching) -> Box<dyn Operation + 'a> {
        match (given.array, given.image) {
            (Some(array), _) => Box::new(dynamic::match_array(array, None, settings)),
            (_, image) => Box::new(dynamic::match_histogram(image.unwrap(), None, settings)),
        }
    }
    hold(
        &[
            case!(&[U8, I8], |_| dynamic::calc_hist(), axes: Counts),
            case!(ALL, |given| dynamic::hist_even(given.bins), axes: Counts),
            case!(ALL, |given| dynamic::hist_range(given.levels), axes: Counts),
            case!(&[U8, I8, U16, I16], |_| dynamic::statistics(), axes: Counts),
            case!(COUNTED, |_| dynamic::otsu_threshold(), axes: Pixel),
            case!(ALL, |_| dynamic::percentiles(&[10.0, 50.0, 100.0]), axes: Row),
            case!(ALL, |_| dynamic::percentiles(&[1.0, 10.0, 30.0, 50.0, 70.0, 99.0]), axes: Row, needs: "Z"),
            case!(ALL, |_| dynamic::tone_range(own()), axes: Row),
            case!(ALL, |given| dynamic::tone_range(stains(given)), axes: Row),
            case!(ALL, |_| dynamic::tone_range(AutoRange::robust().keep_alpha(false)), axes: Row),
            case!(ALL, |_| dynamic::tone_range(own().joint_channels(true)), axes: Row, unit: Joined("C")),
            case!(ALL, |_| dynamic::tone_range(own().joint_frames(true)), axes: Row, unit: Joined("TN")),
            case!(ALL, |_| dynamic::tone_range(own().joint_channels(true).keep_alpha(true)), axes: Row, unit: WITH_ALPHA),
            case!(ALL, |_| dynamic::stretch(own(), None)),
            case!(ALL, |given| dynamic::stretch(Stretch::over(stains(given)).to(235.0, 16.0), U8)),
            case!(ALL, |_| dynamic::stretch(own().joint_channels(true).joint_frames(true), U8), unit: Joined("TNC")),
            case!(ALL, |_| dynamic::stretch(own().keep_alpha(true), U8), unit: WITH_ALPHA),
            case!(ALL, |_| dynamic::stretch(own().joint_channels(true).keep_alpha(true), None), unit: WITH_ALPHA),
            case!(COUNTED, |_| dynamic::equalize(Equalize::new().keep_alpha(false))),
            case!(COUNTED, |_| dynamic::equalize(Equalize::new().keep_alpha(true)), unit: WITH_ALPHA),
            case!(COUNTED, |given| matching(given, Matching::new().keep_alpha(false)), second: Second::Reference),
            case!(COUNTED, |given| matching(given, Matching::new().keep_alpha(true)), second: Second::Reference, unit: WITH_ALPHA),
        ],
        24,
    );
}

#[test]
fn clahe() {
    use Unit::Frames;
    fn exact() -> Clahe {
        Clahe::new().grid(3, 2).clip_limit(30.0).keep_alpha(false)
    }
    fn continuous() -> ContinuousClahe {
        ContinuousClahe::new().grid(2, 2).bins(32).keep_alpha(false)
    }
    fn in_lab() -> ContinuousClahe {
        continuous().color(ColorSpace::Lab, ChannelOrder::Bgr)
    }
    const LAST_IS_ALPHA: Unit = Unit::Pixels { channels: &[2, 4], has_tiles: true };
    /// The plain call has a volume's slices as frames.
    fn own(given: &Given<'_>) -> AutoRange {
        AutoRange::new().joint_frames(given.image.is_some())
    }
    hold(
        &[
            case!(&[U8], |_| dynamic::clahe(exact(), None), unit: Frames("Z")),
            case!(&[U16], |given| dynamic::clahe(ClaheRule::from(exact().bits(12)).clip_limits(given.limits), None), unit: Frames("Z")),
            case!(&[U8], |given| dynamic::clahe(ClaheRule::from(exact()).clip_limits(given.second), None), unit: Frames("Z"), second: Second::Limits),
            case!(&[U8], |given| dynamic::clahe(ClaheRule::color(exact(), ChannelOrder::Bgr).clip_limits(given.limits), None), unit: COLOR),
            case!(ALL, |given| dynamic::clahe(ClaheRule::continuous(continuous(), own(given)), None), unit: Frames("Z")),
            case!(ALL, |given| dynamic::clahe(ClaheRule::continuous(continuous(), given.second), U8), unit: Frames("Z"), second: Second::Range),
            case!(ALL, |_| dynamic::clahe(ClaheRule::continuous(continuous(), AutoRange::new().joint_frames(true)), U8), unit: Frames("TNZ")),
            case!(ALL, |given| dynamic::clahe(ClaheRule::continuous(continuous().volume(2), own(given)).clip_limits(given.limits), None), unit: Frames("Z"), needs: "Z"),
            case!(&[U8], |_| dynamic::clahe(exact().keep_alpha(true), None), unit: LAST_IS_ALPHA),
            case!(ALL, |given| dynamic::clahe(ClaheRule::continuous(continuous().keep_alpha(true), own(given)), None), unit: LAST_IS_ALPHA),
            case!(ALL, |given| dynamic::clahe(ClaheRule::continuous(in_lab(), own(given)).clip_limits(given.limits), None), unit: COLOR),
            case!(ALL, |_| dynamic::clahe(ClaheRule::continuous(in_lab(), [0.0, 2000.0]), U8), unit: COLOR),
        ],
        24,
    );
}

#[test]
fn operations_on_channels() {
    use Axes::{Gray, Interleaved, Planar as Planes, WithChannels};
    use ColorModel::{Bgr, Hsv, Lab, Rgb, YCrCb};
    const GRAY: Unit = Unit::Pixels { channels: &[1], has_tiles: false };
    const SEVERAL: Unit = Unit::Pixels { channels: &[3, 4], has_tiles: false };
    fn lines(given: &Given<'_>) -> Planar {
        Planar::new().scale(given.numbers).offset(&[0.5])
    }
    fn merging<'a>(given: &'a Given<'a>) -> Box<dyn Operation + 'a> {
        match (given.array, given.image) {
            (Some(array), _) => Box::new(dynamic::merge_arrays(std::slice::from_ref(array))),
            (_, image) => Box::new(dynamic::merge(Vec::leak(vec![image.unwrap().as_view()]))),
        }
    }
    let cases = [
        case!(&[U8], |_| dynamic::convert_color(Rgb, Lab), unit: COLOR),
        case!(&[U8], |_| dynamic::convert_color(Hsv, Bgr), unit: COLOR),
        case!(&[U8], |_| dynamic::convert_color(Bgr, YCrCb), unit: COLOR),
        case!(&[U8], |_| dynamic::convert_color(Rgb, Bgr), unit: COLOR),
        case!(&[U8], |_| dynamic::convert_color(Bgr, ColorModel::Gray), unit: COLOR, axes: Gray),
        case!(&[U8], |_| dynamic::convert_color(ColorModel::Gray, Rgb), unit: GRAY),
        case!(ALL, |_| dynamic::pick_channels(&[2, 0]), unit: SEVERAL, axes: WithChannels),
        case!(ALL, |_| dynamic::pick_channels(&[1, 2, 2, 0]), unit: SEVERAL, axes: WithChannels),
        case!(ALL, |given| merging(given), unit: GRAY, axes: WithChannels, second: Second::Image),
        case!(&[U8, U16, F32], |given| dynamic::to_planar(lines(given), None), axes: Planes),
        case!(&[U8, U16, F32], |given| dynamic::to_planar(lines(given), BF16), axes: Planes),
        case!(&[U8], |_| dynamic::to_planar(Planar::new(), U8), axes: Planes),
        case!(&[U8], |_| dynamic::to_planar(Planar::new().channels(&[2, 1]).scale(&[2.0, 3.0]), F32), unit: SEVERAL, axes: Planes),
        case!(&[F32], |given| dynamic::from_planar(given.image.map(|_| 1), lines(given).inverse(), None), axes: Interleaved),
    ];
    hold(&cases.map(|case| Case { takes_mask: false, ..case }), 36);
}

/// Runs `check` for a source with many channels, in several arrangements on each device.
fn with_bands(depth: Depth, check: impl Fn(&Stream, &mut Random, &Values, &str)) {
    for (stream, seed) in
        streams().flat_map(|stream| std::iter::repeat_n(std::rc::Rc::new(stream), 8)).zip(0..)
    {
        let random = &mut Random(seed);
        let channels = 2 + random.below(12);
        let (layout, sizes) = layout_and_sizes(random, channels, "", "");
        let src = Values::noise(random, depth, sizes);
        check(&stream, random, &src, &layout);
    }
}

#[test]
fn any_number_of_channels_is_picked_and_merged() {
    with_bands(U16, |stream, random, src, layout| {
        let channels = src.sizes()[2];
        let picks: Vec<_> = (0..random.pick(&[1, 3, 7, channels])).map(|_| random.below(channels)).collect();
        let (mut placed, picked) = (
            Placed::of(random, stream, src, layout),
            Values { bits: src.bits.select(Axis(2), &picks), ..*src },
        );
        let found = stream
            .apply_array(dynamic::pick_channels(&picks), &placed.view().with_layout(layout).unwrap())
            .unwrap();
        assert_bits(&read(stream, &found), &picked.along(layout), "picked");
        if picks.len() == channels {
            stream
                .apply_array_in_place(
                    dynamic::pick_channels(&picks),
                    &mut placed.view_mut().with_layout(layout).unwrap(),
                )
                .unwrap();
            assert_bits(&placed.read(stream), &picked.along(layout), "picked in place");
        }

        let gray = without(layout, "C");
        let planes: Vec<_> =
            (0..channels).map(|at| Placed::of(random, stream, &src.part("C", &[at; 6]), &gray)).collect();
        let others: Vec<_> = planes[1..].iter().map(Placed::view).collect();
        let merged = stream
            .apply_array(dynamic::merge_arrays(&others), &planes[0].view().with_layout(&gray).unwrap())
            .unwrap();
        assert_bits(&read(stream, &merged), &src.along(&(gray + "C")), "merged");
    });
}

#[test]
fn counts_are_sources_and_references() {
    with_bands(U8, |stream, random, src, layout| {
        let (placed, other) =
            (Placed::of(random, stream, src, layout), Values::noise(random, U8, src.sizes()));
        let (reference, mask) = (
            Placed::of(random, stream, &other, layout),
            Values::from_fn(U8, src.sizes(), |at| (at[5] % 3 != 1).into()),
        );
        let mask = Placed::of(random, stream, &mask, layout);
        let (src, reference, mask) = (
            placed.view().with_layout(layout).unwrap(),
            reference.view().with_layout(layout).unwrap(),
            mask.view(),
        );
        let run = |operation: &dyn Operation, src: &DynArray<'_>| {
            read(stream, &stream.apply_array(operation, src).unwrap())
        };
        let counts = Placed::new(random, stream, &run(&dynamic::calc_hist().masked(&mask), &reference), I32);
        let by_pixels = run(&dynamic::match_array(&reference, Some(&mask), Matching::new()), &src);
        assert_bits(
            &run(&dynamic::match_array(&counts.view(), None, Matching::new()), &src),
            &by_pixels,
            "matched",
        );
        let levels = run(&dynamic::otsu_threshold().masked(&mask), &reference);
        assert_bits(&run(&dynamic::otsu_from_histogram(None), &counts.view()), &levels, "Otsu's levels");
    });
}

#[test]
fn uneven_numbers_of_bins_share_a_row() {
    with_bands(U16, |stream, random, src, layout| {
        let bins: Vec<_> =
            (0..src.sizes()[2]).map(|channel| EvenBins::new(3 + channel, 0, 3000).unwrap()).collect();
        let placed = Placed::of(random, stream, src, layout);
        let src = placed.view().with_layout(layout).unwrap();
        let one = |channel: usize| {
            let plane = src.view().slice(layout.find('C').unwrap(), channel..channel + 1, 1).unwrap();
            let counts = read(
                stream,
                &stream.apply_array(dynamic::hist_even(&bins[channel..=channel]), &plane).unwrap(),
            );
            counts.index_axis(Axis(counts.ndim() - 2), 0).to_owned()
        };
        let each: Vec<_> = (0..bins.len()).map(one).collect();
        let expected = ndarray::concatenate(
            Axis(each[0].ndim() - 1),
            &each.iter().map(|one| one.view()).collect::<Vec<_>>(),
        )
        .unwrap();
        let mut dst = Placed::new(random, stream, &expected.mapv(|_| 9), I32);
        stream.apply_array_into(dynamic::hist_even(&bins), &src, &mut dst.view_mut()).unwrap();
        assert_bits(&dst.read(stream), &expected, layout);
    });
}

#[test]
fn a_prepared_table_serves_planes_and_colours_gray() {
    for stream in streams() {
        let random = &mut Random(5);
        let entries = Values::noise(random, U8, [1, 1, 3, 1, 1, 1 << 12]);
        let bytes = cpu().download(entries.image("", true)).unwrap();
        let image = DynImage::upload(&stream, &bytes, (1 << 12, 1), dynamic::PixelType::new(U8, 3)).unwrap();
        let table = DynTable::new(&stream, U16, &image, 12).unwrap();
        for (layout, channels, result) in
            [("NCYX", 3, "NCYX"), ("NYXC", 3, "NYXC"), ("NYX", 1, "NYXC"), ("NCYX", 1, "NCYX")]
        {
            let src = Values::noise(random, U16, [1, 2, channels, 1, 5, 9]);
            let placed = Placed::of(random, &stream, &src, layout);
            let found = stream
                .apply_array(dynamic::look_up(&table), &placed.view().with_layout(layout).unwrap())
                .unwrap();
            let mut expected = Values { depth: U8, ..src.repeated([1, 2, 3, 1, 5, 9]) };
            expected
                .bits
                .indexed_iter_mut()
                .for_each(|(at, bits)| *bits = entries.bits[[0, 0, at[2], 0, 0, *bits as usize]]);
            assert_bits(&read(&stream, &found), &expected.along(result), layout);
        }
    }
}

#[test]
fn one_slice_masks_a_whole_reference_volume() {
    for stream in streams() {
        let random = &mut Random(3);
        let [src, reference] =
            [[1, 1, 1, 2, 5, 9], [1, 1, 1, 3, 4, 7]].map(|sizes| Values::noise(random, U8, sizes));
        let mask = Values::from_fn(U8, [1, 1, 1, 1, 4, 7], |at| (at[5] < 3).into());
        let whole_mask = Placed::of(random, &stream, &mask.repeated(reference.sizes()), "ZYX");
        let mask = Placed::of(random, &stream, &mask, "YX");
        let [src, reference] = [src, reference].map(|values| Placed::of(random, &stream, &values, "ZYX"));
        let [found, expected] = [mask, whole_mask].map(|mask| {
            let (reference, mask) = (reference.view(), mask.view());
            let operation = dynamic::match_array(&reference, Some(&mask), Matching::new());
            read(&stream, &stream.apply_array(operation, &src.view().with_layout("ZYX").unwrap()).unwrap())
        });
        assert_bits(&found, &expected, "matched");
    }
}
