"""Threads, forks, and what an import does."""

import inspect
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import cutone
from homes import assert_same, fetch, picture

PICTURES = [picture(300, 400, seed=seed) for seed in range(8)]


def test_an_import_loads_neither_the_driver_nor_a_framework():
    program = """
import sys, numpy, cutone
cutone.cv2.equalizeHist(numpy.zeros((4, 4), "uint8"))
assert not {"torch", "dask", "cv2", "cupy", "jax"} & sys.modules.keys()
assert "libcuda" not in open("/proc/self/maps").read()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_every_public_name_is_documented():
    for module in (cutone, cutone.cv2, cutone.torch):
        assert all(getattr(module, name).__doc__ for name in module.__all__)
    assert {name for name, value in vars(cutone).items() if inspect.isfunction(value) and name[0] != "_"} <= {
        *cutone.__all__
    }


def test_threads(home):
    def enhance(image):
        return [fetch(cutone.clahe(home.put(image), **home.options)) for _ in range(20)]

    with ThreadPoolExecutor(len(PICTURES)) as pool:
        for image, results in zip(PICTURES, pool.map(enhance, PICTURES), strict=True):
            assert all((result == cutone.clahe(image)).all() for result in results)


def test_other_threads_run_during_a_call():
    image, is_released, interval = picture(2000, 2000), threading.Event(), sys.getswitchinterval()
    out, gate = image.copy(), threading.Lock()
    gate.acquire()
    other = threading.Thread(target=lambda: (gate.acquire(), is_released.set()))
    other.start()
    # This thread now keeps the GIL until it gives it up.
    sys.setswitchinterval(1000)
    try:
        gate.release()
        assert any(cutone.clahe(image, out=out) is out and is_released.is_set() for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        other.join()


class Enhanced(torch.utils.data.Dataset):
    def __len__(self):
        return len(PICTURES)

    def __getitem__(self, index):
        return cutone.clahe(PICTURES[index])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_data_loader_after_use_in_the_parent():
    expected = [cutone.clahe(image) for image in PICTURES]
    loader = torch.utils.data.DataLoader(Enhanced(), None, num_workers=2, multiprocessing_context="fork", timeout=60)
    for found, wanted in zip(loader, expected, strict=True):
        assert_same(found, wanted)


def on_the_gpu():
    return cutone.clahe(PICTURES[0], device="cuda")


@pytest.mark.gpu
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_gpu_after_a_fork_and_after_a_spawn():
    expected = on_the_gpu()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        with pytest.raises(cutone.DeviceError, match="spawn"):
            pool.apply_async(on_the_gpu).get(60)
        assert_same(pool.apply_async(cutone.clahe, [PICTURES[0]]).get(60), expected)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert_same(pool.apply_async(on_the_gpu).get(60), expected)
