//! Drivers that are missing, old or failing. A process loads one driver, so each test runs again in its own.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{self, Command};
use std::{env, fs};

use cutone::{Device, Error, RawImage};
use libloading::Library;

use crate::common::assert_says;
use crate::driver::refusal;

const TEST_IN_CHILD: &str = "CUTONE_TEST_IN_CHILD";
const LIBRARY: &str = "libcuda.so.1";

fn is_child() -> bool {
    env::var_os(TEST_IN_CHILD).is_some()
}

fn rerun(test: &str, variable: &str, value: impl AsRef<OsStr>) {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", &format!("other_drivers::{test}")]).env(TEST_IN_CHILD, test).env(variable, value);
    let output = child.output().unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && report.contains(" 1 passed"), "{}:\n{report}", output.status);
}

/// Runs the test again with the driver that `build` writes.
fn rerun_with_driver(test: &str, build: impl FnOnce(&Path)) {
    let folder = env::temp_dir().join(format!("cutone-{test}-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    build(&folder.join(LIBRARY));
    rerun(test, "LD_LIBRARY_PATH", &folder);
    fs::remove_dir_all(folder).unwrap();
}

/// The variables of `mock_driver.c`.
struct Mock(Library);

impl Mock {
    fn variable(&self, name: &str) -> *mut i32 {
        // SAFETY: the mock's variables are all `int`.
        *unsafe { self.0.get(name) }.unwrap()
    }

    fn set(&self, name: &str, value: i32) {
        // SAFETY: one thread uses the mock.
        unsafe { self.variable(name).write(value) };
    }

    fn get<const N: usize>(&self, names: [&str; N]) -> [i32; N] {
        // SAFETY: one thread uses the mock.
        names.map(|name| unsafe { self.variable(name).read() })
    }
}

fn with_mock(test: &str, check: impl FnOnce(&Mock)) {
    if is_child() {
        // SAFETY: the mock has no initialisers.
        return check(&Mock(unsafe { Library::new(LIBRARY) }.unwrap()));
    }
    rerun_with_driver(test, |library| {
        let source = library.with_extension("c");
        fs::write(&source, include_str!("mock_driver.c")).unwrap();
        let compiled = Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([library, &source]).status();
        assert!(compiled.expect("the mock needs `cc`").success());
    });
}

#[cfg(not(feature = "cuda"))]
#[test]
fn without_a_driver_the_program_starts_and_says_why() {
    if !is_child() {
        // An empty file hides a real driver, if there is one.
        let empty = |library: &Path| fs::write(library, "").unwrap();
        return rerun_with_driver("without_a_driver_the_program_starts_and_says_why", empty);
    }
    let error = refusal();
    assert!(matches!(error, Error::NoGpu { .. }), "{error:?}");
    assert_says(&error, &["libcuda.so.1, cannot be loaded", "Device::cpu()"]);
}

#[test]
fn a_hidden_gpu_names_the_variable() {
    if !is_child() {
        return rerun("a_hidden_gpu_names_the_variable", "CUDA_VISIBLE_DEVICES", "-1");
    }
    let error = refusal();
    assert!(matches!(error, Error::NoGpu { .. }), "{error:?}");
    assert_says(&error, &["nvidia-smi", "CUDA_VISIBLE_DEVICES", "Device::cpu()"]);
}

#[test]
fn an_old_driver_asks_for_an_update() {
    with_mock("an_old_driver_asks_for_an_update", |mock| {
        mock.set("version", 10_020);
        let error = refusal();
        assert!(matches!(error, Error::DriverTooOld { found: (10, 2), .. }), "{error:?}");
        assert_says(&error, &["CUDA 10.2", "update the NVIDIA driver"]);
    });
}

#[test]
fn a_gpu_that_is_too_old_is_not_counted() {
    with_mock("a_gpu_that_is_too_old_is_not_counted", |mock| {
        mock.set("old_gpus", 1);
        let error = refusal();
        assert!(matches!(error, Error::GpuTooOld { found: (6, 0), .. }), "{error:?}");
        mock.set("gpus", 2);
        assert_eq!((Device::cuda_count(), Device::best().cuda_ordinal()), (1, Some(1)));
    });
}

#[test]
fn memory_that_the_driver_does_not_know_is_adopted_only_during_a_capture() {
    const INVALID_VALUE: i32 = 1;
    with_mock("memory_that_the_driver_does_not_know_is_adopted_only_during_a_capture", |mock| {
        let stream = Device::cuda(0).unwrap().stream().unwrap();
        // SAFETY: the mock runs nothing, so no memory is touched.
        let adopt = |address| unsafe { stream.adopt_image::<u8>(RawImage::new(address, (8, 8), 8)) };
        mock.set("pointer_result", INVALID_VALUE);
        assert_says(&adopt(4096).unwrap_err(), &["is not memory of GPU 0"]);
        mock.set("capture_status", 1);
        adopt(4096).unwrap();
        assert_says(&adopt(0).unwrap_err(), &["is not memory of GPU 0"]);
        mock.set("pointer_result", 0);
        mock.set("pointer_device", 1);
        assert_says(&adopt(4096).unwrap_err(), &["is not memory of GPU 0"]);
    });
}

#[test]
fn a_fault_that_cust_does_not_know_never_reaches_it() {
    with_mock("a_fault_that_cust_does_not_know_never_reaches_it", |mock| {
        let stream = Device::cuda(0).unwrap().stream().unwrap();
        let mut image = stream.zeros::<u8>((8, 8)).unwrap();
        for fault in [226, 721, 810] {
            mock.set("module_result", fault);
            let error = stream.bitwise_not_in_place(&mut image).unwrap_err();
            assert!(matches!(error, Error::DeviceFault { code, .. } if code == fault as u32), "{error:?}");
        }
        mock.set("module_result", 0);
        stream.bitwise_not_in_place(&mut image).unwrap();
        assert_eq!(mock.get(["failures_through_cust", "launches"]), [0, 1]);
    });
}

const ALLOCATIONS_AND_FREES: [&str; 4] =
    ["pool_allocations", "pool_frees", "plain_allocations", "plain_frees"];
const OUT_OF_MEMORY: i32 = 2;

#[test]
fn a_driver_with_unsafe_pools_gets_plain_allocations() {
    with_mock("a_driver_with_unsafe_pools_gets_plain_allocations", |mock| {
        mock.set("version", 11_040);
        Device::cuda(0).unwrap().stream().unwrap().zeros::<u8>((8, 8)).unwrap();
        assert_eq!(mock.get(ALLOCATIONS_AND_FREES), [0, 0, 1, 1]);
    });
}

#[test]
fn an_integrated_gpu_goes_on_where_its_pool_ends() {
    with_mock("an_integrated_gpu_goes_on_where_its_pool_ends", |mock| {
        mock.set("is_integrated", 1);
        let stream = Device::cuda(0).unwrap().stream().unwrap();
        let pooled = stream.zeros::<u8>((8, 8)).unwrap();
        mock.set("pool_result", OUT_OF_MEMORY);
        drop((stream.zeros::<u8>((8, 8)).unwrap(), pooled));
        assert_eq!(mock.get(ALLOCATIONS_AND_FREES), [1, 1, 1, 1]);
    });
}

#[test]
fn the_legacy_stream_launches_nothing_during_another_streams_capture() {
    const CAPTURE_IMPLICIT: i32 = 906;
    with_mock("the_legacy_stream_launches_nothing_during_another_streams_capture", |mock| {
        // SAFETY: the legacy stream lasts for good.
        let legacy = unsafe { Device::cuda(0).unwrap().adopt_stream(std::ptr::null_mut()) }.unwrap();
        let mut image = legacy.zeros::<u8>((8, 8)).unwrap();
        legacy.bitwise_not_in_place(&mut image).unwrap();
        mock.set("capture_result", CAPTURE_IMPLICIT);
        assert_says(
            &legacy.bitwise_not_in_place(&mut image).unwrap_err(),
            &["legacy default stream", "captured"],
        );
        assert_eq!(mock.get(["launches"]), [1]);
    });
}
