"""Threads, forks, and what an import does."""

import inspect
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

import cutone
from homes import assert_same, fetch, picture

PICTURES = [picture(300, 400, seed=seed) for seed in range(8)]


def test_an_import_loads_neither_the_driver_nor_a_framework():
    program = """
import sys, numpy, cutone
cutone.cv2.equalizeHist(numpy.zeros((4, 4), "uint8"))
assert not {"torch", "dask", "xarray", "cv2", "cupy", "jax"} & sys.modules.keys()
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


def run_program(program):
    """A deadlock would take the tests down with it, so such a program gets a process of its own."""
    folder = Path(__file__).parent
    subprocess.run([sys.executable, "-c", program], check=True, cwd=folder, timeout=240)


def test_threads_that_share_a_video_take_turns(device):
    run_program(f"""
from concurrent.futures import ThreadPoolExecutor
import cutone
from homes import picture

frame, video = picture(1024, 1024), cutone.ClaheVideo(smoothing=1)
expected = cutone.clahe_continuous(frame)

def is_right(step):
    if step % 7 == 0:
        video.reset()
    return (cutone.clahe_video(frame, video, device="{device}") == expected).all()

with ThreadPoolExecutor(4) as pool:
    assert all(pool.map(is_right, range(60)))
""")


def test_threads_that_share_an_out_lose_nothing(device):
    image, rounds = PICTURES[0], 200
    scene = cutone.Scene(image.shape, image.dtype, 2, (32, 32))
    once, counts = (cutone.count_tiles(image, (0, 0), scene) for _ in range(2))
    total = np.zeros(image.shape, "int32")

    def add(_):
        cutone.count_tiles(image, (0, 0), scene, out=counts, device=device)
        cutone.add(total, 1, out=total, device=device)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(rounds)))
    assert_same(counts.values, once.values * (rounds + 1))
    assert (total == rounds).all()


def test_trim_frees_scratch_and_opens_no_gpu():
    run_program("""
import resource, numpy, cutone

def resident():
    return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()

image = numpy.arange(512 * 512, dtype="float32").reshape(512, 512)
enhance = lambda: cutone.clahe_continuous(image, 2, (64, 64), bins=4096)
expected, before = enhance(), resident()
cutone.trim()
assert before - resident() > 32 << 20, before - resident()
assert (enhance() == expected).all()
assert "libcuda" not in open("/proc/self/maps").read()
""")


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
