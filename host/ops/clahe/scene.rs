//! An array that CLAHE sees in patches.

use cutone_kernels::formula::depth::Depth;

use super::rule::{ClaheRule, Kind};
use super::stages::{ApplyTiles, CountTiles, MakeTables, Placed, Settings};
use crate::array::{PerAxis, Role, Roles, Strided};
use crate::layout::PixelType;
use crate::ops::range::{GivenRange, RangeForm};
use crate::ops::{Call, DynOperand, DynRange, Operation, Outline, Subject};
use crate::{Error, Origin, Result, Shape};

/// The shape and the settings of an array that is too large to be seen at once, for CLAHE in three stages.
///
/// It holds no memory of any device. A patch has all its channels, and by default its layout. Counts and tables are arrays with
/// the axes (pictures or layers of tiles, tiles, channels × entries), and counts of different patches add up.
///
/// ```
/// use cutone::dynamic::{Depth, DynArray, Scene};
/// # let stream = cutone::Device::cpu().stream()?;
///
/// let bands = vec![7u8; 5 * 32 * 64];
/// let whole = DynArray::from_slice(&bands, &[5, 32, 64])?;
/// let (left, right) = (whole.view().slice(2, 0..32, 1)?, whole.view().slice(2, 32..64, 1)?);
///
/// let scene = Scene::new(cutone::Clahe::new(), &[5, 32, 64], Some("CHW"), Depth::U8)?;
/// let mut counts = stream.apply_array(scene.count_tiles(&[0, 0]), &left)?;
/// stream.apply_array_into(scene.count_tiles(&[0, 32]), &right, &mut counts)?;
/// let tables = stream.apply_array(scene.tile_tables(), &counts)?;
/// let enhanced = stream.apply_array(scene.apply_tiles(&[0, 32], &tables, None), &right)?;
/// assert_eq!(enhanced.shape(), [5, 32, 32]);
/// # Ok::<(), cutone::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    kind: Kind<'static>,
    limits: Option<Vec<f64>>,
    roles: Roles,
    layout: String,
    sizes: PerAxis<usize>,
    /// Its frames are all pictures and slices.
    shape: Shape,
    pixels: PixelType,
}

impl Scene {
    /// For an array of this `shape`, [`layout`](crate::dynamic::DynArray::with_layout) and `depth`.
    ///
    /// # Errors
    /// Also if the rule's range or clip limits are not numbers, or if a grid of three numbers meets several volumes.
    pub fn new<'a>(
        rule: impl Into<ClaheRule<'a>>,
        shape: &[usize],
        layout: Option<&str>,
        depth: Depth,
    ) -> Result<Self> {
        let (rule, not_plain) = (
            rule.into(),
            Error::Unsupported { what: "a range or clip limits that are not numbers, in a scene," },
        );
        let roles = layout.map_or_else(|| Roles::by_default(shape), |layout| Roles::parse(layout, shape))?;
        let strided = Strided::dense(depth, shape, [])?;
        let src = Subject::of_array(&roles, &strided)?;
        if src.pictures == 0 {
            return Err(Error::EmptyImage { shape: src.shape.with_frames(0) });
        }
        if rule.volume().is_some() && !rule.joins_as_volume(&src)? && src.pictures > 1 {
            return Err(Error::Unsupported { what: "a scene of several volumes" });
        }
        let limits =
            rule.limits.as_ref().map(|limits| limits.listed().ok_or(not_plain.clone())).transpose()?;
        // Each slice of a picture has that picture's limit.
        let limits = limits.map(|limits| match limits {
            [_, _, ..] if limits.len() == src.pictures && rule.volume().is_none() => {
                spread(limits, &roles, shape)
            }
            _ => limits.to_vec(),
        });
        // A patch may lack the axis that makes the scene a volume.
        let has_alpha = src.toned_channels(rule.keep_alpha()) < src.pixel_type.channels;
        let kind = match rule.kind.clone() {
            Kind::EachChannel(settings) => Kind::EachChannel(settings.keep_alpha(has_alpha)),
            Kind::Color(settings, order) | Kind::Planar(settings, order, _) => Kind::Color(settings, order),
            Kind::Continuous(settings, range) => match range.0 {
                RangeForm::Given(GivenRange::Numbers(numbers)) => {
                    Kind::Continuous(settings.keep_alpha(has_alpha), numbers.into())
                }
                RangeForm::Given(GivenRange::Found(ends, depth)) => {
                    Kind::Continuous(settings.keep_alpha(has_alpha), DynRange::found(ends, depth))
                }
                RangeForm::Own(own) => Kind::Continuous(settings, own.into()),
                RangeForm::Given(GivenRange::Image(_)) => return Err(not_plain),
            },
        };
        let (layout, sizes, Subject { shape, pixel_type: pixels, .. }) =
            (layout.map_or_else(|| roles.letters(), str::to_owned), shape.into(), src);
        let scene = Self { kind, limits, roles, layout, sizes, shape, pixels };
        scene.rule().staged(shape, pixels)?;
        Ok(scene)
    }

    /// Its layout as it was given, or else the default one.
    pub fn layout(&self) -> &str {
        &self.layout
    }

    fn rule(&self) -> ClaheRule<'_> {
        ClaheRule { kind: self.kind.clone(), limits: self.limits.as_ref().map(Into::into) }
    }

    /// The arrays of its counts and of its tables.
    pub(crate) fn counts_and_tables(&self) -> Result<[Strided; 2]> {
        let scene = self.rule().scene(self.shape, self.pixels)?;
        let [counts, tables] = [scene.counts(), scene.tables()].map(|(shape, entry)| {
            Strided::in_index_order(entry.depth, &[shape.frames, shape.height, shape.width])
        });
        Ok([counts?, tables?])
    }

    fn settings(&self) -> Settings<'_> {
        Settings::Given(self.rule(), self.shape)
    }

    /// The axes that an origin has an index for.
    fn placed_axes(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.sizes.len()).filter(|&axis| self.roles.0[axis] != Role::Channel)
    }

    fn placed(&self, origin: &[usize]) -> Placed<'_> {
        let (mut flat, mut steps, mut step) = (Origin::default(), PerAxis::new(), 1);
        for (axis, &index) in self.placed_axes().rev().zip(origin.iter().rev()) {
            match self.roles.0[axis] {
                Role::Column => flat.x = index,
                Role::Row => flat.y = index,
                _ => {
                    flat.frame = index.saturating_mul(step).saturating_add(flat.frame);
                    steps.insert(0, step);
                    step *= self.sizes[axis];
                }
            }
        }
        Placed { settings: self.settings(), origin: flat, steps }
    }

    /// Counts a patch, whose `origin` has an index for each axis but that of channels. A given destination is **added to**.
    pub fn count_tiles(&self, origin: &[usize]) -> impl Operation + use<'_> {
        OfPatch { stage: CountTiles(self.placed(origin)), scene: self, origin: origin.into() }
    }

    /// Turns the counts of the whole scene into its tables.
    pub fn tile_tables(&self) -> impl Operation {
        MakeTables { settings: self.settings(), pixels: self.pixels }
    }

    /// Enhances a patch by the scene's `tables`, with a result of this `depth`. It equals that part of the whole's result.
    pub fn apply_tiles<'a>(
        &'a self,
        origin: &[usize],
        tables: impl Into<DynOperand<'a>>,
        depth: impl Into<Option<Depth>>,
    ) -> impl Operation {
        let stage = ApplyTiles { patch: self.placed(origin), tables: tables.into(), depth: depth.into() };
        OfPatch { stage, scene: self, origin: origin.into() }
    }

    fn check_patch(&self, src: &Subject<'_>, origin: &[usize]) -> Result<()> {
        let Some((roles, patch)) = src.array else {
            return Err(Error::Unsupported {
                what: "an image as the patch of a `Scene`, which takes arrays,",
            });
        };
        src.pixel_type.check("patch", self.pixels)?;
        Error::check_length(
            "indices in the origin, which has one for each axis but channels",
            self.placed_axes().count(),
            origin.len(),
        )?;
        // The stage itself checks rows, columns and the number of frames, which is all that a scene of one picture needs.
        let is_outer = |role: Role| matches!(role, Role::Picture | Role::Slice);
        let own = self
            .placed_axes()
            .rev()
            .zip(origin.iter().rev())
            .filter(|&(axis, _)| is_outer(self.roles.0[axis]));
        let sizes = (0..patch.sizes.len())
            .rev()
            .filter(|&axis| is_outer(roles.0[axis]))
            .map(|axis| patch.sizes[axis]);
        let is_outside =
            |((axis, &start), size): ((usize, &usize), usize)| start.saturating_add(size) > self.sizes[axis];
        if self.shape.frames > 1 && own.zip(sizes.chain(std::iter::repeat(1))).any(is_outside) {
            return Err(Error::PatchOutOfBounds {
                patch: src.shape,
                origin: self.placed(origin).origin,
                scene: self.shape,
            });
        }
        Ok(())
    }
}

/// A limit for each frame, from one for each picture.
fn spread(limits: &[f64], roles: &Roles, shape: &[usize]) -> Vec<f64> {
    let slices = roles.axes(Role::Slice).next();
    let later: usize =
        roles.axes(Role::Picture).filter(|&axis| Some(axis) > slices).map(|axis| shape[axis]).product();
    limits.chunks(later).flat_map(|run| run.repeat(roles.size(Role::Slice, shape))).collect()
}

struct OfPatch<'a, S> {
    stage: S,
    scene: &'a Scene,
    origin: PerAxis<usize>,
}

impl<S: Operation> Operation for OfPatch<'_, S> {
    fn outline(&self, src: &Subject<'_>) -> Result<Outline<'_>> {
        self.scene.check_patch(src, &self.origin)?;
        self.stage.outline(src)
    }

    fn run(&self, call: Call<'_>) -> Result<()> {
        self.stage.run(call)
    }

    fn usual_layout(&self) -> Option<&str> {
        Some(&self.scene.layout)
    }
}
