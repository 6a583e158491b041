//! Any kind of CLAHE as one value, and the scene that it makes of a source.

use cutone_kernels::formula::MAX_CHANNELS;
use cutone_kernels::formula::clahe::{Axis, BitField};
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::tile_table::Rule;

use crate::job::{ChannelOrder, ColorSpace, TileGrid};
use crate::layout::{Layout, PixelType};

use crate::ops::{
    Call, ChannelUse, Clahe, ContinuousClahe, DynRange, Input, MaskUse, Outline, Reach, Subject,
    check_countable,
};
use crate::runtime::packed_bytes;
use crate::{Error, Result, Shape};

const ANY_TYPE: &str = "`clahe_continuous` takes any type";
const MOST_TILES_PER_SIDE: usize = 4096;
const MOST_CONTINUOUS_BINS: usize = 4096;
/// If a layer's tables are smaller than this, it is not the settings that have used up the memory.
const LARGE_TABLES: usize = 1 << 20;

/// Any kind of CLAHE with its settings, for [`Stream::clahe_with`](crate::Stream::clahe_with), lists and stages. A
/// [`Clahe`] converts into the rule of [`Stream::clahe`](crate::Stream::clahe).
///
/// ```
/// # use cutone::{ChannelOrder, Clahe, ClaheRule, ContinuousClahe};
/// let soft_tissue = ClaheRule::continuous(ContinuousClahe::new(), [-160.0, 240.0]);
/// let three_photos = ClaheRule::color(Clahe::new(), ChannelOrder::Rgb).clip_limits(&[1.5, 2.0, 4.0]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ClaheRule<'a> {
    pub(super) kind: Kind<'a>,
    pub(super) limits: Option<Input<'a>>,
}

#[derive(Clone, Debug)]
pub(super) enum Kind<'a> {
    EachChannel(Clahe),
    Color(Clahe, ChannelOrder),
    Planar(Clahe, ChannelOrder, usize),
    Continuous(ContinuousClahe, DynRange<'a>),
}

impl From<Clahe> for ClaheRule<'_> {
    fn from(settings: Clahe) -> Self {
        Self { kind: Kind::EachChannel(settings), limits: None }
    }
}

impl From<&Clahe> for ClaheRule<'_> {
    fn from(settings: &Clahe) -> Self {
        settings.clone().into()
    }
}

impl From<&Self> for ClaheRule<'_> {
    fn from(rule: &Self) -> Self {
        rule.clone()
    }
}

impl<'a> ClaheRule<'a> {
    /// That of [`Stream::clahe_color`](crate::Stream::clahe_color). An array may be planar.
    pub fn color(settings: Clahe, order: ChannelOrder) -> Self {
        Self { kind: Kind::Color(settings, order), limits: None }
    }

    /// [`color`](Self::color) for an NCHW batch: frames of `u8`, of which each 3 or 4 are the `channels` of a picture.
    /// A mask has a frame for each picture.
    pub fn color_planes(settings: Clahe, order: ChannelOrder, channels: usize) -> Self {
        Self { kind: Kind::Planar(settings, order, channels), limits: None }
    }

    /// That of [`Stream::clahe_continuous`](crate::Stream::clahe_continuous), over any
    /// [tone range](crate::traits::ToneRange).
    pub fn continuous(settings: ContinuousClahe, range: impl Into<DynRange<'a>>) -> Self {
        Self { kind: Kind::Continuous(settings, range.into()), limits: None }
    }

    /// A clip limit for each picture, in place of that in the settings: a slice of `f64`, or an image or an array with one
    /// `f32` or `f64` for each. On the device, NaN means no limit.
    pub fn clip_limits(self, limits: impl Into<Input<'a>>) -> Self {
        Self { limits: Some(limits.into()), ..self }
    }

    pub(super) fn clip_limit(&self) -> f64 {
        match &self.kind {
            Kind::EachChannel(settings) | Kind::Color(settings, _) | Kind::Planar(settings, ..) => {
                settings.get_clip_limit()
            }
            Kind::Continuous(settings, _) => settings.get_clip_limit(),
        }
    }

    /// The tiles along the frames of a volume.
    pub(crate) fn volume(&self) -> Option<usize> {
        if let Kind::Continuous(settings, _) = &self.kind { settings.get_volume() } else { None }
    }

    pub(super) fn color_of_continuous(&self) -> Option<(ColorSpace, ChannelOrder)> {
        if let Kind::Continuous(settings, _) = &self.kind { settings.get_color() } else { None }
    }

    pub(crate) fn is_color(&self) -> bool {
        matches!(self.kind, Kind::Color(..) | Kind::Planar(..)) || self.color_of_continuous().is_some()
    }

    /// The rule for one picture, with a `limit` and a `range` in place of those that are operands or yet to be found.
    pub(crate) fn settled(&self, limit: Option<f64>, range: Option<DynRange<'a>>) -> Self {
        let kind = match (&self.kind, range) {
            (Kind::Continuous(settings, _), Some(range)) => Kind::Continuous(settings.clone(), range),
            (kind, _) => kind.clone(),
        };
        Self { kind, limits: limit.map(Into::into).or(self.limits) }
    }

    /// What the caller has said about alpha, or what follows from the rule.
    pub(super) fn keep_alpha(&self) -> Option<bool> {
        match &self.kind {
            Kind::EachChannel(settings) => settings.keep_alpha,
            Kind::Continuous(settings, _) if settings.get_color().is_none() => {
                let said = settings.keep_alpha.or(self.own_range().and_then(|own| own.keep_alpha));
                said.or(settings.get_volume().map(|_| false))
            }
            _ => Some(true),
        }
    }

    /// How many frames of an image make a picture.
    pub(super) fn planes(&self) -> usize {
        if let Kind::Planar(.., planes) = self.kind { planes } else { 1 }
    }

    /// The tiles of a `whole` of which the call has a part. An array's colour may come as planes.
    pub(super) fn scene_of(&self, call: &Call<'_>, whole: Shape) -> Result<TileGrid> {
        let (pixel_type, planes) = (call.pixel_type(), call.planes[0]);
        let scene = match planes > self.planes() {
            true => TileGrid {
                pixel_type,
                planes,
                ..self.scene(whole, PixelType::new(pixel_type.depth, planes))?
            },
            false => self.scene(whole, pixel_type)?,
        };
        Ok(TileGrid { toned_channels: call.toned_channels(), ..scene })
    }

    /// Checks the settings for such a source.
    pub(super) fn scene(&self, shape: Shape, pixel_type: PixelType) -> Result<TileGrid> {
        let exact = |settings: &Clahe, order: Option<ChannelOrder>, planes: usize| {
            let color = order.map(|order| (settings.get_color_space(), order));
            settings.field(pixel_type).map(|field| (settings.get_grid(), Rule::Clipped, field, color, planes))
        };
        let (grid, rule, field, color, planes) = match (&self.kind, pixel_type) {
            (Kind::EachChannel(settings), PixelType { depth: Depth::U8 | Depth::U16, .. }) => {
                exact(settings, None, 1)?
            }
            (Kind::EachChannel(_), _) => {
                return Err(pixel_type.mismatch("source", format_args!("channels of u8 or u16: {ANY_TYPE}")));
            }
            (Kind::Color(settings, order), PixelType { depth: Depth::U8, channels: 3 | 4 }) => {
                exact(settings, Some(*order), 1)?
            }
            (Kind::Color(..), _) => {
                return Err(pixel_type.mismatch("source", format_args!("[u8; 3] or [u8; 4]: {ANY_TYPE}")));
            }
            (Kind::Planar(settings, order, planes), _) => {
                pixel_type.check("planar source", PixelType::BYTES)?;
                check_setting("number of planar channels", *planes, 3..=4, "3 or 4")?;
                check_whole_pictures("number of planar frames", shape.frames, *planes)?;
                exact(settings, Some(*order), *planes)?
            }
            (Kind::Continuous(settings, _), _) => {
                if settings.get_color().is_some() && !matches!(pixel_type.channels, 3 | 4) {
                    return Err(pixel_type.mismatch("source", "3 or 4 channels, to be colour"));
                }
                check_setting("number of bins", settings.get_bins(), 2..=MOST_CONTINUOUS_BINS, "2 to 4096")?;
                let field = BitField { shift: 0, last_bin: settings.get_bins() as u32 - 1 };
                (settings.get_grid(), Rule::Continuous, field, settings.get_color(), 1)
            }
        };
        if ![grid.0, grid.1].iter().all(|tiles| (1..=MOST_TILES_PER_SIDE).contains(tiles)) {
            return Err(Error::InvalidGrid { across: grid.0, down: grid.1 });
        }
        if let Some(tiles) = self.volume() {
            check_setting("number of tiles along a volume", tiles, 1..=MOST_TILES_PER_SIDE, "1 to 4096")?;
        }
        // A scene that is never in memory keeps the limits of an image.
        Layout::packed(shape, PixelType { channels: pixel_type.channels.min(MAX_CHANNELS), ..pixel_type })?;
        let [across, down] =
            Axis::pair([shape.width as u32, shape.height as u32], [grid.0 as u32, grid.1 as u32]);
        let deep = Axis::deep((shape.frames / planes) as u32, self.volume().unwrap_or(0) as u32);
        let toned_channels = pixel_type.toned_channels(self.keep_alpha());
        let scene =
            TileGrid { axes: [across, down, deep], pixel_type, planes, toned_channels, rule, field, color };
        check_countable("pixels in a tile", scene.area()).map(|()| scene)
    }
}

fn check_setting(
    setting: &'static str,
    value: usize,
    valid: std::ops::RangeInclusive<usize>,
    expected: &'static str,
) -> Result<()> {
    if valid.contains(&value) {
        Ok(())
    } else {
        Err(Error::InvalidSetting { setting, value: value as f64, expected })
    }
}

pub(super) fn check_whole_pictures(setting: &'static str, frames: usize, planes: usize) -> Result<()> {
    match frames % planes {
        0 => Ok(()),
        _ => Err(Error::InvalidSetting {
            setting,
            value: frames as f64,
            expected: "a multiple of the channels",
        }),
    }
}

impl TileGrid {
    /// What whole pictures and patches have in common. It checks that the rule can give this `depth`.
    pub(super) fn outline<'a>(&self, src: &Subject<'_>, depth: Option<Depth>) -> Result<Outline<'a>> {
        let result = src.tones(depth)?;
        if !self.is_continuous() {
            result.check("result", self.pixel_type)?;
        }
        if src.array.is_some() && self.planes > 1 {
            return Err(Error::Unsupported { what: "`color_planes` for an array, which `color` serves," });
        }
        let outline = Outline {
            reach: Reach::Tiles,
            channels: if self.color.is_some() { ChannelUse::Mixed } else { ChannelUse::Alike },
            mask_use: MaskUse::Counting,
            planes: [self.planes; 2],
            ..Outline::per_pixel(result)
        };
        Ok(outline.toning(src, self.toned_channels))
    }

    /// Blames the settings for memory that has run out, where they are the cause.
    pub(in crate::ops) fn explain(&self, error: Error) -> Error {
        let (shape, entry) = self.tables();
        let at_once = shape.with_frames(if self.is_volume() { shape.frames } else { 1 });
        match error {
            Error::OutOfMemory { bytes } if packed_bytes([(at_once, entry)]) >= LARGE_TABLES => {
                Error::TablesTooLarge {
                    grid: (self.axes[0].tiles as usize, self.axes[1].tiles as usize),
                    bins: self.bins(),
                    bytes,
                }
            }
            error => error,
        }
    }
}
