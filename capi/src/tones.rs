//! CLAHE, and the operations that map a picture's tones through a curve.

use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

use bytemuck::{Contiguous, Zeroable};
use cutone::dynamic::{self, DynArray};
use cutone::{
    Adjust, Clahe, ClaheRule, ClaheVideo, ContinuousClahe, Equalize, EqualizeRule, Matching, Step, Stretch,
};

use crate::array::{cutone_array, cutone_numbers, cutone_operand, listed};
use crate::settings::{chosen, color, cutone_alpha, cutone_color, cutone_range, read, with_alpha};
use crate::status::{Result, created, cutone_status, destroy, guarded, invalid, present};
use crate::stream::{Call, cutone_stream};

/// Both are 0 for the default.
fn grid(across: usize, down: usize) -> (usize, usize) {
    if across == 0 && down == 0 { Clahe::new().get_grid() } else { (across, down) }
}

#[derive(Zeroable)]
#[repr(C)]
pub struct cutone_clahe_settings {
    size: usize,
    /// 0 clips nothing.
    clip_limit: f64,
    /// 8 by 8 if both are 0.
    tiles_across: usize,
    tiles_down: usize,
    color: MaybeUninit<cutone_color>,
    alpha: MaybeUninit<cutone_alpha>,
    /// The samples have so many bits, or all of their type's, above the lowest `shift`.
    bits: u32,
    shift: u32,
}

/// CLAHE of u8 or u16, with OpenCV's bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_clahe(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    settings: *const cutone_clahe_settings,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        // SAFETY: C vouches for the settings.
        let settings = unsafe { read(settings) }?;
        let (across, down) = grid(settings.tiles_across, settings.tiles_down);
        let clahe = Clahe::new().clip_limit(settings.clip_limit).grid(across, down).shift(settings.shift);
        let clahe = with_alpha(
            if settings.bits > 0 { clahe.bits(settings.bits) } else { clahe },
            settings.alpha,
            Clahe::keep_alpha,
        )?;
        let rule = match color(settings.color)? {
            Some((space, order)) => ClaheRule::color(clahe.color_space(space), order),
            None => clahe.into(),
        };
        call.apply(dynamic::clahe(rule, None))
    })
}

#[derive(Zeroable)]
#[repr(C)]
pub struct cutone_continuous_settings {
    size: usize,
    /// 0 clips nothing.
    clip_limit: f64,
    /// 8 by 8 if both are 0.
    tiles_across: usize,
    tiles_down: usize,
    /// Along the slices of a volume. With 0 each has its own tiles.
    tiles_deep: usize,
    /// 256 by default.
    bins: usize,
    color: MaybeUninit<cutone_color>,
    alpha: MaybeUninit<cutone_alpha>,
}

impl cutone_continuous_settings {
    fn rule(&self) -> Result<ContinuousClahe> {
        let (across, down) = grid(self.tiles_across, self.tiles_down);
        let mut rule = ContinuousClahe::new().clip_limit(self.clip_limit).grid(across, down);
        if self.tiles_deep > 0 {
            rule = rule.volume(self.tiles_deep);
        }
        if self.bins > 0 {
            rule = rule.bins(self.bins);
        }
        if let Some((space, order)) = color(self.color)? {
            rule = rule.color(space, order);
        }
        with_alpha(rule, self.alpha, ContinuousClahe::keep_alpha)
    }
}

/// CLAHE of any type, to u8, u16 or a float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_clahe_continuous(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    range: *const cutone_range,
    settings: *const cutone_continuous_settings,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        // SAFETY: C vouches for both.
        let (settings, range) = unsafe { (read(settings)?, read(range)?) };
        let ends = range.ends(call.stream)?;
        call.apply(dynamic::clahe(ClaheRule::continuous(settings.rule()?, range.over(&ends)?), None))
    })
}

/// What `cutone_clahe_video` remembers from frame to frame.
pub struct cutone_video(Mutex<ClaheVideo>);

/// Each frame moves the range and the tables by the share `smoothing`, from above 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_video_create(
    settings: *const cutone_continuous_settings,
    smoothing: f32,
    created: Option<&mut *mut cutone_video>,
) -> cutone_status {
    self::created(created, || {
        // SAFETY: C vouches for the settings.
        let video = ClaheVideo::new(unsafe { read(settings) }?.rule()?, smoothing);
        video.check()?;
        Ok(cutone_video(Mutex::new(video)))
    })
}

/// Forgets the frames so far, as at a cut.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_video_reset(video: Option<&cutone_video>) -> cutone_status {
    guarded(|| {
        present("video", video)?.0.lock().unwrap_or_else(PoisonError::into_inner).reset();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cutone_video_destroy(video: Option<Box<cutone_video>>) {
    destroy(video);
}

/// `cutone_clahe_continuous` of the next frames of a video, without flicker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_clahe_video(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    range: *const cutone_range,
    video: Option<&cutone_video>,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        // SAFETY: C vouches for the settings.
        let range = unsafe { read(range) }?;
        let (ends, video) = (range.ends(call.stream)?, present("video", video)?);
        let mut video = video.0.lock().unwrap_or_else(PoisonError::into_inner);
        call.apply(dynamic::clahe_video(range.over(&ends)?, &mut video, None))
    })
}

#[derive(Zeroable)]
#[repr(C)]
pub struct cutone_equalize_settings {
    size: usize,
    /// By the rule of Pillow and torchvision, and not OpenCV's.
    pillow: bool,
    alpha: MaybeUninit<cutone_alpha>,
}

/// Equalises each channel. Floats keep their type, integers of 8 bits give u8, and the others u16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_equalize(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    settings: *const cutone_equalize_settings,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        // SAFETY: C vouches for the settings.
        let settings = unsafe { read(settings) }?;
        let rule = if settings.pillow { EqualizeRule::Pillow } else { EqualizeRule::OpenCv };
        call.apply(dynamic::equalize(with_alpha(
            Equalize::new().rule(rule),
            settings.alpha,
            Equalize::keep_alpha,
        )?))
    })
}

#[derive(Zeroable)]
#[repr(C)]
pub struct cutone_stretch_settings {
    size: usize,
    /// What the two ends of the range become. By default they are 0 and the type's greatest value, or 1 in floats.
    to: cutone_numbers,
    /// Values beyond the range pass those ends.
    unclipped: bool,
    alpha: MaybeUninit<cutone_alpha>,
}

/// Maps a range linearly onto u8, u16 or a float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_stretch(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    range: *const cutone_range,
    settings: *const cutone_stretch_settings,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        // SAFETY: C vouches for both.
        let (settings, range) = unsafe { (read(settings)?, read(range)?) };
        let ends = range.ends(call.stream)?;
        let stretch = Stretch::over(range.over(&ends)?).clip(!settings.unclipped);
        let stretch = match *settings.to.get("to")? {
            [] => stretch,
            [start, end] => stretch.to(start, end),
            ref numbers => return invalid(format!("`to` must be two numbers, not {}", numbers.len())),
        };
        call.apply(dynamic::stretch(with_alpha(stretch, settings.alpha, Stretch::keep_alpha)?, None))
    })
}

#[derive(Zeroable)]
#[repr(C)]
pub struct cutone_match_settings {
    size: usize,
    /// Selects the reference's pixels.
    reference_mask: *const cutone_array,
    alpha: MaybeUninit<cutone_alpha>,
}

/// Gives the source the tones and the type of a `reference` of any size. Beside 8 or 16 bits, one of wider integers is a histogram.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_match_histogram(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    reference: Option<&cutone_array>,
    settings: *const cutone_match_settings,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        // SAFETY: C vouches for the settings.
        let settings = unsafe { read(settings) }?;
        // SAFETY: the same.
        let selected = unsafe { settings.reference_mask.as_ref() }
            .map(|mask| mask.borrow("reference_mask", call.stream))
            .transpose()?;
        let (reference, matching) = (
            call.array("reference", reference)?,
            with_alpha(Matching::new(), settings.alpha, Matching::keep_alpha)?,
        );
        call.apply(dynamic::match_array(&reference, selected.as_ref(), matching))
    })
}

/// A look-up table, ready for any stream of one device.
pub struct cutone_table(DynArray<'static>);

/// Copies the `entries`, which are of any type and have the axes W or WC.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_table_create(
    stream: Option<&cutone_stream>,
    entries: Option<&cutone_array>,
    created: Option<&mut *mut cutone_table>,
) -> cutone_status {
    self::created(created, || {
        let stream = present("stream", stream)?;
        let entries = present("entries", entries)?.borrow("entries", stream)?;
        let entries = if entries.shape().len() > 1 { entries.with_layout("...HW")? } else { entries };
        Ok(cutone_table(stream.inner.apply_array(dynamic::copy(), &entries)?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cutone_table_destroy(table: Option<Box<cutone_table>>) {
    destroy(table);
}

/// Replaces integers of 8 or 16 bits by their entries.
#[unsafe(no_mangle)]
pub extern "C" fn cutone_look_up(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    table: Option<&cutone_table>,
) -> cutone_status {
    Call::run(stream, [src, None, dst], |call| call.apply(dynamic::look_up_rows(&present("table", table)?.0)))
}

/// The steps of `cutone_adjust`, which are torchvision's.
#[derive(Clone, Copy, Contiguous)]
#[repr(u32)]
pub enum cutone_step {
    CUTONE_STEP_NONE,
    CUTONE_STEP_BRIGHTNESS,
    CUTONE_STEP_CONTRAST,
    CUTONE_STEP_SATURATION,
    CUTONE_STEP_HUE,
    CUTONE_STEP_GAMMA,
    CUTONE_STEP_INVERT,
    CUTONE_STEP_GRAYSCALE,
    CUTONE_STEP_SOLARIZE,
    CUTONE_STEP_POSTERIZE,
    CUTONE_STEP_AUTOCONTRAST,
    CUTONE_STEP_EQUALIZE,
}

#[derive(Zeroable)]
#[repr(C)]
pub struct cutone_adjust_settings {
    size: usize,
    /// Up to eight for all pictures.
    steps: *const MaybeUninit<cutone_step>,
    step_count: usize,
    /// In their place, an array of integers with a row of them for each picture.
    step_rows: *const cutone_array,
    /// A number for each step, or an array of floats with a row of them for each picture.
    amounts: cutone_operand,
    /// With either, the result is `(tone - mean) / deviation` in a float, where tones run from 0 to 1.
    mean: cutone_numbers,
    deviation: cutone_numbers,
    alpha: MaybeUninit<cutone_alpha>,
}

/// Runs a chain of steps on u8, u16 or floats. In an array on a GPU, an unknown step or a bad amount is left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutone_adjust(
    stream: Option<&cutone_stream>,
    src: Option<&cutone_array>,
    mask: Option<&cutone_array>,
    dst: Option<&cutone_array>,
    settings: *const cutone_adjust_settings,
) -> cutone_status {
    Call::run(stream, [src, mask, dst], |call| {
        // SAFETY: C vouches for the settings.
        let settings = unsafe { read(settings) }?;
        // SAFETY: the same.
        let (listed, rows) =
            unsafe { (listed("steps", settings.steps, settings.step_count)?, settings.step_rows.as_ref()) };
        let step = |&given| {
            chosen("steps", given)
                .map(|step: cutone_step| Step::from_number(step as u64).unwrap_or(Step::None))
        };
        let steps = listed.iter().map(step).collect::<Result<Vec<_>>>()?;
        let rows = rows.map(|rows| rows.borrow("step_rows", call.stream)).transpose()?;
        let amounts = settings.amounts.borrow("amounts", call.stream)?;
        let chain = match &rows {
            Some(rows) => Adjust::per_picture(rows, amounts.input()),
            None => Adjust::new(&steps, amounts.input()),
        };
        let chain = match (settings.mean.get("mean")?, settings.deviation.get("deviation")?) {
            ([], []) => chain,
            (mean, []) => chain.normalize(mean, &[1.0]),
            ([], deviation) => chain.normalize(&[0.0], deviation),
            (mean, deviation) => chain.normalize(mean, deviation),
        };
        call.apply(dynamic::adjust(with_alpha(chain, settings.alpha, Adjust::keep_alpha)?, None))
    })
}
