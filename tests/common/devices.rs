//! The devices that tests run on.

use std::sync::{Mutex, PoisonError};

use cutone::{Device, MemoryUsage, Stream};
use cutone_kernels::abi::Grid;

/// Every back end in the build, or those whose label contains `CUTONE_TEST_DEVICES`. In a build for GPUs, a
/// missing one fails the test.
///
/// Each thread has twins of its own, so that the order of their work does not depend on other tests.
pub fn all() -> Vec<Device> {
    thread_local!(static DEVICES: Vec<Device> = chosen_devices());
    DEVICES.with(Vec::clone)
}

fn chosen_devices() -> Vec<Device> {
    let mut devices =
        vec![Device::cpu(), Device::__twin(227 << 10, 1 << 34), Device::__twin(64 << 10, 1 << 34)];
    #[cfg(feature = "__gpu")]
    devices.extend(gpus());
    let wanted = std::env::var("CUTONE_TEST_DEVICES").unwrap_or_default();
    devices.retain(|device| device.to_string().contains(&wanted));
    assert!(!devices.is_empty(), "no device's label contains {wanted:?}");
    devices
}

#[cfg(feature = "__gpu")]
fn gpus() -> [Device; 2] {
    [Device::cuda(0).unwrap(), Device::__cuda_with_fewest_features(0).unwrap()]
}

/// A new stream on [`all`] devices.
pub fn streams() -> impl Iterator<Item = Stream> {
    all().into_iter().map(|device| device.stream().unwrap())
}

/// Those that are not twins. The CPU stands in if only twins were chosen, so that no test passes by skipping.
pub fn fast() -> Vec<Device> {
    let fast: Vec<_> = all().into_iter().filter(|device| !is_twin(device)).collect();
    if fast.is_empty() { vec![Device::cpu()] } else { fast }
}

/// A twin that no other test uses.
pub fn private_twin(memory_bytes: usize) -> Device {
    Device::__twin(64 << 10, memory_bytes)
}

/// The kernels that `work` launches on a private twin, for a test to prove that it has met its branch.
pub fn launches_on_twin(work: impl FnOnce(&Device)) -> Vec<(&'static str, Grid)> {
    let twin = private_twin(1 << 30);
    twin.stream().unwrap().__twin().unwrap().launches(|| work(&twin))
}

pub const SMALL_TWIN_BYTES: usize = 16 << 20;

/// A private twin that is cheap to fill.
pub fn small_twin() -> Device {
    private_twin(SMALL_TWIN_BYTES)
}

/// Runs one such test at a time, since a test that measures, fills or stalls a device would disturb any other.
pub fn lend(devices: &[Device], test: impl Fn(&Device)) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    for device in devices {
        println!("on {device}");
        test(device);
    }
}

pub fn on_each_device(test: impl Fn(&Device)) {
    lend(&all(), test);
}

/// Fails without a GPU.
#[cfg(feature = "__gpu")]
pub fn on_each_gpu(test: impl Fn(&Device)) {
    lend(&gpus(), test);
}

pub fn is_gpu(device: &Device) -> bool {
    device.cuda_ordinal().is_some()
}

pub fn is_twin(device: &Device) -> bool {
    !is_gpu(device) && *device != Device::cpu()
}

/// Such a GPU waits whenever it frees memory.
pub fn lacks_pool(device: &Device) -> bool {
    device.cuda_ordinal().is_some_and(|ordinal| *device != Device::cuda(ordinal).unwrap())
}

pub fn usage_after_trim(device: &Device) -> MemoryUsage {
    device.trim().unwrap();
    device.memory_usage().unwrap()
}
