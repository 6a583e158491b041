//! The devices, lent to one test at a time: a test that measures, fills or stalls one would disturb any other.

use std::sync::{Mutex, PoisonError};

use cutone::{Device, MemoryUsage};

fn lend(devices: &[Device], test: impl Fn(&Device)) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    for device in devices {
        println!("on {device}");
        test(device);
    }
}

pub fn on_each_device(test: impl Fn(&Device)) {
    lend(crate::common::devices(), test);
}

/// Fails without a GPU.
#[cfg(feature = "cuda")]
pub fn on_each_gpu(test: impl Fn(&Device)) {
    lend(&[Device::cuda(0).unwrap(), Device::__cuda_with_fewest_features(0).unwrap()], test);
}

pub const SMALL_TWIN_BYTES: usize = 16 << 20;

/// A device of the caller's own, which is cheap to fill.
pub fn small_twin() -> Device {
    Device::__twin(64 << 10, SMALL_TWIN_BYTES)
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
