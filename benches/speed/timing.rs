//! Time per call, by the method of `benches/peers/timing.py` and `opencv_cpu.py`.

use std::time::{Duration, Instant};

use anyhow::Result;
use cutone::{Image, Stream};

use crate::workload::Workload;

const ROUNDS: usize = 7;
const CALLS_PER_ROUND: u32 = 60;
const BALLAST_FILLS: usize = 24;
const CPU_CALLS: usize = 31;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Times {
    /// How long the device works on a call.
    pub device: Duration,
    /// How long a call takes to return.
    pub host: Duration,
}

pub struct Stopwatch<'a> {
    stream: &'a Stream,
    /// Filling it keeps a GPU busy while a round is queued.
    ballast: Option<Image<i32>>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(stream: &'a Stream) -> Result<Self> {
        let ballast = stream.device().cuda_ordinal().map(|_| stream.zeros((1 << 14, 1 << 14))).transpose()?;
        Ok(Self { stream, ballast })
    }

    /// The wait for a first result, which includes loading the kernels that no earlier case has used.
    pub fn first_call(&self, workload: &mut Workload<'_>) -> Result<Duration> {
        self.stream.synchronize()?;
        let start = Instant::now();
        (workload.call)(0)?;
        self.stream.synchronize()?;
        Ok(start.elapsed())
    }

    pub fn median(&mut self, workload: &mut Workload<'_>) -> Result<Times> {
        let mut rotation = (0..workload.slots).cycle();
        let mut call = || (workload.call)(rotation.next().unwrap_or(0));
        let (rounds, calls) = if self.ballast.is_some() { (ROUNDS, CALLS_PER_ROUND) } else { (CPU_CALLS, 1) };
        (0..3 * calls).try_for_each(|_| call())?;
        let mut times = (0..rounds).map(|_| self.round(calls, &mut call)).collect::<Result<Vec<_>>>()?;
        times.sort();
        Ok(times[rounds / 2])
    }

    fn round(&mut self, calls: u32, call: &mut dyn FnMut() -> cutone::Result<()>) -> Result<Times> {
        if let Some(ballast) = &mut self.ballast {
            (0..BALLAST_FILLS).try_for_each(|_| self.stream.fill(&mut *ballast, 1))?;
        }
        let (start, host_start) = (self.stream.record()?, Instant::now());
        (0..calls).try_for_each(|_| call())?;
        let (host, stop) = (host_start.elapsed() / calls, self.stream.record()?);
        if self.ballast.is_some() && start.is_done()? {
            eprintln!("warning: the host did not stay ahead of the GPU in one round");
        }
        Ok(Times { device: stop.duration_since(&start)? / calls, host })
    }
}
