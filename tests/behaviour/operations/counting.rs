//! The three histograms.

use cutone::traits::{Countable, HistRangeSample, PerChannel, ToneSample};
use cutone::{EvenBins, Levels, Pixel};

use crate::oracle::{self, Value};
use crate::random::Random;
use crate::scene::Scene;

pub fn same(bins: &[EvenBins]) -> EvenBins {
    bins[0]
}

pub fn each<const CHANNELS: usize>(bins: &[EvenBins]) -> [EvenBins; CHANNELS] {
    bins.try_into().unwrap()
}

/// A number of bins, and a range that may reach past either end of the type's.
fn bins_and_range<S: Value>(scene: &Scene, random: &mut Random) -> (usize, f64, f64) {
    let most = random.pick(&[8, 300, 300, 5000]).min((1 << 20) / scene.shape.frames);
    let (low, high) = S::RANGE;
    let [lower, upper] =
        [(-0.1, 0.4), (0.5, 1.1)].map(|(from, to)| low + (high - low) * random.between(from, to));
    (1 + random.below(most), lower, upper)
}

pub fn calc_hist<P: Pixel<Sample: Value + ToneSample>>(scene: &Scene) {
    scene.check_counts::<P>(
        |_, values| oracle::count_values(values),
        |stream, src, mask| under_mask!(stream, mask, src => stream.calc_hist(src)),
    );
}

pub fn hist_even<P: Pixel<Sample: Value + Countable>, Bins: PerChannel<EvenBins, P> + Copy>(
    scene: &Scene,
    as_argument: fn(&[EvenBins]) -> Bins,
) {
    let mut random = scene.random();
    let channels = (0..P::CHANNELS).map(|_| bins_and_range::<P::Sample>(scene, &mut random));
    let bins: Vec<_> = channels
        .map(|(bins, lower, upper)| EvenBins::new(bins, lower as i32, upper as i32).unwrap())
        .collect();
    hist_in_bins::<P>(scene, &bins, as_argument(&bins));
}

/// `argument` holds the `bins` of each channel, in the form that `P` takes.
pub fn hist_in_bins<P: Pixel<Sample: Value + Countable>>(
    scene: &Scene,
    bins: &[EvenBins],
    argument: impl PerChannel<EvenBins, P> + Copy,
) {
    scene.check_counts::<P>(
        |channel, values| oracle::count_even(values, bins[channel]),
        |stream, src, mask| under_mask!(stream, mask, src => stream.hist_even(src, argument)),
    );
}

pub fn hist_range<P: Pixel<Sample: Value + HistRangeSample<Level: Value>>>(scene: &Scene) {
    let mut random = scene.random();
    let uneven = |_| {
        let (bins, lower, upper) = bins_and_range::<P::Sample>(scene, &mut random);
        let mut levels: Vec<_> = (0..=bins).map(|_| random.between(lower, upper)).collect();
        levels.sort_by(f64::total_cmp);
        levels.into_iter().map(Value::store).collect()
    };
    hist_between_levels::<P>(scene, &(0..P::CHANNELS).map(uneven).collect::<Vec<_>>());
}

/// `lists` has the levels of each channel.
pub fn hist_between_levels<P: Pixel<Sample: Value + HistRangeSample<Level: Value>>>(
    scene: &Scene,
    lists: &[Vec<<P::Sample as HistRangeSample>::Level>],
) {
    scene.check_counts::<P>(
        |channel, values| oracle::count_range(values, &lists[channel]),
        |stream, src, mask| {
            let levels = Levels::per_channel(stream, lists)?;
            under_mask!(stream, mask, src => stream.hist_range(src, &levels))
        },
    );
}
