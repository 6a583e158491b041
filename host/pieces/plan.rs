//! What an operation needs of a whole, and in how many passes.

use cutone_kernels::formula::bins::BinKind;
use cutone_kernels::formula::curve::Purpose;
use cutone_kernels::formula::depth::Depth;
use cutone_kernels::formula::selection::Goal;

use super::cut::{Parts, Whole};
use super::search::Search;
use crate::array::{DynArray, PerAxis, Role, Roles, Strided};
use crate::dispatch::{Part, Slot, arrange};
use crate::job::RangeSearch;
use crate::layout::PixelType;
use crate::ops::curves::bins_of;
use crate::ops::form::{C, PICTURES, X, Y, Z, common_axes};
use crate::ops::{
    ChannelUse, Description, DynRange, Form, Given, Method, Operation, Outline, Reach, Subject,
};
use crate::{Error, Result};

/// What is measured of each part, once any search is over.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Nothing,
    /// What the operation itself counts.
    Counts,
    Moments,
    Values,
    Bins(BinKind, u32),
    Tiles,
}

/// The source, or the reference of a match.
pub struct Side {
    pub whole: Whole,
    pub planes: Parts,
    pub search: Option<Search>,
    /// Those that are measured last and get a row: planes, pictures, or their slices.
    pub parts: Parts,
    pub is_reference: bool,
}

impl Side {
    fn new(whole: Whole, is_reference: bool) -> Self {
        let planes = Parts::new(&whole, |axis| axis == C || axis >= PICTURES);
        Self { parts: planes.clone(), planes, whole, search: None, is_reference }
    }

    pub fn search_passes(&self) -> usize {
        self.search.as_ref().map_or(0, Search::passes)
    }

    pub fn search_words(&self) -> usize {
        self.search.as_ref().map_or(0, Search::words)
    }
}

pub struct Plan<'a> {
    pub(super) operation: &'a dyn Operation,
    pub(super) method: Method<'a>,
    pub(super) outline: Outline<'a>,
    /// The whole with its own roles, and with one sample for all.
    stand_in: DynArray<'static>,
    pub(super) source: Side,
    pub(super) reference: Option<Side>,
    pub(super) measure: Measure,
    pub(crate) result: Description,
}

fn subject<'a>(stand_in: &'a DynArray<'_>) -> Result<(Subject<'a>, &'a Roles)> {
    let roles = stand_in.roles.as_ref().expect("it is made with roles");
    Ok((Subject { is_in_pieces: true, ..Subject::of_array(roles, &stand_in.strided)? }, roles))
}

impl<'a> Plan<'a> {
    pub fn new(
        operation: &'a dyn Operation,
        shape: &[usize],
        layout: Option<&str>,
        depth: Depth,
    ) -> Result<Self> {
        static SAMPLE: u64 = 0;
        let address = std::ptr::from_ref(&SAMPLE).expose_provenance() as u64;
        let mut stand_in =
            DynArray::on_host(Strided::new(address, depth, shape, &vec![0; shape.len()])?, true);
        stand_in.roles = layout.map(|layout| Roles::parse(layout, shape)).transpose()?;
        stand_in.roles = Some(stand_in.roles_or(operation.usual_layout())?);
        let (src, roles) = subject(&stand_in)?;
        let (outline, method) = (operation.outline(&src)?, operation.method(&src));
        if outline.is_sequence {
            return Err(Error::Unsupported {
                what: "a video or a stage of CLAHE in pieces, whose calls depend on earlier ones,",
            });
        }
        let mut result = Description::new(&outline, &src, roles, &stand_in.strided)?;
        if matches!(method, Method::Counts) && src.counted_pixels() > i32::MAX as usize {
            result.strided.depth = Depth::I64;
        }
        let mut whole = Whole { roles: roles.clone(), shape: shape.into(), depth };
        if matches!(method, Method::Clahe(rule) if rule.volume().is_some()) && !roles.has(Role::Slice) {
            whole
                .roles
                .0
                .iter_mut()
                .filter(|role| **role == Role::Picture)
                .for_each(|role| *role = Role::Slice);
        }
        let source = Side::new(whole, false);
        let mut plan = Self {
            operation,
            method,
            outline,
            stand_in,
            source,
            reference: None,
            measure: Measure::Nothing,
            result,
        };
        let operands = plan.operands()?;
        let reference = operands
            .iter()
            .find(|part| part.form == Form::Reference && part.slot == Slot::Operand(0))
            .map(|part| {
                let (Strided { sizes, depth, .. }, roles) =
                    (&part.samples.strided, plan.source.whole.roles.clone());
                Whole {
                    shape: common_axes(&roles).iter().map(|&axis| sizes[axis]).collect(),
                    roles,
                    depth: *depth,
                }
            });
        plan.reference = reference.map(|whole| Side::new(whole, true));
        plan.choose_measures()?;
        Ok(plan)
    }

    fn choose_measures(&mut self) -> Result<()> {
        let (pixels, toned) = (self.pixels(), self.toned_channels());
        let by_plane = |side: &Side, goal| {
            let search = Search::new(side.whole.depth, RangeSearch::new(goal, toned), side.planes.clone());
            Some(Search { is_reference: side.is_reference, ..search })
        };
        let bins = self.purpose().map(|purpose| bins_of(purpose, pixels, self.outline.result));
        (self.source.search, self.measure) = match (&self.method, bins) {
            (_, Some((BinKind::Steps, bins))) => (None, Measure::Bins(BinKind::Steps, bins)),
            (_, Some((kind, bins))) => (by_plane(&self.source, Goal::OwnRange), Measure::Bins(kind, bins)),
            (Method::Plain, _) => (None, Measure::Nothing),
            (Method::Counts, _) => (None, Measure::Counts),
            (Method::Statistics, _) => (None, Measure::Moments),
            (Method::Percentiles(percents), _) => {
                let search = by_plane(&self.source, Goal::Percentiles);
                (
                    search.map(|search| Search { percents: vec![percents.to_vec()], ..search }),
                    Measure::Nothing,
                )
            }
            (Method::Range(_) | Method::Stretch(..), _) => (self.own_search(), Measure::Nothing),
            (Method::Otsu, _) if !pixels.is_countable() => {
                (by_plane(&self.source, Goal::Extremes), Measure::Bins(BinKind::Closed, 256))
            }
            (Method::Otsu | Method::Equalize { .. } | Method::Match { .. }, _) => (None, Measure::Values),
            (Method::Clahe(_), _) => (self.own_search(), Measure::Tiles),
        };
        if let Some(reference) = self.reference.as_mut().filter(|_| bins.is_some()) {
            reference.search = by_plane(reference, Goal::Extremes);
        }
        let (are_pictures, are_slices) = (self.needs_all_channels(), self.tiles_each_slice());
        self.source.parts = Parts::new(&self.source.whole, |axis| {
            axis >= PICTURES || (axis == C && !are_pictures) || (axis == Z && are_slices)
        });
        if let Method::Clahe(rule) = self.method {
            self.scene(rule.settled(Some(0.0), Some(DynRange::found([0.0, 1.0], Depth::F32))))?;
        }
        Ok(())
    }

    /// The search for the range that the caller has asked for.
    fn own_search(&self) -> Option<Search> {
        let (own, plain) = self.method.own_range()?;
        let (goal, is_color) = (own.goal(plain), self.is_color());
        let rule = RangeSearch {
            falls_back: true,
            starts_at_black: is_color && goal == Goal::OwnRange,
            ..RangeSearch::new(goal, self.toned_channels())
        };
        let groups = Parts::new(&self.source.whole, |axis| match axis {
            C => !own.get_joint_channels() && !is_color,
            _ => axis >= PICTURES && !self.outline.joins_pictures,
        });
        let mut search = Search::new(self.source.whole.depth, rule, groups);
        if goal == Goal::Range {
            search.percents =
                (0..self.pixels().channels).map(|channel| own.percents(channel).to_vec()).collect();
        }
        Some(search)
    }

    pub(super) fn pixels(&self) -> PixelType {
        PixelType::new(self.source.whole.depth, self.source.whole.sizes()[C])
    }

    pub(super) fn toned_channels(&self) -> usize {
        self.outline.toned_channels.min(self.pixels().channels)
    }

    pub(super) fn is_color(&self) -> bool {
        matches!(self.method, Method::Clahe(rule) if rule.is_color())
    }

    fn tiles_each_slice(&self) -> bool {
        matches!(self.method, Method::Clahe(rule) if rule.volume().is_none())
    }

    /// That of its curves, if it has any.
    pub(super) fn purpose(&self) -> Option<Purpose> {
        let pixels = self.pixels();
        match self.method {
            Method::Equalize { is_pillow } if !pixels.is_countable() => {
                Some(if is_pillow { Purpose::EqualizeByPillow } else { Purpose::Equalize })
            }
            Method::Match { .. } if !pixels.is_countable() || self.outline.result != pixels => {
                Some(Purpose::Match)
            }
            _ => None,
        }
    }

    /// The mask and the other operands, checked and along the common axes.
    pub(super) fn operands(&self) -> Result<Vec<Part<'_>>> {
        let (src, roles) = subject(&self.stand_in)?;
        Ok(arrange(&self.outline, (&src, roles, &self.stand_in), (&self.result, None))?.parts.split_off(2))
    }

    pub fn passes(&self) -> usize {
        self.source.search_passes() + usize::from(self.measure != Measure::Nothing)
    }

    pub fn reads_reference(&self, pass: usize) -> bool {
        self.reference.as_ref().is_some_and(|side| pass < side.search_passes() || pass + 1 == self.passes())
    }

    pub fn is_image(&self) -> bool {
        self.outline.form.is_image()
    }

    pub fn needs_all_channels(&self) -> bool {
        self.is_color() || matches!(self.method, Method::Counts)
    }

    pub fn roles(&self) -> &Roles {
        self.stand_in.roles.as_ref().expect("it is made with roles")
    }

    /// For each of the whole's axes, whether its blocks need nothing of each other.
    pub fn separate_axes(&self) -> Vec<bool> {
        let Outline { reach, channels, joins_pictures, .. } = &self.outline;
        let is_separate = |axis| match axis {
            C => *channels == ChannelUse::Alike,
            X | Y => *reach == Reach::Pixel,
            Z => *reach == Reach::Pixel || (self.tiles_each_slice() && self.source.search.is_none()),
            _ => !joins_pictures,
        };
        common_axes(self.roles()).into_iter().map(is_separate).collect()
    }

    /// The whole's axis for each of these common `axes` of an array in this `form`, if that follows it.
    fn followed(&self, form: Form, axes: &[usize]) -> Vec<Option<usize>> {
        let own: PerAxis<_> = common_axes(self.roles());
        let follows = |axis: usize| form.is_image() || form == Form::Reference || !matches!(axis, X | Y | Z);
        axes.iter().map(|&axis| own.iter().position(|&common| common == axis && follows(axis))).collect()
    }

    pub fn result_axes(&self) -> Vec<Option<usize>> {
        self.followed(self.outline.form, &self.result.axes)
    }

    /// `None` if the array is no operand.
    pub fn operand_axes(&self, array: &DynArray<'_>) -> Result<Option<Vec<Option<usize>>>> {
        let Outline { operands, further_operands, .. } = &self.outline;
        let (mask, others) = (self.outline.mask(), operands.iter().flatten().chain(further_operands));
        let given = mask.iter().chain(others).map(|operand| operand.given);
        let is_it = |given| matches!(given, Given::Array(own) if std::ptr::addr_eq(own, array));
        Ok(given.zip(self.operands()?).find(|&(given, _)| is_it(given)).map(|(_, part)| {
            let surplus = array.strided.sizes.len() - part.axes.len();
            [vec![None; surplus], self.followed(part.form, &part.axes)].concat()
        }))
    }
}
