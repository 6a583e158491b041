//! Every reference case on every back end, with a test per case file.

#[path = "conformance/cases.rs"]
mod cases;
mod common;
#[path = "conformance/trial.rs"]
mod trial;
#[macro_use]
#[path = "conformance/types.rs"]
mod types;

use cutone::traits::{ColorPixel, Divisor, HistEvenSample, HistRangeSample, LookUp, Operand, PerChannel};
use cutone::traits::{PlaneDividend, ToneOutput, ToneSample};
use cutone::{
    ChannelOrder, Clahe, ColorSpace, Divide, EvenBins, Levels, LookUpTable, Masked, Pixel, TablePath,
};
use trial::{Trial, run_all};
use types::Channels;

#[test]
fn calc_hist() {
    fn run<P: Pixel<Sample: ToneSample>>(t: &Trial) {
        let (src, mask) = (t.src::<P>(), t.operand::<u8>("mask"));
        let src = src.view();
        masked!(
            src,
            mask,
            t.check_counts(&|| t.stream.calc_hist(src), &|dst| t.stream.calc_hist_into(src, dst))
        );
    }
    run_all("calc_hist", |t| with_pixel!(t.array("src"), P in tones, run::<P>(t)));
}

#[test]
fn even_levels() {
    for case in cases::read("even_levels") {
        let levels = cutone::even_levels(case.setting("count"), case.setting("lower"), case.setting("upper"));
        assert_eq!(levels.unwrap(), case.arrays["expected"].to_vec::<i32>(), "{}", case.settings);
    }
}

#[test]
fn hist_even() {
    fn run<P: Channels<Sample: HistEvenSample, Each<EvenBins>: PerChannel<EvenBins, P>>>(t: &Trial) {
        let triples: Vec<(usize, i32, i32)> = t.case.setting("bins_lower_upper");
        let bins: Vec<_> =
            triples.iter().map(|&(bins, lower, upper)| EvenBins::new(bins, lower, upper).unwrap()).collect();
        let (src, mask, bins) = (t.src::<P>(), t.operand::<u8>("mask"), P::each(&bins));
        let src = src.view();
        masked!(
            src,
            mask,
            t.check_counts(&|| t.stream.hist_even(src, bins), &|dst| t.stream.hist_even_into(src, bins, dst))
        );
    }
    run_all("hist_even", |t| with_pixel!(t.array("src"), P in [U8 u8, U16 u16, I16 i16], run::<P>(t)));
}

#[test]
fn hist_range() {
    fn run<P: Pixel<Sample: HistRangeSample>>(t: &Trial) {
        let lists: Vec<_> =
            (0..P::CHANNELS).map(|channel| t.array(&format!("levels{channel}")).to_vec()).collect();
        let (src, mask, levels) =
            (t.src::<P>(), t.operand::<u8>("mask"), &Levels::per_channel(t.stream, &lists).unwrap());
        let src = src.view();
        masked!(
            src,
            mask,
            t.check_counts(&|| t.stream.hist_range(src, levels), &|dst| t
                .stream
                .hist_range_into(src, levels, dst))
        );
    }
    run_all(
        "hist_range",
        |t| with_pixel!(t.array("src"), P in [U8 u8, U16 u16, I16 i16, F32 f32], run::<P>(t)),
    );
}

#[test]
fn equalize_hist() {
    run_all("equalize_hist", |t| {
        t.check(&|src| t.stream.equalize_hist(src), &|src, dst| t.stream.equalize_hist_into(src, dst));
        t.check_in_place(&|image| t.stream.equalize_hist_in_place(image));
    });
}

fn clip_and_grid(t: &Trial) -> Clahe {
    let (across, down) = t.case.setting("grid");
    Clahe::new().clip_limit(t.case.setting("clip")).grid(across, down)
}

#[test]
fn clahe() {
    fn run<S: ToneSample>(t: &Trial) {
        let settings = &clip_and_grid(t).bits(t.case.setting("bits")).shift(t.case.setting("shift"));
        t.check::<S, S>(&|src| t.stream.clahe(src, settings), &|src, dst| {
            t.stream.clahe_into(src, settings, dst)
        });
        t.check_in_place::<S>(&|image| t.stream.clahe_in_place(image, settings));
    }
    run_all("clahe", |t| with_sample!(t.array("src"), S in tones, run::<S>(t)));
}

#[test]
fn clahe_color() {
    fn run<P: ColorPixel>(t: &Trial) {
        let space = if t.case.settings["space"] == "lab" { ColorSpace::Lab } else { ColorSpace::YCrCb };
        let order = if t.case.settings["order"] == "rgb" { ChannelOrder::Rgb } else { ChannelOrder::Bgr };
        let (stream, settings) = (t.stream, &clip_and_grid(t).color_space(space));
        t.check::<P, P>(&|src| stream.clahe_color(src, settings, order), &|src, dst| {
            stream.clahe_color_into(src, settings, order, dst)
        });
        t.check_in_place::<P>(&|image| stream.clahe_color_in_place(image, settings, order));
    }
    run_all("clahe_color", |t| {
        if t.array("src").channels() == 3 { run::<[u8; 3]>(t) } else { run::<[u8; 4]>(t) }
    });
}

#[test]
fn look_up() {
    fn on_each_path<S: ToneSample, E: Pixel<Sample: ToneOutput>>(
        t: &Trial,
        check: &dyn Fn(&LookUpTable<S, E>),
    ) {
        let mut table = LookUpTable::from_slice(t.stream, &t.array("table").to_vec()).unwrap();
        check(&table);
        if table.path() != TablePath::Texture {
            table.set_path(TablePath::Texture).unwrap();
            check(&table);
        }
    }
    fn run<P: LookUp<E, Sample: ToneSample>, E: Pixel<Sample: ToneOutput>>(t: &Trial) {
        on_each_path(t, &|table| {
            t.check::<P, _>(&|src| t.stream.look_up::<P, E>(src, table), &|src, dst| {
                t.stream.look_up_into(src, table, dst)
            });
        });
    }
    fn run_in_place<P: LookUp<E, Output = P, Sample: ToneSample>, E: Pixel<Sample: ToneOutput>>(t: &Trial) {
        on_each_path(t, &|table| {
            t.check_in_place::<P>(&|image| t.stream.look_up_in_place::<P, E>(image, table))
        });
    }
    run_all("look_up", |t| {
        let (src, table) = (t.array("src"), t.array("table"));
        if src.channels() == 1 {
            with_sample!(src, S in tones, with_pixel!(table, E in [U8 u8, U16 u16, F32 f32], run::<S, E>(t)));
        } else {
            with_pixel!(src, P in tones, with_sample!(table, T in [U8 u8, U16 u16, F32 f32], {
                if table.channels() == 1 { run::<P, T>(t) } else { run::<P, <P as Pixel>::With<T>>(t) }
            }));
        }
        if table.dtype == src.dtype && table.channels() <= src.channels() {
            with_pixel!(src, P in tones, if table.channels() == 1 { run_in_place::<P, Channel>(t) } else { run_in_place::<P, P>(t) });
        }
    });
}

#[test]
fn bitwise() {
    macro_rules! forms {
        ($t:ident, $name:ident, $into:ident, $in_place:ident $(, $other:ident)?) => {{
            let (stream, mask) = ($t.stream, $t.operand::<u8>("mask"));
            $t.check::<P, P>(
                &|src| masked!(src, mask, stream.$name(src $(, $other)?)),
                &|src, dst| masked!(src, mask, stream.$into(src $(, $other)?, dst)),
            );
            $t.check_in_place::<P>(&|image| masked!(image, mask, stream.$in_place(image $(, $other)?)));
        }};
    }
    fn with<P: Pixel>(t: &Trial, other: impl Operand<P> + Copy) {
        match t.case.setting::<String>("op").as_str() {
            "and" => forms!(t, bitwise_and, bitwise_and_into, bitwise_and_in_place, other),
            "or" => forms!(t, bitwise_or, bitwise_or_into, bitwise_or_in_place, other),
            "xor" => forms!(t, bitwise_xor, bitwise_xor_into, bitwise_xor_in_place, other),
            op => panic!("unexpected {op}"),
        }
    }
    fn run<P: Pixel>(t: &Trial) {
        match (t.operand::<P>("other"), t.case.arrays.get("scalar")) {
            (Some(other), _) => with::<P>(t, other.view()),
            (_, Some(scalar)) => with::<P>(t, scalar.to_vec::<P>()[0]),
            _ => forms!(t, bitwise_not, bitwise_not_into, bitwise_not_in_place),
        }
    }
    run_all("bitwise", |t| with_pixel!(t.array("src"), P in any, run::<P>(t)));
}

#[test]
fn divide() {
    fn run<P: Channels<Each<f64>: Divisor<P> + PerChannel<f64, P>>, Q: Pixel<Channels = P::Channels>>(
        t: &Trial,
    ) {
        let (stream, how) =
            (t.stream, &Divide::new().scale(t.case.setting("scale")).ieee(t.case.setting("ieee")));
        if let Some(other) = t.operand::<P>("other") {
            let by = other.view();
            t.check::<P, Q>(&|src| stream.divide(src, by, how), &|src, dst| {
                stream.divide_into(src, by, how, dst)
            });
            return t.check_in_place::<P>(&|image| stream.divide_in_place(image, by, how));
        }
        let scalar = P::each(&t.case.setting::<Vec<f64>>("scalar"));
        if t.case.settings["form"] == "image/scalar" {
            t.check::<P, Q>(&|src| stream.divide(src, scalar, how), &|src, dst| {
                stream.divide_into(src, scalar, how, dst)
            });
            t.check_in_place::<P>(&|image| stream.divide_in_place(image, scalar, how));
        } else {
            t.check::<P, Q>(&|src| stream.divide_scalar_by(scalar, src, how), &|src, dst| {
                stream.divide_scalar_by_into(scalar, src, how, dst)
            });
            t.check_in_place::<P>(&|image| stream.divide_scalar_by_in_place(scalar, image, how));
        }
    }
    run_all(
        "divide",
        |t| with_pixel!(t.array("src"), P in any, with_sample!(t.array("expected"), D in any, run::<P, <P as Pixel>::With<D>>(t))),
    );
}

#[test]
fn divide_by_plane() {
    fn run<P: Pixel<Sample: PlaneDividend>>(t: &Trial) {
        let plane = t.operand::<f32>("plane").unwrap();
        let (stream, plane) = (t.stream, plane.view());
        t.check::<P, P>(&|src| stream.divide_by_plane(src, plane), &|src, dst| {
            stream.divide_by_plane_into(src, plane, dst)
        });
        t.check_in_place::<P>(&|image| stream.divide_by_plane_in_place(image, plane));
    }
    run_all(
        "divide_by_plane",
        |t| with_pixel!(t.array("src"), P in [U8 u8, U16 u16, I16 i16, F32 f32], run::<P>(t)),
    );
}

#[test]
fn convert_scale() {
    fn run<P: Channels<Each<f64>: PerChannel<f64, P>>, Q: Pixel<Channels = P::Channels>>(t: &Trial) {
        let (alpha, beta): (Vec<f64>, Vec<f64>) =
            t.case.setting::<Vec<(f64, f64)>>("alpha_beta").into_iter().unzip();
        let (stream, alpha, beta) = (t.stream, P::each(&alpha), P::each(&beta));
        t.check::<P, Q>(&|src| stream.convert_scale(src, alpha, beta), &|src, dst| {
            stream.convert_scale_into(src, alpha, beta, dst)
        });
        t.check_in_place::<P>(&|image| stream.convert_scale_in_place(image, alpha, beta));
    }
    run_all(
        "convert_scale",
        |t| with_pixel!(t.array("src"), P in any, with_sample!(t.array("expected"), D in any, run::<P, <P as Pixel>::With<D>>(t))),
    );
}

#[test]
fn stretch() {
    fn run<
        P: Pixel<Sample: ToneSample + serde::de::DeserializeOwned>,
        Q: Pixel<Channels = P::Channels, Sample: ToneOutput>,
    >(
        t: &Trial,
    ) {
        let (stream, mask, low, high) =
            (t.stream, t.operand::<u8>("mask"), t.case.setting("low"), t.case.setting("high"));
        t.check::<P, Q>(&|src| masked!(src, mask, stream.stretch(src, low, high)), &|src, dst| {
            masked!(src, mask, stream.stretch_into(src, low, high, dst))
        });
        t.check_in_place::<P>(&|image| masked!(image, mask, stream.stretch_in_place(image, low, high)));

        let pairs: Vec<(P::Sample, P::Sample)> = t.case.setting("percentiles");
        let (src, (lows, highs)): (_, (Vec<_>, Vec<_>)) = (t.src::<P>(), pairs.into_iter().unzip());
        let (src, expected, both) = (src.view(), [lows, highs].concat(), &[low, high]);
        let expected = bytemuck::cast_slice(&expected);
        masked!(
            src,
            mask,
            t.check_levels(expected, &|| stream.percentiles(src, both), &|dst| stream
                .percentiles_into(src, both, dst))
        );
    }
    run_all("stretch", |t| {
        with_pixel!(t.array("src"), P in tones, with_sample!(t.array("expected"), D in [U8 u8, U16 u16, F32 f32], run::<P, <P as Pixel>::With<D>>(t)));
    });
}

#[test]
fn match_histogram() {
    fn with<P: Pixel<Sample: ToneSample>>(t: &Trial, like: impl cutone::traits::Reference<P> + Copy) {
        t.check::<P, P>(&|src| t.stream.match_histogram(src, like), &|src, dst| {
            t.stream.match_histogram_into(src, like, dst)
        });
        t.check_in_place::<P>(&|image| t.stream.match_histogram_in_place(image, like));
    }
    fn run<P: Pixel<Sample: ToneSample>>(t: &Trial) {
        let reference = t.operand::<P>("reference").unwrap();
        with::<P>(t, reference.view());
        with::<P>(t, &t.stream.calc_hist(reference.view()).unwrap());
    }
    run_all("match_histogram", |t| with_pixel!(t.array("src"), P in tones, run::<P>(t)));
}

#[test]
fn threshold_otsu() {
    fn with<S: ToneSample + Pixel<With<u8> = u8>>(t: &Trial, level: impl Operand<S> + Copy) {
        t.check::<S, u8>(&|src| t.stream.threshold(src, level), &|src, dst| {
            t.stream.threshold_into(src, level, dst)
        });
    }
    fn run<S: ToneSample + Pixel<With<u8> = u8> + serde::de::DeserializeOwned>(t: &Trial) {
        let (stream, src, level) = (t.stream, t.src::<S>(), t.case.setting::<S>("level"));
        let found = t.check_levels(&[level], &|| stream.otsu_threshold(src.view()), &|dst| {
            stream.otsu_threshold_into(src.view(), dst)
        });
        with::<S>(t, found.view());
        with::<S>(t, level);
    }
    run_all("threshold_otsu", |t| {
        with_sample!(t.array("src"), S in tones, run::<S>(t));
        t.check_in_place::<u8>(&|image| t.stream.threshold_in_place(image, t.case.setting::<u8>("level")));
    });
}
