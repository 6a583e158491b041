import dask.array
import numpy as np
import pytest
from distributed import Client, LocalCluster

import cutone
from homes import assert_same, picture

CHUNKS = ((40, 0, 3, 58), (70, 70, 13))
FLOATS = picture(101, 153, dtype="float32")
FLOATS[:40, :70] = np.nan
STUCK = picture(101, 153, dtype="int32") + 2**30
STUCK[:, 7], STUCK[50, 80:82], STUCK[90, 150] = -9999, (2**31 - 1, 2**31 - 9), 0


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.mark.parametrize(
    ("name", "image", "settings"),
    [
        ("clahe", picture(101, 153), {}),
        ("clahe", picture(101, 153, dtype="uint16").astype(">u2"), {"bits": 12}),
        ("clahe_continuous", picture(101, 153, dtype="int16"), {"range": (500, 3000), "bins": 64}),
        ("clahe_continuous", FLOATS, {"dtype": "uint8"}),
        ("clahe_continuous", STUCK, {"keep_alpha": False}),
        ("clahe_continuous", np.full((101, 153), 9, "uint16"), {}),
        ("clahe_continuous", np.full((101, 153), np.nan, "float32"), {}),
    ],
)
def test_two_worker_processes_give_the_bytes_of_the_whole(name, image, settings, client, device):
    enhanced = getattr(cutone.dask, name)(dask.array.from_array(image, CHUNKS), 2, (5, 3), **settings, device=device)
    expected = getattr(cutone, name)(image, 2, (5, 3), **settings)
    assert (enhanced.dtype, enhanced.chunks) == (expected.dtype, CHUNKS)
    assert_same(client.compute(enhanced).result(), expected)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint32", "int64", "float16", "float32", "float64"])
def test_the_own_range_is_that_of_the_whole(dtype):
    for seed in range(12):
        random = np.random.default_rng(seed)
        image = random.normal(60, [0.3, 5][seed % 2], random.integers(1, 260, 2)).astype(dtype)
        # About as many as the percentiles leave out, near and far, and some of them equal
        outliers = random.choice([0, 1, 35, 45, 75, 85, 95, 254, 255], random.integers(0, 16))
        image.flat[random.integers(0, image.size, len(outliers))] = outliers
        if dtype.startswith("float"):
            image.flat[random.integers(0, image.size, 4)] = np.nan, np.inf, -np.inf, -0.0
        chunked = dask.array.from_array(image, tuple(random.integers(50, 200, 2)))
        found = cutone.dask.clahe_continuous(chunked, 2, (2, 2), dtype="float32").compute(scheduler="synchronous")
        assert_same(found, cutone.clahe_continuous(image, 2, (2, 2), dtype="float32"), seed)


def test_masked_chunks():
    image = np.ma.masked_greater(picture(101, 153, dtype="int16"), 2500)
    found = cutone.dask.clahe_continuous(dask.array.from_array(image, CHUNKS, asarray=False)).compute()
    assert_same(found.mask, image.mask)
    assert_same(found.data, cutone.clahe_continuous(image).data)


def test_no_chunk_waits_in_memory_for_the_tables():
    events = []

    def load(block_id):
        events.append("load")
        return picture(16, 16, seed=block_id[0])

    array = dask.array.map_blocks(load, chunks=((16,) * 5, (16,) * 4), meta=np.empty((0, 0), "uint8"))
    enhanced = cutone.dask.clahe(array)
    assert not events
    with dask.callbacks.Callback(pretask=lambda key, *_: events.append(str(key))):
        found = enhanced.compute(scheduler="synchronous")
    made_tables = next(index for index, event in enumerate(events) if event.startswith("tile_tables"))
    assert (events[:made_tables].count("load"), events[made_tables:].count("load")) == (20, 20)
    assert_same(found, cutone.clahe(array.compute()))


def test_bad_input_is_refused_before_anything_is_computed():
    array = dask.array.zeros((40, 50), dtype="uint8", chunks=16)
    for error, cause, call in [
        (ValueError, "two axes", lambda: cutone.dask.clahe(array[None])),
        (ValueError, "known sizes", lambda: cutone.dask.clahe(array[array[:, 0] > 0])),
        (TypeError, "float32", lambda: cutone.dask.clahe(array.astype("float32"))),
        (ValueError, "range", lambda: cutone.dask.clahe_continuous(array, range=(3, 1))),
    ]:
        with pytest.raises(error, match=cause):
            call()


@pytest.mark.gpu
def test_a_worker_takes_its_gpu(monkeypatch):
    image, devices, count = picture(101, 153), set(), cutone.count_tiles
    monkeypatch.setattr(
        cutone, "count_tiles", lambda *place, device: devices.add(device) or count(*place, device=device)
    )
    assert_same(cutone.dask.clahe(dask.array.from_array(image, CHUNKS)).compute(), cutone.clahe(image))
    assert devices == {"cuda"}


@pytest.mark.gpu
def test_chunks_of_cupy_stay_on_the_gpu():
    import cupy

    found = cutone.dask.clahe_continuous(dask.array.from_array(cupy.array(FLOATS), CHUNKS, asarray=False)).compute()
    assert isinstance(found, cupy.ndarray)
    assert_same(found, cutone.clahe_continuous(FLOATS))
