//! From an operation's name and arguments to its description in `cutone::dynamic`.

use std::sync::Mutex;

use cutone::dynamic::{self, Depth, DynRange, DynView, Input, Operation, PixelType};
use cutone::{
    AutoRange, ChannelOrder, Clahe, ClaheRule, ClaheVideo, ColorModel, ColorSpace, ContinuousClahe, Divide,
    Equalize, EqualizeRule, EvenBins, Levels, Matching, Planar, Stream,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::devices::lock;
use crate::errors::{Result, wrong_type, wrong_value};
use crate::tensor::depth_named;

#[pyclass(frozen)]
pub struct Video(Mutex<ClaheVideo>);

#[pymethods]
impl Video {
    #[new]
    fn new(clip_limit: f64, across: usize, down: usize, bins: usize, smoothing: f32) -> Self {
        Self(Mutex::new(ClaheVideo::new(
            ContinuousClahe::new().clip_limit(clip_limit).grid(across, down).bins(bins),
            smoothing,
        )))
    }

    fn reset(&self, py: Python<'_>) {
        py.detach(|| lock(&self.0).reset());
    }
}

pub enum Argument {
    Absent,
    Number(f64),
    Numbers(Vec<f64>),
    Text(PyBackedStr),
    /// Its index among the call's arrays.
    Image(usize),
    Video(Py<Video>),
}

pub struct Context<'a> {
    pub stream: &'a Stream,
    /// Each reader below takes the next ones.
    pub arguments: &'a [Argument],
    pub image: &'a dyn Fn(usize) -> DynView<'a>,
    /// The frames that each picture of the source has.
    pub planes: usize,
    /// The result's.
    pub depth: Depth,
}

fn as_whole<T: TryFrom<i64>>(name: &str, number: f64) -> Result<T> {
    match T::try_from(number as i64) {
        Ok(whole) if number.fract() == 0.0 => Ok(whole),
        _ => wrong_value(format!("`{name}` is {number}, which is out of range or not whole")),
    }
}

impl<'a> Context<'a> {
    fn next(&mut self) -> &'a Argument {
        self.arguments.split_off_first().unwrap_or(&Argument::Absent)
    }

    /// Skips an absent argument.
    fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        match self.arguments.first() {
            Some(Argument::Absent) => Ok((self.next(), None).1),
            _ => read(self).map(Some),
        }
    }

    fn number(&mut self, name: &str) -> Result<f64> {
        if let Argument::Number(number) = self.next() {
            Ok(*number)
        } else {
            wrong_type(format!("`{name}` must be a number"))
        }
    }

    fn whole<T: TryFrom<i64>>(&mut self, name: &str) -> Result<T> {
        as_whole(name, self.number(name)?)
    }

    fn flag(&mut self, name: &str) -> Result<bool> {
        Ok(self.number(name)? != 0.0)
    }

    fn numbers(&mut self, name: &str) -> Result<&'a [f64]> {
        match self.next() {
            Argument::Number(number) => Ok(std::slice::from_ref(number)),
            Argument::Numbers(numbers) => Ok(numbers),
            _ => wrong_type(format!("`{name}` must be a number or a list of them")),
        }
    }

    fn wholes<T: TryFrom<i64>>(&mut self, name: &str) -> Result<Vec<T>> {
        self.numbers(name)?.iter().map(|&number| as_whole(name, number)).collect()
    }

    fn three(&mut self, name: &str) -> Result<(usize, usize, usize)> {
        Ok((self.whole(name)?, self.whole(name)?, self.whole(name)?))
    }

    fn image(&mut self, name: &str) -> Result<DynView<'a>> {
        if let Argument::Image(index) = self.next() {
            Ok((self.image)(*index))
        } else {
            wrong_type(format!("`{name}` must be an array"))
        }
    }

    fn input(&mut self, name: &str) -> Result<Input<'a>> {
        match self.arguments.first() {
            Some(Argument::Image(_)) => self.image(name).map(Input::from),
            _ => self.numbers(name).map(Input::from),
        }
    }

    fn text(&mut self) -> &'a str {
        if let Argument::Text(text) = self.next() { text } else { "" }
    }

    fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text();
        match choices.iter().find(|(known, _)| *known == text) {
            Some(&(_, choice)) => Ok(choice),
            None => wrong_value(format!(
                "`{name}` is {text:?}, but must be one of {:?}",
                Vec::from_iter(choices.iter().map(|choice| choice.0))
            )),
        }
    }

    fn color_model(&mut self, name: &str) -> Result<ColorModel> {
        use ColorModel::{Bgr, Gray, Hsv, Lab, Rgb, YCrCb};
        self.choice(
            name,
            &[("gray", Gray), ("rgb", Rgb), ("bgr", Bgr), ("hsv", Hsv), ("lab", Lab), ("ycrcb", YCrCb)],
        )
    }

    fn auto_range(&mut self) -> Result<AutoRange> {
        let range = AutoRange::new().percentiles(self.number("low")?, self.number("high")?);
        Ok(range
            .joint_channels(self.flag("joint_channels")?)
            .joint_frames(self.flag("joint_frames")?)
            .keep_alpha(self.flag("keep_alpha")?))
    }

    /// Where the range is absent, the settings to find it follow.
    fn range(&mut self) -> Result<DynRange<'a>> {
        match self.next() {
            Argument::Absent => Ok(self.auto_range()?.into()),
            Argument::Image(index) => Ok((self.image)(*index).into()),
            Argument::Numbers(ends) if ends.len() == 2 => Ok([ends[0] as f32, ends[1] as f32].into()),
            _ => wrong_value("`range` must be a low and a high number, or an array of float32"),
        }
    }

    /// Limits for planes that are enhanced alone are left in `repeated`.
    fn rule<'r>(&mut self, repeated: &'r mut Vec<f64>) -> Result<ClaheRule<'r>>
    where
        'a: 'r,
    {
        let (limits, across, down) = (self.next(), self.whole("grid")?, self.whole("grid")?);
        let space =
            self.optional(|c| c.choice("color", &[("lab", ColorSpace::Lab), ("ycrcb", ColorSpace::YCrCb)]))?;
        let rule = if let Some(bins) = self.optional(|c| c.whole("bins"))? {
            let settings = ContinuousClahe::new().grid(across, down).bins(bins);
            let settings = self
                .optional(|c| c.whole("tiles_deep"))?
                .map_or(settings.clone(), |tiles| settings.volume(tiles));
            ClaheRule::continuous(settings, self.range()?)
        } else {
            let settings = Clahe::new().grid(across, down).shift(self.whole("shift")?);
            let settings =
                self.optional(|c| c.whole("bits"))?.map_or(settings.clone(), |bits| settings.bits(bits));
            let order = self.choice("order", &[("rgb", ChannelOrder::Rgb), ("bgr", ChannelOrder::Bgr)])?;
            match space {
                Some(space) if self.planes > 1 => {
                    ClaheRule::color_planes(settings.color_space(space), order, self.planes)
                }
                Some(space) => ClaheRule::color(settings.color_space(space), order),
                None => settings.into(),
            }
        };
        Ok(match limits {
            Argument::Number(limit) => rule.clip_limits(*limit),
            Argument::Image(index) => rule.clip_limits((self.image)(*index)),
            Argument::Numbers(limits) => {
                let times = if space.is_some() || limits.len() == 1 { 1 } else { self.planes };
                repeated.extend(limits.iter().flat_map(|&limit| std::iter::repeat_n(limit, times)));
                rule.clip_limits(&*repeated)
            }
            _ => return wrong_type("`clip_limit` must be a number, a list of them or an array"),
        })
    }

    fn planar(&mut self) -> Result<Planar> {
        let settings = self
            .optional(|c| c.wholes("channels"))?
            .map_or(Planar::new(), |picks| Planar::new().channels(&picks));
        Ok(settings
            .scale(self.numbers("scale")?)
            .offset(self.numbers("offset")?)
            .normalize(self.numbers("mean")?, self.numbers("deviation")?))
    }

    fn divide(&mut self) -> Result<Divide> {
        Ok(Divide::new().scale(self.number("scale")?).ieee(self.flag("ieee")?))
    }

    fn matching(&mut self) -> Result<Matching> {
        Ok(Matching::new().keep_alpha(self.flag("keep_alpha")?))
    }

    fn pixel_type(&mut self) -> Result<PixelType> {
        Ok(PixelType::new(depth_named(self.text())?, self.whole("channels")?))
    }

    /// One list for all channels, or one each.
    fn lists<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.arguments.len()).map(|_| read(self)).collect()
    }
}

/// Hands the operation to `run`.
pub fn with(
    name: &str,
    mut c: Context<'_>,
    run: &mut dyn FnMut(&dyn Operation) -> cutone::Result<()>,
) -> Result<()> {
    let (depth, limits) = (c.depth, &mut Vec::new());
    Ok(match name {
        "clahe" => run(&dynamic::clahe(c.rule(limits)?, depth)),
        "clahe_video" => match c.next() {
            Argument::Video(video) => {
                run(&dynamic::clahe_video(c.range()?, &mut lock(&video.get().0), depth))
            }
            _ => return wrong_type("a video is missing"),
        },
        "count_tiles" => {
            let (scene, origin) = (c.three("scene")?, c.three("origin")?);
            run(&dynamic::count_tiles(c.rule(limits)?, scene, origin))
        }
        "tile_tables" => {
            let (scene, pixels) = (c.three("scene")?, c.pixel_type()?);
            run(&dynamic::tile_tables(c.rule(limits)?, scene, pixels))
        }
        "apply_tiles" => {
            let (scene, origin, tables) = (c.three("scene")?, c.three("origin")?, c.image("tables")?);
            run(&dynamic::apply_tiles(c.rule(limits)?, scene, origin, tables, depth))
        }
        "equalize" => {
            let rule =
                c.choice("rule", &[("opencv", EqualizeRule::OpenCv), ("pillow", EqualizeRule::Pillow)])?;
            run(&dynamic::equalize(Equalize::new().rule(rule).keep_alpha(c.flag("keep_alpha")?)))
        }
        "stretch" => run(&dynamic::stretch(c.range()?, depth)),
        "tone_range" => run(&dynamic::tone_range(c.auto_range()?)),
        "percentiles" => run(&dynamic::percentiles(c.numbers("percents")?)),
        "statistics" => run(&dynamic::statistics()),
        "mean_of_frames" => run(&dynamic::mean_of_frames()),
        "match_histogram" => {
            let (reference, mask) = (c.image("reference")?, c.optional(|c| c.image("reference_mask"))?);
            run(&dynamic::match_histogram(reference, mask, c.matching()?))
        }
        "match_counts" => run(&dynamic::match_counts(c.image("counts")?, c.matching()?)),
        "otsu_threshold" => run(&dynamic::otsu_threshold()),
        "otsu_from_histogram" => run(&dynamic::otsu_from_histogram(c.pixel_type()?)),
        "threshold" => run(&dynamic::threshold(c.input("level")?)),
        "calc_hist" => run(&dynamic::calc_hist()),
        "hist_even" => {
            let even = |c: &mut Context<'_>| match c.wholes::<i32>("bins, lower, upper")?[..] {
                [bins, lower, upper] => Ok(EvenBins::new(as_whole("bins", bins.into())?, lower, upper)?),
                _ => wrong_value("even bins are three numbers"),
            };
            run(&dynamic::hist_even(&c.lists(even)?))
        }
        "hist_range" => run(&dynamic::hist_range(&Levels::per_channel(
            c.stream,
            &c.lists(|c| c.wholes::<i32>("levels"))?,
        )?)),
        "hist_range_of_floats" => {
            let lists =
                c.lists(|c| Ok(Vec::from_iter(c.numbers("levels")?.iter().map(|&level| level as f32))))?;
            run(&dynamic::hist_range(&Levels::per_channel(c.stream, &lists)?))
        }
        "look_up" => run(&dynamic::look_up_rows(c.image("table")?)),
        "add" => run(&dynamic::add(c.input("b")?, depth)),
        "subtract" => run(&dynamic::subtract(c.input("b")?, depth)),
        "subtract_from_scalar" => run(&dynamic::subtract_from_scalar(c.numbers("a")?, depth)),
        "multiply" => run(&dynamic::multiply(c.input("b")?, c.number("scale")?, depth)),
        "divide" => run(&dynamic::divide(c.input("b")?, c.divide()?, depth)),
        "divide_scalar_by" => run(&dynamic::divide_scalar_by(c.numbers("a")?, c.divide()?, depth)),
        "divide_by_plane" => run(&dynamic::divide_by_plane(c.image("plane")?)),
        "absdiff" => run(&dynamic::absdiff(c.input("b")?)),
        "min" => run(&dynamic::min(c.input("b")?)),
        "max" => run(&dynamic::max(c.input("b")?)),
        "add_weighted" => {
            let other = c.input("b")?;
            run(&dynamic::add_weighted(
                c.number("alpha")?,
                other,
                c.number("beta")?,
                c.number("gamma")?,
                depth,
            ))
        }
        "flat_field" => {
            run(&dynamic::flat_field(c.image("dark")?, c.image("flat")?, c.numbers("gain")?, depth))
        }
        "convert_scale" => run(&dynamic::convert_scale(c.numbers("alpha")?, c.numbers("beta")?, depth)),
        "bitwise_and" => run(&dynamic::bitwise_and(c.input("b")?)),
        "bitwise_or" => run(&dynamic::bitwise_or(c.input("b")?)),
        "bitwise_xor" => run(&dynamic::bitwise_xor(c.input("b")?)),
        "bitwise_not" => run(&dynamic::bitwise_not()),
        "copy" => run(&dynamic::copy()),
        "fill" => run(&dynamic::fill(c.numbers("value")?)),
        "pick_channels" => run(&dynamic::pick_channels(&c.wholes("channels")?)),
        "merge" => run(&dynamic::merge(&c.lists(|c| c.image("channels"))?)),
        "convert_color" => run(&dynamic::convert_color(c.color_model("source")?, c.color_model("target")?)),
        "to_planar" => run(&dynamic::to_planar(c.planar()?, depth)),
        "from_planar" => run(&dynamic::from_planar(c.whole("channels")?, c.planar()?.inverse(), depth)),
        _ => return wrong_value(format!("there is no operation {name}")),
    }?)
}
