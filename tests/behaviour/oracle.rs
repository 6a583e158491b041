//! The numerical rules in plain scalar code that shares nothing with the library.

use cutone::{EqualizeRule, Sample};

pub trait Value: Sample + Into<f64> {
    const IS_INTEGER: bool;
    /// All of an integer type, and a modest part of a float type.
    const RANGE: (f64, f64);

    /// Cheaper than [`store`](Self::store), for inputs.
    fn truncate(value: f64) -> Self;
    fn store(value: f64) -> Self;

    fn get(self) -> f64 {
        self.into()
    }
}

macro_rules! values {
    ($($sample:ty),+: $is_integer:literal, $range:expr, $round:expr) => {$(
        impl Value for $sample {
            const IS_INTEGER: bool = $is_integer;
            const RANGE: (f64, f64) = $range;

            fn truncate(value: f64) -> Self {
                value as Self
            }

            fn store(value: f64) -> Self {
                Self::truncate($round(value))
            }
        }
    )+};
}

values!(u8, i8, u16, i16, i32: true, (Self::MIN as f64, Self::MAX as f64), f64::round_ties_even);
values!(f32, f64: false, (-1000.0, 1000.0), std::convert::identity);

fn is_i32<S: Value>() -> bool {
    S::IS_INTEGER && size_of::<S>() == 4
}

fn is_f64<S: Value>() -> bool {
    size_of::<S>() == 8
}

/// Whether arithmetic works in `f64`.
pub fn is_wide<S: Value, D: Value>(has_scalar: bool) -> bool {
    is_i32::<S>() || is_f64::<S>() || is_f64::<D>() || (has_scalar && S::IS_INTEGER)
}

pub fn divide<S: Value, D: Value>(dividend: f64, divisor: f64, scale: f64, has_scalar: bool) -> D {
    let (quotient, is_by_zero) = if is_wide::<S, D>(has_scalar) {
        (dividend * scale / divisor, divisor == 0.0)
    } else {
        ((dividend as f32 * scale as f32 / divisor as f32).into(), divisor as f32 == 0.0)
    };
    D::store(if is_by_zero { 0.0 } else { quotient })
}

pub fn convert<S: Value, D: Value>(value: S, alpha: f64, beta: f64) -> D {
    let is_wide = is_f64::<D>() || (is_i32::<S>() && is_i32::<D>()) || (is_f64::<S>() && size_of::<D>() == 4);
    D::store(if is_wide {
        value.get().mul_add(alpha, beta)
    } else {
        (value.get() as f32).mul_add(alpha as f32, beta as f32).into()
    })
}

/// `bin` gives `None` for a value that is dropped.
pub fn count<S: Value>(values: &[S], bins: usize, bin: impl Fn(f64) -> Option<usize>) -> Vec<u32> {
    let mut counts = vec![0; bins];
    values.iter().filter_map(|value| bin(value.get())).for_each(|bin| counts[bin] += 1);
    counts
}

pub fn count_values<S: Value>(values: &[S]) -> Vec<u32> {
    count(values, 1 << (8 * size_of::<S>()), |value| Some(value as usize))
}

pub fn count_even<S: Value>(values: &[S], bins: cutone::EvenBins) -> Vec<u32> {
    let (lower, upper) = (i64::from(bins.lower()), i64::from(bins.upper()));
    let bin = |value: i64| ((value - lower) * bins.bins() as i64 / (upper - lower)) as usize;
    count(values, bins.bins(), |value| (lower..upper).contains(&(value as i64)).then(|| bin(value as i64)))
}

pub fn count_range<S: Value, L: Value>(values: &[S], levels: &[L]) -> Vec<u32> {
    count(values, levels.len() - 1, |value| {
        let reached = levels.partition_point(|level| level.get() <= value);
        (1..levels.len()).contains(&reached).then(|| reached - 1)
    })
}

pub fn running_totals(counts: &[u32]) -> Vec<u64> {
    let add = |total: &mut u64, &count| {
        *total += u64::from(count);
        Some(*total)
    };
    counts.iter().scan(0, add).collect()
}

pub fn equalizing_table<S: Value>(counts: &[u32], rule: EqualizeRule) -> Vec<S> {
    let all: u64 = counts.iter().copied().map(u64::from).sum();
    let present = || counts.iter().filter(|&&count| count > 0).map(|&count| u64::from(count));
    let (darkest, step) = (present().next().unwrap_or(0), (all - present().next_back().unwrap_or(0)) / 255);
    let entry = |(value, total): (usize, u64)| match rule {
        EqualizeRule::OpenCv if darkest < all => {
            (total.saturating_sub(darkest) as f32 * (S::RANGE.1 as f32 / (all - darkest) as f32)).into()
        }
        EqualizeRule::Pillow if step > 0 => ((total - u64::from(counts[value]) + step / 2) / step) as f64,
        _ => value as f64,
    };
    running_totals(counts).into_iter().enumerate().map(entry).map(S::store).collect()
}

fn finite<S: Value>(values: &[S]) -> Vec<f64> {
    values.iter().map(|value| value.get()).filter(|value| value.is_finite()).collect()
}

pub fn percentiles<S: Value>(values: &[S], percents: &[f64]) -> Vec<S> {
    let mut values = finite(values);
    let percentile = |&percent: &f64| {
        let rank = ((percent * 1e6).round_ties_even() as usize * values.len()).div_ceil(100_000_000).max(1);
        S::store(if values.is_empty() {
            0.0
        } else {
            *values.select_nth_unstable_by(rank - 1, f64::total_cmp).1
        })
    };
    percents.iter().map(percentile).collect()
}

pub fn tone_range<S: Value>(values: &[S], low: f64, high: f64) -> [S; 2] {
    let pairs = [[low, high], [0.0, 100.0]].into_iter().map(|percents| percentiles(values, &percents));
    let whole = if S::IS_INTEGER { [S::RANGE.0, S::RANGE.1] } else { [0.0, 1.0] };
    pairs
        .into_iter()
        .find(|pair| pair[0].get() < pair[1].get())
        .map_or(whole.map(S::store), |pair| [pair[0], pair[1]])
}

/// Adds with compensation.
fn careful_sum(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, lost) = values.fold((0.0f64, 0.0), |(sum, lost), value| {
        let (next, (large, small)) =
            (sum + value, if sum.abs() > value.abs() { (sum, value) } else { (value, sum) });
        (next, lost + (large - next + small))
    });
    sum + lost
}

pub fn statistics<S: Value>(values: &[S]) -> [f64; 6] {
    let values = finite(values);
    let (count, sum) = (values.len() as f64, careful_sum(values.iter().copied()));
    let (mean, extreme) =
        (sum / count, |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick).unwrap());
    let variance = careful_sum(values.iter().map(|value| (value - mean).powi(2))) / count;
    if values.is_empty() {
        [0.0; 6]
    } else {
        [count, extreme(f64::min), extreme(f64::max), sum, mean, variance.sqrt()]
    }
}

/// The variance of every level by OpenCV's recurrence, or 0 where it passes the level over.
pub fn otsu_variances(counts: &[u32]) -> Vec<f64> {
    let scale = 1.0 / f64::from(counts.iter().sum::<u32>().max(1));
    let levels = || counts.iter().enumerate().map(|(level, &count)| (level as f64, f64::from(count)));
    let mean = levels().map(|(level, count)| level * count).sum::<f64>() * scale;
    let (mut dark_mean, mut dark_share, least_share) = (0.0, 0.0f64, f64::from(f32::EPSILON));
    let step = |(level, count): (f64, f64)| {
        dark_mean *= dark_share;
        dark_share += count * scale;
        let light_share = 1.0 - dark_share;
        if dark_share.min(light_share) < least_share || dark_share.max(light_share) > 1.0 - least_share {
            return 0.0;
        }
        dark_mean = (dark_mean + level * (count * scale)) / dark_share;
        let gap = dark_mean - (mean - dark_share * dark_mean) / light_share;
        dark_share * light_share * gap * gap
    };
    levels().map(step).collect()
}

pub fn otsu<S: Value>(values: &[S]) -> S {
    let variances = otsu_variances(&count_values(values));
    let largest = variances.iter().copied().fold(0.0, f64::max);
    S::store(variances.iter().position(|&variance| variance == largest).unwrap() as f64)
}

pub fn stretch<S: Value, D: Value>(value: S, low: S, high: S) -> D {
    if !S::IS_INTEGER {
        return stretch_in_f32(value.get() as f32, low.get() as f32, high.get() as f32);
    }
    let (low, high, top) = (low.get(), high.get(), if D::IS_INTEGER { D::RANGE.1 } else { 1.0 });
    D::store((value.get().clamp(low, high) - low) * top / (high - low))
}

pub fn stretch_in_f32<D: Value>(value: f32, low: f32, high: f32) -> D {
    let top = if D::IS_INTEGER { D::RANGE.1 as f32 } else { 1.0 };
    D::store(if low < high { ((value.clamp(low, high) - low) / (high - low) * top).into() } else { 0.0 })
}

pub fn matching_table<S: Value>(values: &[S], reference: &[S]) -> Vec<S> {
    if values.is_empty() || reference.is_empty() {
        return (0..=S::RANGE.1 as u32).map(|value| S::store(value.into())).collect();
    }
    let wanted = running_totals(&count_values(reference));
    let lowest = |total: u64| {
        wanted.partition_point(|&reached| reached * (values.len() as u64) < total * reference.len() as u64)
    };
    running_totals(&count_values(values)).into_iter().map(|total| S::store(lowest(total) as f64)).collect()
}
