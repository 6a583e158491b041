//! The case files that cover every sample type, alpha, video and continuous colour.

use cutone::dynamic::{self, DynRange, DynTable, Operation, PixelType};
use cutone::{
    Adjust, AutoRange, ChannelOrder, ClaheRule, ClaheVideo, ColorSpace, ContinuousClahe, Equalize,
    EqualizeRule, EvenBins, Matching, Step, Stretch,
};

use crate::cases::Array;
use crate::clahe_routes::in_a_list;
use crate::common::{DynFramed, through_stages};
use crate::trial::{Form, Trial, run_all};

fn auto_range(t: &Trial) -> AutoRange {
    let range = AutoRange::new().joint_channels(t.case.settings["joint"] == true);
    let range = match t.case.setting::<Option<Vec<(f64, f64)>>>("percents").as_deref() {
        None => range,
        Some(&[(low, high)]) => range.percentiles(low, high),
        Some(pairs) => range.channel_percentiles(pairs),
    };
    t.with_alpha(range, AutoRange::keep_alpha)
}

fn given_range(t: &Trial) -> Option<[f64; 2]> {
    t.case.setting("range")
}

fn range<'a>(t: &Trial) -> DynRange<'a> {
    given_range(t).map_or_else(|| auto_range(t).into(), Into::into)
}

/// Checks an operation that also takes lists.
fn check_with_list(t: &Trial, operation: impl Operation) {
    t.check(&operation);
    if t.form == Form::View {
        let (src, mask) = (t.src(), t.operand("mask"));
        t.compare_result(&in_a_list(t.stream, operation, src.view(), mask.as_ref().map(DynFramed::view)));
    }
}

#[test]
fn ranges_types() {
    run_all("ranges_types", |t| {
        let ends = t.check_rows(dynamic::tone_range(auto_range(t)), t.array("expected"));
        assert_eq!(ends.pixel_type(), t.array("expected").pixel_type());
        let ranks: Vec<f64> = t.case.setting("ranks");
        let levels = t.check_rows(dynamic::percentiles(&ranks), t.array("percentiles"));
        assert_eq!(levels.pixel_type(), t.array("src").pixel_type());
    });
}

#[test]
fn statistics_types() {
    run_all("statistics_types", |t| crate::check_statistics(t, t.case.setting("exact_sum")));
}

#[test]
fn calc_hist_types() {
    run_all("calc_hist_types", |t| _ = t.check_rows(dynamic::calc_hist(), t.array("expected")));
}

#[test]
fn hist_even_types() {
    run_all("hist_even_types", |t| {
        let triples: Vec<(usize, f64, f64)> = t.case.setting("bins_lower_upper");
        let bins: Vec<_> = triples
            .iter()
            .map(|&(bins, lower, upper)| EvenBins::between(bins, lower, upper).unwrap())
            .collect();
        t.check_rows(dynamic::hist_even(&bins), t.array("expected"));
    });
}

#[test]
fn hist_range_types() {
    run_all("hist_range_types", crate::check_hist_range);
}

#[test]
fn otsu_types() {
    run_all("otsu_types", |t| {
        let levels = t.check_rows(dynamic::otsu_threshold(), t.array("expected"));
        let above = t.stream.apply(dynamic::threshold(&levels), t.src().view()).unwrap();
        t.compare(&t.stream.download(above).unwrap(), t.array("above"));
    });
}

#[test]
fn otsu_counts() {
    run_all("otsu_counts", |t| {
        let counted = PixelType::new(t.depth(), t.array("expected").axes[0]);
        t.check_rows(dynamic::otsu_from_histogram(counted), t.array("expected"));
    });
}

#[test]
fn stretch_types() {
    run_all("stretch_types", |t| {
        let ends = t.operand("ends");
        let mut settings = Stretch::over(ends.as_ref().map_or_else(|| range(t), |ends| ends.view().into()));
        if let Some((start, end)) = t.case.setting::<Option<(f64, f64)>>("to") {
            settings = settings.to(start, end);
        }
        if let Some(clip) = t.case.setting::<Option<bool>>("clip") {
            settings = settings.clip(clip);
        }
        // Where the range is found, its own `keep_alpha` must be enough.
        if given_range(t).is_some() {
            settings = t.with_alpha(settings, Stretch::keep_alpha);
        }
        t.check(dynamic::stretch(settings, t.asked_depth()));
    });
}

#[test]
fn equalize_types() {
    run_all("equalize_types", |t| {
        let rule =
            if t.case.settings["rule"] == "pillow" { EqualizeRule::Pillow } else { EqualizeRule::OpenCv };
        check_with_list(t, dynamic::equalize(t.with_alpha(Equalize::new().rule(rule), Equalize::keep_alpha)));
    });
}

#[test]
fn match_types() {
    run_all("match_types", |t| {
        let (reference, mask) = (t.operand("reference").unwrap(), t.operand("reference_mask"));
        let settings = t.with_alpha(Matching::new(), Matching::keep_alpha);
        t.check(dynamic::match_histogram(reference.view(), mask.as_ref().map(DynFramed::view), settings));
    });
}

#[test]
fn match_counts() {
    run_all("match_counts", |t| {
        let counts = t.operand("counts").unwrap();
        t.check(dynamic::match_counts(counts.view(), t.with_alpha(Matching::new(), Matching::keep_alpha)));
    });
}

#[test]
fn clahe_alpha() {
    run_all("clahe_alpha", crate::check_gray);
}

fn continuous(t: &Trial) -> ContinuousClahe {
    let (across, down, deep) = t.case.setting("grid");
    let settings = ContinuousClahe::new()
        .clip_limit(t.case.setting("clip"))
        .bins(t.case.setting("bins"))
        .grid(across, down);
    let settings =
        t.with_alpha(if deep > 0 { settings.volume(deep) } else { settings }, ContinuousClahe::keep_alpha);
    let Some(space) = t.case.setting::<Option<String>>("space") else { return settings };
    let space = if space == "lab" { ColorSpace::Lab } else { ColorSpace::YCrCb };
    settings
        .color(space, if t.case.settings["order"] == "rgb" { ChannelOrder::Rgb } else { ChannelOrder::Bgr })
}

fn check_continuous(t: &Trial) {
    let rule = ClaheRule::continuous(continuous(t), range(t));
    let smoothing: Option<f32> = t.case.setting("smoothing");
    let is_picture = t.array("src").axes.len() == 3;
    if is_picture {
        check_with_list(t, dynamic::clahe(&rule, t.asked_depth()));
    }
    // A volume or a video has frames of its own, and so no decoys.
    if t.frames() > 1 {
        return;
    }
    let place = |array: &Array, margins: (usize, usize)| {
        let margins = if t.form == Form::Packed { (0, 0) } else { margins };
        DynFramed::new(t.stream, &array.bytes, (array.shape(), array.pixel_type()), margins)
    };
    let (mut image, mask) =
        (place(t.array("src"), (1, 1)), t.case.arrays.get("mask").map(|mask| place(mask, (3, 1))));
    let masks = [mask.as_ref().map(DynFramed::view)];
    if t.form == Form::View && smoothing.is_none() && given_range(t).is_some() {
        let result = through_stages(t.stream, &rule, (image.view(), masks[0], 1), t.depth(), 7);
        t.compare_result(&t.stream.download(result).unwrap());
    }
    if is_picture {
        return;
    }
    let mut whole = |operation: &dyn Operation| {
        if t.form == Form::InPlace && t.depth() == t.array("src").depth {
            t.stream.apply_in_place(operation.masked_each(&masks), image.view_mut()).unwrap();
            return image.read(t.stream);
        }
        let result = t.stream.apply(operation.masked_each(&masks), image.view()).unwrap();
        assert_eq!(result.pixel_type(), t.array("expected").pixel_type());
        t.stream.download(result).unwrap()
    };
    let found = match smoothing.map(|smoothing| ClaheVideo::new(continuous(t), smoothing)) {
        None => whole(&dynamic::clahe(&rule, t.asked_depth())),
        Some(mut video) if t.form == Form::View => frame_by_frame(t, &mut video, &image, mask.as_ref()),
        Some(mut video) => {
            let frames = dynamic::clahe_video(range(t), &mut video, t.asked_depth());
            whole(&frames)
        }
    };
    t.compare_result(&found);
}

fn frame_by_frame(t: &Trial, video: &mut ClaheVideo, src: &DynFramed, mask: Option<&DynFramed>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for frame in 0..t.array("src").shape().frames {
        let masks = [mask.map(|mask| mask.view().frame(frame).unwrap())];
        let next = dynamic::clahe_video(range(t), video, t.asked_depth()).masked_each(&masks);
        let result = t.stream.apply(next, src.view().frame(frame).unwrap()).unwrap();
        bytes.extend(t.stream.download(result).unwrap());
    }
    bytes
}

#[test]
fn continuous_types() {
    run_all("continuous_types", check_continuous);
}

#[test]
fn continuous_colour() {
    run_all("continuous_colour", check_continuous);
}

#[test]
fn video_types() {
    run_all("video_types", check_continuous);
}

#[test]
fn look_up_types() {
    run_all("look_up_types", |t| {
        let (index, entries) = (t.array("src").depth, t.array("table"));
        let rows = dynamic::DynImage::upload(t.stream, &entries.bytes, entries.shape(), entries.pixel_type())
            .unwrap();
        t.check(dynamic::look_up_rows(&rows));
        let bits = 8 * index.bytes() as u32;
        if entries.axes[0] == 1 << bits {
            let table = DynTable::new(t.stream, index, &rows, bits).unwrap();
            t.check(dynamic::look_up(&table));
        }
    });
}

#[test]
fn adjust_types() {
    run_all("adjust_types", |t| {
        let (names, amounts): (Vec<String>, Vec<f64>) = (t.case.setting("steps"), t.case.setting("amounts"));
        let named = |name: &String| {
            (0..).map_while(Step::from_number).find(|step| step.to_string() == *name).unwrap()
        };
        let steps: Vec<_> = names.iter().map(named).collect();
        t.check(dynamic::adjust(t.with_alpha(Adjust::new(&steps, &amounts), Adjust::keep_alpha), None));
    });
}

#[test]
fn threshold_types() {
    run_all("threshold_types", |t| t.check(dynamic::threshold(t.case.setting::<f64>("level"))));
}

#[test]
fn arithmetic_types() {
    run_all("arithmetic_types", crate::check_arithmetic);
}

#[test]
fn divide_types() {
    run_all("divide_types", crate::check_divide);
}

#[test]
fn add_weighted_types() {
    run_all("add_weighted_types", crate::check_add_weighted);
}

#[test]
fn convert_scale_types() {
    run_all("convert_scale_types", crate::check_convert_scale);
}

#[test]
fn to_planar_types() {
    run_all("to_planar_types", crate::check_to_planar);
}
