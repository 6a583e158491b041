//! Finds GPUs and checks that they can run the kernels.

use super::api::{self, Version, call};
use super::{Cuda, Kernels, Memory, Pool, PrimaryContext, loader};
use crate::driver::{Opened, Properties};
use crate::{Error, Result};

const OLDEST_GPU: Version = (7, 0);
/// Overlapping launches need this GPU, and this driver if they are to be captured too.
const OVERLAP_GPU: Version = (9, 0);
const OVERLAP_DRIVER: Version = (12, 3);
/// Earlier drivers have pools, but may hand out memory that is still in use.
const POOL_DRIVER: Version = (11, 5);

const TEXTURE_ALIGNMENT: u32 = 14;
const MULTIPROCESSOR_COUNT: u32 = 16;
const INTEGRATED: u32 = 18;
const MAX_THREADS_PER_MULTIPROCESSOR: u32 = 39;
const COMPUTE_CAPABILITY_MAJOR: u32 = 75;
const COMPUTE_CAPABILITY_MINOR: u32 = 76;
const MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: u32 = 97;
const MEMORY_POOLS_SUPPORTED: u32 = 115;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Features {
    All,
    /// For tests: as the least capable GPU, with no pool, no overlap and 64 KB of shared memory.
    #[cfg_attr(not(feature = "__twin"), expect(dead_code))]
    Fewest,
}

/// Starts the driver, and returns how many GPUs it shows.
fn count() -> Result<usize> {
    let functions = &api::get()?.functions;
    // SAFETY: the flags must be zero.
    unsafe { call!(functions => cuInit(0)) }.map_err(|error| Error::NoGpu { reason: error.to_string() })?;
    loader::count()
}

/// The ordinals of the GPUs that are new enough for the kernels. None is opened.
pub fn usable() -> Result<Vec<usize>> {
    let is_usable = |&ordinal: &usize| {
        loader::gpu(ordinal).and_then(|gpu| capability(gpu.raw)).is_ok_and(|found| found >= OLDEST_GPU)
    };
    Ok((0..count()?).filter(is_usable).collect())
}

pub fn ordinal_holding(address: u64) -> Result<usize> {
    // This starts the driver.
    count()?;
    let unknown = || Error::InvalidLayout { reason: format!("{address:#x} is not memory of any GPU") };
    super::memory::device_holding(address).map(|device| device as usize).ok_or_else(unknown)
}

fn attribute(device: i32, attribute: u32) -> Result<u32> {
    let mut value = 0;
    // SAFETY: the arguments are numbers and a reference.
    unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }.map(|()| value)
}

fn capability(device: i32) -> Result<Version> {
    Ok((attribute(device, COMPUTE_CAPABILITY_MAJOR)?, attribute(device, COMPUTE_CAPABILITY_MINOR)?))
}

/// Makes a new pool and a new set of kernels, which last as long as the process.
pub fn open(ordinal: usize, features: Features) -> Result<Opened> {
    let (api, count) = (api::get()?, count()?);
    if count == 0 {
        return Err(Error::NoGpu { reason: "the driver shows none".to_owned() });
    }
    if ordinal >= count {
        return Err(Error::NoSuchGpu { ordinal, count });
    }
    let loader::Gpu { raw: device, name } = loader::gpu(ordinal)?;
    let attribute = |name| attribute(device, name);
    let capability = capability(device)?;
    if capability < OLDEST_GPU {
        return Err(Error::GpuTooOld { name, found: capability, needed: OLDEST_GPU });
    }
    let has_all = features == Features::All;
    let shared_bytes = attribute(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
    let properties = Properties {
        multiprocessors: attribute(MULTIPROCESSOR_COUNT)?,
        threads_per_multiprocessor: attribute(MAX_THREADS_PER_MULTIPROCESSOR)?,
        shared_bytes_per_block: if has_all { shared_bytes } else { 64 << 10 },
        texture_alignment: attribute(TEXTURE_ALIGNMENT)? as usize,
    };
    let has_pool = has_all && api.version >= POOL_DRIVER && attribute(MEMORY_POOLS_SUPPORTED)? != 0;
    let overlaps = has_all && capability >= OVERLAP_GPU && api.version >= OVERLAP_DRIVER;

    let mut context = PrimaryContext(0);
    // SAFETY: the arguments are a device and a reference.
    unsafe { call!(cuDevicePrimaryCtxRetain(&mut context.0, device)) }?;
    let memory = context.enter(|| {
        let pool = api.pools.as_ref().filter(|_| has_pool).map(|functions| Pool::new(device, functions));
        Memory::new(device, pool.transpose()?, attribute(INTEGRATED)? != 0)
    })?;
    let kernels = Kernels::new(properties.shared_bytes_per_block, api.overlap.as_ref().filter(|_| overlaps));
    Ok(Opened {
        driver: Box::leak(Box::new(Cuda { context, memory, kernels, retired: Default::default() })),
        name: if has_all { name } else { name + " with the fewest features" },
        ordinal: Some(ordinal),
        properties: Some(properties),
    })
}
