//! The ways to run a case of CLAHE.

use cutone::dynamic::{self, Depth, DynImage, DynView, Operation, PixelType};
use cutone::{ClaheRule, ClaheVideo, ContinuousClahe, Device, Stream};

use crate::cases::Array;
use crate::common::{DynFramed, assert_same, through_stages};
use crate::trial::{Form, Trial};

/// Runs a case of OpenCV's rule whole, in patches and in a list.
pub fn check_exact(t: &Trial, rule: ClaheRule) {
    t.check(dynamic::clahe(&rule, t.depth()));
    let (src, mask) = (t.src(), t.operand("mask"));
    let (src, mask) = (src.view(), mask.as_ref().map(DynFramed::view));
    match t.form {
        Form::View => {
            let result =
                through_stages(t.stream, &rule, (src, mask, 1), t.depth(), t.array("src").bytes.len() as u64);
            t.compare(&t.stream.download(result).unwrap(), t.array("expected"));
        }
        Form::Packed => {
            t.compare(&in_a_list(t.stream, dynamic::clahe(&rule, t.depth()), src, mask), t.array("expected"))
        }
        _ => {}
    }
}

/// The result for a picture that follows a lower and wider one.
pub fn in_a_list(stream: &Stream, operation: impl Operation, src: DynView, mask: Option<DynView>) -> Vec<u8> {
    let other =
        DynImage::zeros(stream, (src.width() + 9, src.height().div_ceil(3)), src.pixel_type()).unwrap();
    let results = stream.apply_each(operation.masked_each(&[None, mask]), [other.as_view(), src]);
    stream.download(&results.unwrap()[1]).unwrap()
}

struct Continuous<'a> {
    trial: &'a Trial<'a>,
    settings: ContinuousClahe,
    ranges: Vec<[f32; 2]>,
    smoothing: f32,
    depth: Depth,
}

impl Continuous<'_> {
    fn run(&self, stream: &Stream, form: Form) -> Vec<u8> {
        let place = |array: &Array, margins| {
            DynFramed::new(stream, &array.bytes, (array.shape(), array.pixel_type()), margins)
        };
        let (src, mask) = (
            place(self.trial.array("src"), (1, 1)),
            self.trial.case.arrays.get("mask").map(|mask| place(mask, (3, 1))),
        );
        let (src, mask, depth) = (src.view(), mask.as_ref().map(DynFramed::view), self.depth);
        let (pairs, floats) = (bytemuck::cast_slice(&self.ranges), PixelType::new(Depth::F32, 1));
        let ranges = DynImage::upload(stream, pairs, (2, 1, self.ranges.len()), floats).unwrap();
        let mut video = ClaheVideo::new(self.settings.clone(), self.smoothing);
        let rule = match self.ranges[..] {
            [numbers] if form == Form::Packed => ClaheRule::continuous(self.settings.clone(), numbers),
            _ => ClaheRule::continuous(self.settings.clone(), &ranges),
        };
        let whole = |operation: &dyn Operation| {
            let mut dst = DynFramed::poisoned(stream, (src.shape(), PixelType::new(depth, 1)), (5, 3));
            if form == Form::InPlace && depth == src.pixel_type().depth {
                stream.apply_into(dynamic::copy(), src, dst.view_mut()).unwrap();
                stream.apply_in_place(operation.masked_each(&[mask]), dst.view_mut()).unwrap();
            } else {
                stream.apply_into(operation.masked_each(&[mask]), src, dst.view_mut()).unwrap();
            }
            dst.read(stream)
        };
        match (form, self.smoothing < 1.0) {
            (Form::View, true) => (0..src.shape().frames)
                .flat_map(|frame| {
                    let range = ranges.as_view().frame(frame % self.ranges.len()).unwrap();
                    let masks = [mask.map(|mask| mask.frame(frame).unwrap())];
                    let next = dynamic::clahe_video(range, &mut video, depth).masked_each(&masks);
                    stream.download(stream.apply(next, src.frame(frame).unwrap()).unwrap()).unwrap()
                })
                .collect(),
            (_, true) => whole(&dynamic::clahe_video(&ranges, &mut video, depth)),
            (Form::View, _) => stream
                .download(through_stages(stream, &rule, (src, mask, 1), depth, src.width() as u64))
                .unwrap(),
            (Form::Batch, _) if src.shape().frames == 1 => {
                in_a_list(stream, dynamic::clahe(rule, depth), src, mask)
            }
            _ => whole(&dynamic::clahe(rule, depth)),
        }
    }
}

/// Every route on every device gives the bytes of the CPU's whole call, which are near the model's tones.
pub fn check_continuous(t: &Trial) {
    let (across, down, deep) = t.case.setting("grid");
    let settings = ContinuousClahe::new()
        .clip_limit(t.case.setting("clip"))
        .bins(t.case.setting("bins"))
        .grid(across, down);
    let (depth, top) = match t.case.setting::<String>("to").as_str() {
        "uint8" => (Depth::U8, 255.0),
        "uint16" => (Depth::U16, 65_535.0),
        _ => (Depth::F32, 1.0),
    };
    let settings = if deep > 0 { settings.volume(deep) } else { settings };
    let case = Continuous {
        trial: t,
        settings,
        ranges: t.case.setting("ranges"),
        smoothing: t.case.setting("smoothing"),
        depth,
    };
    let numbers = |bytes: Vec<u8>| -> Vec<f64> {
        let samples = Array { depth, axes: vec![], bytes };
        match depth {
            Depth::U8 => samples.bytes.into_iter().map(f64::from).collect(),
            Depth::U16 => samples.to_vec::<u16>().into_iter().map(f64::from).collect(),
            // No tone is negative, so this stands for any NaN.
            _ => samples
                .to_vec::<f32>()
                .into_iter()
                .map(|tone| if tone.is_nan() { -1.0 } else { tone.into() })
                .collect(),
        }
    };
    let found = numbers(case.run(t.stream, t.form));
    assert_same(
        &found,
        &numbers(case.run(&Device::cpu().stream().unwrap(), Form::Packed)),
        "against the CPU",
    );
    t.print_digest(found.iter().copied());
    let (rounding, nan) = if depth == Depth::F32 { (0.0, -1.0) } else { (0.5, 0.0) };
    let tolerance = t.case.setting::<f64>("tolerance") * top + rounding;
    for (index, (found, tone)) in found.into_iter().zip(t.array("expected").to_vec::<f64>()).enumerate() {
        let wanted = if tone.is_nan() { nan } else { tone * top };
        assert!((found - wanted).abs() <= tolerance, "sample {index} is {found}, not {wanted}");
    }
}
