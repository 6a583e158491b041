//! Every reference case on every back end, with a test per case file.
//!
//! In the files named here every channel is a band. Those of `every_type` say how alpha is treated.

#[path = "conformance/cases.rs"]
mod cases;
#[path = "conformance/clahe.rs"]
mod clahe_routes;
mod common;
#[path = "conformance/every_type.rs"]
mod every_type;
#[path = "conformance/trial.rs"]
mod trial;

use cases::Array;
use clahe_routes::{check_continuous, check_exact, in_a_list};
use cutone::dynamic::{self, Depth, DynTable, Input};
use cutone::traits::Level;
use cutone::{
    AutoRange, ChannelOrder, Clahe, ClaheRule, ColorModel, ColorSpace, Divide, Equalize, EqualizeRule,
    EvenBins, Levels, Matching, Planar, TablePath,
};
use trial::{Form, Trial, run_all};

#[test]
fn calc_hist() {
    run_all("calc_hist", |t| _ = t.check_rows(dynamic::calc_hist(), t.array("expected")));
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
    run_all("hist_even", |t| {
        let triples: Vec<(usize, i32, i32)> = t.case.setting("bins_lower_upper");
        let bins: Vec<_> =
            triples.iter().map(|&(bins, lower, upper)| EvenBins::new(bins, lower, upper).unwrap()).collect();
        t.check_rows(dynamic::hist_even(&bins), t.array("expected"));
    });
}

fn check_hist_range(t: &Trial) {
    fn run<L: Level>(t: &Trial) {
        let channels = 0..t.array("src").pixel_type().channels;
        let lists: Vec<Vec<L>> =
            channels.map(|channel| t.array(&format!("levels{channel}")).to_vec()).collect();
        let levels = Levels::per_channel(t.stream, &lists).unwrap();
        t.check_rows(dynamic::hist_range(&levels), t.array("expected"));
    }
    match t.array("levels0").depth {
        Depth::I32 => run::<i32>(t),
        Depth::F32 => run::<f32>(t),
        Depth::F64 => run::<f64>(t),
        depth => panic!("unexpected {depth}"),
    }
}

#[test]
fn hist_range() {
    run_all("hist_range", check_hist_range);
}

#[test]
fn equalize_hist() {
    run_all("equalize_hist", |t| t.check(dynamic::equalize(Equalize::new())));
}

fn clip_and_grid(t: &Trial) -> Clahe {
    let (across, down) = t.case.setting("grid");
    Clahe::new().clip_limit(t.case.setting("clip")).grid(across, down)
}

fn check_gray(t: &Trial) {
    let settings = clip_and_grid(t).bits(t.case.setting("bits")).shift(t.case.setting("shift"));
    check_exact(t, t.with_alpha(settings, Clahe::keep_alpha).into());
}

#[test]
fn clahe() {
    run_all("clahe", check_gray);
}

#[test]
fn clahe_masked() {
    run_all("clahe_masked", check_gray);
}

#[test]
fn clahe_continuous() {
    run_all("clahe_continuous", check_continuous);
}

#[test]
fn clahe_color() {
    run_all("clahe_color", |t| {
        let space = if t.case.settings["space"] == "lab" { ColorSpace::Lab } else { ColorSpace::YCrCb };
        let order = if t.case.settings["order"] == "rgb" { ChannelOrder::Rgb } else { ChannelOrder::Bgr };
        check_exact(t, ClaheRule::color(clip_and_grid(t).color_space(space), order));
    });
}

#[test]
fn look_up() {
    run_all("look_up", |t| {
        let (index, entries) = (t.array("src").depth, t.array("table"));
        let entries =
            dynamic::DynImage::upload(t.stream, &entries.bytes, entries.shape(), entries.pixel_type())
                .unwrap();
        let mut table = DynTable::new(t.stream, index, &entries, 8 * index.bytes() as u32).unwrap();
        t.check(dynamic::look_up_rows(&entries));
        t.check(dynamic::look_up(&table));
        if table.path() != TablePath::Texture {
            table.set_path(TablePath::Texture).unwrap();
            t.check(dynamic::look_up(&table));
        }
    });
}

#[test]
fn bitwise() {
    run_all("bitwise", |t| {
        let image = t.operand("other");
        let scalar = t.case.arrays.get("scalar").map(|scalar| Input::bytes(&scalar.bytes));
        let other = image.as_ref().map(|image| Input::from(image.view())).or(scalar);
        match t.case.setting::<String>("op").as_str() {
            "and" => t.check(dynamic::bitwise_and(other.unwrap())),
            "or" => t.check(dynamic::bitwise_or(other.unwrap())),
            "xor" => t.check(dynamic::bitwise_xor(other.unwrap())),
            "not" => t.check(dynamic::bitwise_not()),
            op => panic!("unexpected {op}"),
        }
    });
}

fn check_divide(t: &Trial) {
    let settings = Divide::new().scale(t.case.setting("scale")).ieee(t.case.setting("ieee"));
    if let Some(divisor) = t.operand("other") {
        return t.check(dynamic::divide(divisor.view(), settings, t.depth()));
    }
    let numbers: Vec<f64> = t.case.setting("scalar");
    if t.case.settings["form"] == "image/scalar" {
        t.check(dynamic::divide(&numbers[..], settings, t.depth()));
    } else {
        t.check(dynamic::divide_scalar_by(&numbers, settings, t.depth()));
    }
}

#[test]
fn divide() {
    run_all("divide", check_divide);
}

#[test]
fn divide_by_plane() {
    run_all("divide_by_plane", |t| t.check(dynamic::divide_by_plane(t.operand("plane").unwrap().view())));
}

fn check_convert_scale(t: &Trial) {
    let (alpha, beta): (Vec<f64>, Vec<f64>) =
        t.case.setting::<Vec<(f64, f64)>>("alpha_beta").into_iter().unzip();
    t.check(dynamic::convert_scale(&alpha, &beta, t.depth()));
}

#[test]
fn convert_scale() {
    run_all("convert_scale", check_convert_scale);
}

/// Levels as samples of the source's depth.
fn samples(t: &Trial, levels: &[f64]) -> Array {
    let depth = t.array("src").depth;
    let bits = |&level: &f64| {
        if depth == Depth::F32 { (level as f32).to_le_bytes() } else { (level as i32).to_le_bytes() }
    };
    let bytes = levels.iter().flat_map(|level| bits(level).into_iter().take(depth.bytes())).collect();
    Array { depth, axes: vec![levels.len()], bytes }
}

fn check_stretch(t: &Trial, is_joint: bool) {
    let (low, high) = (t.case.setting("low"), t.case.setting("high"));
    let range = AutoRange::new().percentiles(low, high).joint_channels(is_joint).keep_alpha(false);
    t.check(dynamic::stretch(range.clone(), t.depth()));
    let (lows, highs): (Vec<f64>, Vec<f64>) =
        t.case.setting::<Vec<(f64, f64)>>("percentiles").into_iter().unzip();
    if lows.iter().zip(&highs).all(|(low, high)| low < high) {
        let ends: Vec<f32> = lows.iter().chain(&highs).map(|&end| end as f32).collect();
        let ends =
            Array { depth: Depth::F32, axes: vec![ends.len()], bytes: bytemuck::pod_collect_to_vec(&ends) };
        t.check_rows(dynamic::tone_range(range), &ends);
    }
    if !is_joint {
        t.check_rows(dynamic::percentiles(&[low, high]), &samples(t, &[lows, highs].concat()));
    }
}

#[test]
fn stretch() {
    run_all("stretch", |t| check_stretch(t, false));
}

#[test]
fn stretch_any() {
    run_all("stretch_any", |t| check_stretch(t, t.case.setting("joint")));
}

#[test]
fn match_histogram() {
    run_all("match_histogram", |t| {
        let reference = t.operand("reference").unwrap();
        t.check(dynamic::match_histogram(reference.view(), None, Matching::new().keep_alpha(false)));
        let counts = t.stream.apply(dynamic::calc_hist(), reference.view()).unwrap();
        t.check(dynamic::match_counts(&counts, Matching::new().keep_alpha(false)));
    });
}

#[test]
fn match_masked() {
    run_all("match_masked", |t| {
        let [reference, mask] = ["reference", "reference_mask"].map(|name| t.operand(name).unwrap());
        t.check(dynamic::match_histogram(
            reference.view(),
            Some(mask.view()),
            Matching::new().keep_alpha(false),
        ));
    });
}

#[test]
fn threshold_otsu() {
    run_all("threshold_otsu", |t| {
        let level: f64 = t.case.setting("level");
        let found = t.check_rows(dynamic::otsu_threshold(), &samples(t, &[level]));
        t.check(dynamic::threshold(&found));
        t.check(dynamic::threshold(level));
        let counts = t.reshaped(dynamic::calc_hist(), &t.src());
        let from_counts = t.stream.apply(dynamic::otsu_from_histogram(found.pixel_type()), &counts).unwrap();
        t.compare(&t.stream.download(from_counts).unwrap(), &samples(t, &[level]));
    });
}

#[test]
fn equalize() {
    run_all("equalize", |t| {
        let rule =
            if t.case.settings["rule"] == "pillow" { EqualizeRule::Pillow } else { EqualizeRule::OpenCv };
        let equalize = dynamic::equalize(Equalize::new().rule(rule).keep_alpha(false));
        t.check(&equalize);
        if t.form == Form::View {
            let (src, mask) = (t.src(), t.operand("mask"));
            t.compare(
                &in_a_list(t.stream, equalize, src.view(), mask.as_ref().map(|mask| mask.view())),
                t.array("expected"),
            );
        }
    });
}

fn check_arithmetic(t: &Trial) {
    let (image, numbers) =
        (t.operand("other"), t.case.setting::<Option<Vec<f64>>>("scalar").unwrap_or_default());
    let other = image.as_ref().map_or(Input::from(&numbers[..]), |image| image.view().into());
    match t.case.setting::<String>("op").as_str() {
        _ if t.case.settings["form"] == "scalar/image" => {
            t.check(dynamic::subtract_from_scalar(&numbers, t.depth()))
        }
        "add" => t.check(dynamic::add(other, t.depth())),
        "subtract" => t.check(dynamic::subtract(other, t.depth())),
        "multiply" => t.check(dynamic::multiply(other, t.case.setting("scale"), t.depth())),
        "absdiff" => t.check(dynamic::absdiff(other)),
        "min" => t.check(dynamic::min(other)),
        "max" => t.check(dynamic::max(other)),
        op => panic!("unexpected {op}"),
    }
}

#[test]
fn arithmetic() {
    run_all("arithmetic", check_arithmetic);
}

fn check_add_weighted(t: &Trial) {
    let (alpha, beta, gamma) = t.case.setting("alpha_beta_gamma");
    t.check(dynamic::add_weighted(alpha, t.operand("other").unwrap().view(), beta, gamma, t.depth()));
}

#[test]
fn add_weighted() {
    run_all("add_weighted", check_add_weighted);
}

#[test]
fn flat_field() {
    run_all("flat_field", |t| {
        let [dark, flat] = ["dark", "flat"].map(|name| t.operand(name).unwrap());
        t.check(dynamic::flat_field(dark.view(), flat.view(), &[t.case.setting("gain")], t.depth()));
    });
}

fn check_to_planar(t: &Trial) {
    let (alpha, beta): (Vec<f64>, Vec<f64>) =
        t.case.setting::<Vec<(f64, f64)>>("alpha_beta").into_iter().unzip();
    let settings = Planar::new().scale(&alpha).offset(&beta);
    let settings = if t.case.setting("reverse") { settings.channels(&[2, 1, 0]) } else { settings };
    let planes = t.reshaped(dynamic::to_planar(settings, t.depth()), &t.src());
    assert_eq!(planes.shape(), t.array("src").shape().with_frames(t.frames() * alpha.len()));
    t.compare(&t.stream.download(planes).unwrap(), t.array("expected"));
}

#[test]
fn to_planar() {
    run_all("to_planar", check_to_planar);
}

#[test]
fn convert_color() {
    run_all("convert_color", |t| {
        let [from, to] = ["from", "to"].map(|end| match t.case.setting::<String>(end).as_str() {
            "gray" => ColorModel::Gray,
            "rgb" => ColorModel::Rgb,
            "bgr" => ColorModel::Bgr,
            "hsv" => ColorModel::Hsv,
            "lab" => ColorModel::Lab,
            "ycrcb" => ColorModel::YCrCb,
            model => panic!("unexpected {model}"),
        });
        t.check(dynamic::convert_color(from, to));
    });
}

fn check_statistics(t: &Trial, has_exact_sum: bool) {
    let expected = t.array("expected").to_vec::<[f64; 6]>();
    let found = t.stream.download(t.reshaped(dynamic::statistics(), &t.src())).unwrap();
    let found: Vec<[f64; 6]> = bytemuck::pod_collect_to_vec(&found);
    for found in t.real_frames(&found, expected.len()) {
        for (&found, &expected) in found.iter().zip(&expected) {
            common::assert_statistics(found, expected, has_exact_sum);
        }
    }
}

#[test]
fn statistics() {
    run_all("statistics", |t| check_statistics(t, !cases::is_float(t.array("src").depth)));
}
