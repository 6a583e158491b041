//! The edges of uneven bins.

use std::fmt;

use cutone_kernels::formula::bins::LevelSearch;

use crate::api::pixel::depth_of;
use crate::api::traits::sealed::Sealed;
use crate::api::traits::{Download, Level};
use crate::ops::{HistogramKind, LevelTable, check_level_count};
use crate::{Device, Error, HostView, Result, Stream};

/// The edges of the bins of [`Stream::hist_range`], checked and prepared on a device once.
///
/// Bin `k` takes the values from level `k` up to, but not including, level `k + 1`. Equal neighbours make an
/// empty bin. [`Stream::download`] returns the levels, one channel after another.
pub struct Levels<L: Level> {
    levels: Vec<L>,
    table: LevelTable,
}

fn check<L: Level>(channel: usize, levels: &[L]) -> Result<()> {
    check_level_count(levels.len())?;
    let mut previous = f64::NEG_INFINITY;
    for (index, level) in levels.iter().map(|&level| level.into()).enumerate() {
        if f64::is_nan(level) {
            return Err(Error::NanLevel { channel, index });
        }
        if level < previous {
            return Err(Error::DecreasingLevels { channel, index, level, previous });
        }
        previous = level;
    }
    Ok(())
}

impl<L: Level> Levels<L> {
    /// The same levels for every channel.
    ///
    /// # Errors
    /// There are not 2 to 65,537 of them, they decrease, or one is NaN.
    pub fn new(stream: &Stream, levels: &[L]) -> Result<Self> {
        Self::per_channel(stream, &[levels])
    }

    /// Like [`new`](Self::new), with a list for each channel.
    pub fn per_channel(stream: &Stream, channels: &[impl AsRef<[L]>]) -> Result<Self> {
        if channels.is_empty() {
            return Err(Error::InvalidChannelCount { channels: 0 });
        }
        let channels: Vec<&[L]> = channels.iter().map(AsRef::as_ref).collect();
        let (mut words, mut searches) = (Vec::new(), Vec::new());
        for (channel, levels) in channels.iter().enumerate() {
            check(channel, levels)?;
            let levels: Vec<f32> = levels.iter().map(|&level| level.into() as f32).collect();
            searches.push(LevelSearch::new(&levels, &mut words));
        }
        let exact: Vec<f64> = channels.concat().into_iter().map(Into::into).collect();
        let words = [bytemuck::cast_slice(&exact), &words[..]].concat();
        let words =
            stream.upload(HostView::<i32>::new(bytemuck::cast_slice(&words), (words.len(), 1))?)?.buffer;
        let bins = channels.iter().map(|levels| levels.len() - 1).collect();
        let table = LevelTable { depth: depth_of::<L>(), bins, searches, words };
        Ok(Self { levels: channels.concat(), table })
    }

    /// The number of bins in each list, which is one less than its levels.
    pub fn bins(&self) -> &[usize] {
        &self.table.bins
    }

    /// The device whose streams may use them.
    pub fn device(&self) -> Device {
        Device(self.table.words.region().context())
    }

    pub(crate) fn counting(&self) -> HistogramKind<'_> {
        HistogramKind::Between(&self.table)
    }
}

impl<L: Level> Sealed for Levels<L> {}

impl<L: Level> Download for &Levels<L> {
    type Item = L;

    fn read_back(&self, stream: &Stream) -> Result<Vec<L>> {
        stream.backend().check_device("list of levels", self.table.words.region())?;
        Ok(self.levels.clone())
    }
}

impl<L: Level> fmt::Debug for Levels<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Levels<{}>({:?} bins on {})", std::any::type_name::<L>(), self.bins(), self.device())
    }
}
