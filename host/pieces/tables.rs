//! The [rules](cutone_kernels::formula::tone) that follow from a histogram, for counts beyond 32 bits.

use cutone_kernels::formula::otsu::Totals;
use cutone_kernels::formula::tone::first_where;

/// The number of samples at or below each bin.
pub struct Running(Vec<u64>);

impl Running {
    pub fn new(counts: impl IntoIterator<Item = u64>) -> Self {
        let add = |total: &mut u64, count| {
            *total = total.saturating_add(count);
            Some(*total)
        };
        Self(counts.into_iter().scan(0, add).collect())
    }

    fn top(&self) -> u64 {
        self.0.len() as u64 - 1
    }

    fn total(&self) -> u64 {
        self.0[self.0.len() - 1]
    }

    fn below(&self, bin: u64) -> u64 {
        bin.checked_sub(1).map_or(0, |before| self.0[before as usize])
    }

    fn table(&self, entry: impl Fn(u64, u64) -> u64) -> Vec<u64> {
        (0..).zip(&self.0).map(|(bin, &at_or_below)| entry(bin, at_or_below)).collect()
    }

    pub fn equalized(&self) -> Vec<u64> {
        let darkest = self.0.iter().copied().find(|&total| total > 0).unwrap_or(0);
        let gain = self.top() as f32 / (self.total() - darkest) as f32;
        self.table(|bin, at_or_below| match darkest == self.total() {
            true => bin,
            false => {
                ((at_or_below.saturating_sub(darkest) as f32 * gain).round_ties_even() as u64).min(self.top())
            }
        })
    }

    pub fn equalized_by_pillow(&self) -> Vec<u64> {
        let step = self.0.iter().copied().rfind(|&total| total < self.total()).unwrap_or(0) / 255;
        self.table(|bin, _| {
            self.below(bin).saturating_add(step / 2).checked_div(step).map_or(bin, |level| level.min(255))
        })
    }

    pub fn matched(&self, reference: &Self) -> Vec<u64> {
        let share = |at_or_below: u64, other: &Self| u128::from(at_or_below) * u128::from(other.total());
        self.table(|bin, own| match self.total().min(reference.total()) {
            0 => bin,
            _ => first_where([0, self.top()], |bin| {
                share(reference.0[bin as usize], self) >= share(own, reference)
            }),
        })
    }

    /// The bits of the `f32` at each edge of a bin.
    pub fn curve(&self) -> impl Iterator<Item = u64> {
        [0].into_iter()
            .chain(self.table(|_, below| (below as f32 / self.total().max(1) as f32).to_bits().into()))
    }

    pub fn otsu(&self) -> u64 {
        let count = |bin: u32| {
            cutone_kernels::formula::tone::given_count(self.0[bin as usize] - self.below(bin.into()))
        };
        let bins = self.0.len() as u32;
        (0..bins)
            .fold(Totals::default(), |totals, bin| totals.with(bin, count(bin)))
            .best_level(bins, count)
            .into()
    }
}
