import os
import subprocess
import sys
import weakref
from pathlib import Path

import dask.array
import numpy as np
import pytest
import torch
import zarr
from dask.callbacks import Callback
from dask.sizeof import sizeof
from distributed import Client, LocalCluster

import cutone
from chunked import DERIVED, Case, Counted, in_this_thread, plain
from cutone import _chunk_tasks
from homes import assert_same, picture

GRAY, RGB = picture(40, 50), picture(40, 50, 3)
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


@pytest.mark.parametrize("seed", [0, 2])
def test_every_function_on_a_cluster(seed, client):
    Case(seed).check(lambda result: client.compute(result).result())


def test_a_worker_that_ends_midway_costs_only_time(client, tmp_path):
    def load(chunk, block_id):
        # The second reading of this chunk, when the first pass is over
        if block_id == (1, 1):
            with Path(tmp_path, "readings").open("a") as readings:
                readings.write("+")
            if Path(tmp_path, "readings").read_text() == "++":
                os._exit(1)
        return chunk

    before = set(client.run(os.getpid).values())
    result = cutone.clahe_continuous(plain(FLOATS, 30).map_blocks(load, meta=FLOATS)[3:].rechunk(40))
    assert_same(client.compute(result).result(), cutone.clahe_continuous(FLOATS[3:]))
    client.wait_for_workers(2)
    assert len(before - set(client.run(os.getpid).values())) == 1


def test_chunks_that_a_cluster_holds_or_shuffles(client):
    held = client.persist(plain(GRAY, 16) + 0)
    scattered = dask.array.from_delayed(client.scatter(GRAY), GRAY.shape, GRAY.dtype)
    shuffled = (plain(GRAY, (4, 50)) + 0).rechunk((40, 5), method="p2p")
    for array in (held, held[::-1][::-1], scattered.rechunk(16), shuffled):
        assert_same(client.compute(cutone.clahe_continuous(array)).result(), cutone.clahe_continuous(GRAY))


@pytest.mark.parametrize("make", DERIVED)
def test_derived_arrays_and_results_as_sources(make):
    found = cutone.dask.clahe(cutone.dask.clahe(make(GRAY, ((15, 25), (20, 30))))[5:], 3)
    assert_same(found.compute(), cutone.clahe(cutone.clahe(GRAY)[5:], 3))


def test_a_slice_of_a_zarr_array():
    stored = zarr.array(np.stack([GRAY, ~GRAY]), chunks=(1, 16, 16))
    assert_same(cutone.dask.clahe(dask.array.from_zarr(stored)[0]).compute(), cutone.clahe(GRAY))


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


@pytest.mark.parametrize("dtype", ["uint16", "float32"])
@pytest.mark.parametrize("ordinary", [2, 3, 4])
def test_the_own_range_of_very_few_samples(dtype, ordinary):
    image = np.array([[*range(7000, 7001 + ordinary), 9000]], dtype)
    found = cutone.clahe_continuous(dask.array.from_array(image, 2), 2, (1, 1)).compute(scheduler="synchronous")
    assert_same(found, cutone.clahe_continuous(image, 2, (1, 1), range=(7000, 9000 if ordinary < 4 else 7004)))


def test_masked_chunks():
    image = np.ma.masked_greater(picture(101, 153, dtype="int16"), 2500)
    found = cutone.dask.clahe_continuous(dask.array.from_array(image, CHUNKS, asarray=False)).compute()
    assert_same(found.mask, image.mask)
    assert_same(found.data, cutone.clahe_continuous(image).data)


def test_masked_chunks_in_measures_references_and_arithmetic():
    image = np.ma.masked_greater(picture(40, 50, 3, dtype="int16"), 2500)
    lazy = plain(image, (16, 30, 1))
    assert_same(cutone.percentiles(lazy, [50, 100]).compute(), cutone.percentiles(image, [50, 100]))
    assert_same(cutone.match_histogram(image.data, lazy).compute(), cutone.match_histogram(image.data, image))
    for function in (
        lambda each: cutone.add(image.data, each),
        lambda each: cutone.clahe_continuous(each, color="lab"),
    ):
        found, expected = function(lazy).compute(), function(image)
        assert_same(found.mask, expected.mask)
        assert_same(found.data, expected.data)


def test_bands_are_not_taken_for_alpha_nor_alpha_for_a_band():
    for image, chunks in [
        (picture(20, 30, 8), (8, 30, 4)),
        (picture(20, 30, 8), (20, 30, 4)),
        (RGB[..., [0, 1, 2, 0]], 2),
    ]:
        for function in (cutone.stretch, cutone.equalize_hist, cutone.clahe):
            assert_same(function(plain(image, chunks), layout="HWC").compute(), function(image, layout="HWC"))


def test_functions_of_channels_planes_and_counts():
    lazy, planes = plain(RGB, (16, 30, 2)), cutone.to_planar(RGB)
    channels = cutone.split(lazy)
    assert_same(channels[1].compute(), RGB[..., 1])
    assert_same(cutone.merge([RGB[..., 0], channels[1], channels[2].rechunk(7)]).compute(), RGB)
    assert_same(cutone.from_planar(plain(planes, (2, 16, 30))).compute(), RGB)
    plane = picture(40, 50, dtype="float32") / 2000
    assert_same(cutone.divide_by_plane(lazy, plain(plane, 9)).compute(), cutone.divide_by_plane(RGB, plane))
    assert_same(cutone.otsu_from_histogram(cutone.calc_hist(lazy).rechunk(100)).compute(), cutone.otsu_threshold(RGB))
    assert_same(cutone.subtract(lazy, lazy.min()).compute(), RGB - RGB.min())
    assert_same(cutone.subtract(255, lazy).compute(), ~RGB)


def test_operands_of_other_kinds_and_a_source_in_memory():
    expected = cutone.clahe(GRAY, mask=GRAY > 100)
    assert_same(cutone.clahe(plain(GRAY, 16), mask=torch.from_numpy(GRAY > 100)).compute(), expected)
    assert_same(cutone.clahe(GRAY, mask=plain(GRAY, 16) > 100).compute(), expected)


def test_a_list_and_an_empty_batch():
    found = cutone.clahe([plain(GRAY, 16), plain(GRAY[:9], 5)], [1.5, 3.0])
    for each, expected in zip(found, cutone.clahe([GRAY, GRAY[:9]], [1.5, 3.0]), strict=True):
        assert_same(each.compute(), expected)
    empty = np.zeros((0, 40, 50), "uint8")
    for function in (cutone.stretch, cutone.statistics):
        assert_same(function(plain(empty, 16), layout="NHW").compute(), function(empty, layout="NHW"))


def test_a_picture_of_more_samples_than_int32_counts():
    huge = dask.array.zeros((2**17, 2**16), dtype="uint8", chunks=2**14)
    assert cutone.calc_hist(huge).dtype == "int64"
    assert cutone.stretch(huge).chunks == huge.chunks


@pytest.mark.parametrize(
    ("function", "dtype", "readings"),
    [
        (cutone.bitwise_not, "uint8", 1),
        (cutone.statistics, "uint8", 1),
        (cutone.clahe, "uint8", 2),
        (cutone.stretch, "uint16", 2),
        (lambda array: cutone.threshold(array, cutone.otsu_threshold(array)), "uint8", 2),
        (lambda array: cutone.clahe(cutone.clahe(cutone.clahe(array))), "uint8", 4),
    ],
)
def test_nothing_is_read_while_building_and_then_once_in_each_pass(function, dtype, readings):
    store = Counted(picture(40, 50, dtype=dtype))
    result = function(store.lazy(10))
    assert not store.reads
    in_this_thread(result)
    assert list(store.reads.values()) == [readings] * 20


@pytest.mark.parametrize(
    "function",
    [
        cutone.clahe_continuous,
        # Unless it is reduced, Dask holds 37 chunks of this rechunking even to add 1.
        lambda array: cutone.stretch(dask.array.asarray(array)[3:].rechunk(20)).sum(),
        lambda array: cutone.stretch(array, range=cutone.tone_range(array)),
        lambda array: cutone.equalize_hist(array, mask=cutone.threshold(array, cutone.otsu_threshold(array))),
        lambda array: cutone.match_histogram(array, array[::-1]),
    ],
)
def test_no_chunk_waits_in_memory_for_a_later_pass(function):
    living, most = weakref.WeakValueDictionary(), []

    def load(block_id):
        living[len(most)] = chunk = picture(16, 16, seed=block_id[0])
        most.append(len(living))
        return chunk

    array = dask.array.map_blocks(load, chunks=((16,) * 50, (16,) * 2), meta=np.empty((0, 0), "uint8"))
    whole = np.block([[picture(16, 16, seed=row)] * 2 for row in range(50)])
    assert_same(in_this_thread(function(array)), np.asarray(function(whole)))
    assert max(most) <= 20


def test_a_measure_holds_under_half_a_row_of_a_rechunked_scene():
    held = []

    def note(_key, _result, _graph, state, _worker):
        held.append(sum(each.size for each in state["cache"].values() if isinstance(each, np.ndarray)))

    # Dask breaks ties by hashes, which moves the peak of a square scene by a factor of two.
    scene = dask.array.random.default_rng(0).integers(0, 255, (160, 640), "uint8", chunks=16)
    with Callback(posttask=note):
        in_this_thread(cutone.statistics(scene[5:, 7:].rechunk(12)))
    assert 0 < max(held) < 16 * 640 // 2


def test_an_empty_batch_that_shares_a_range_stays_empty():
    empty = np.empty((0, 8, 8), "uint8")
    assert_same(cutone.stretch(dask.array.from_array(empty, 4), layout="NHW", joint_frames=True).compute(), empty)


def test_one_picture_of_a_batch_reads_no_other():
    store = Counted(picture(5, 40, 50))
    found = cutone.clahe(store.lazy((1, 20, 25)), layout="NHW")[3]
    assert_same(found.compute(), cutone.clahe(store.array[3]))
    assert list(store.reads.values()) == [2] * 4


def graph_size(array):
    """Its tasks and the links between them."""
    return sum(1 + len(inputs) for inputs in array.dask.get_all_dependencies().values())


@pytest.mark.parametrize(
    "function", [cutone.clahe_continuous, lambda array: cutone.match_histogram(array, array[:, 1:])]
)
def test_the_graph_grows_linearly_with_the_chunks(function):
    small, large = (function(dask.array.ones((rows * 4, 100), dtype="uint8", chunks=4)[1:]) for rows in (10, 100))
    assert graph_size(large) <= 10.1 * graph_size(small)


def test_a_chain_does_not_repeat_earlier_passes():
    array, sizes = Counted(FLOATS).lazy(40), []
    for _ in range(6):
        sizes.append(graph_size(array := cutone.stretch(array)))
    # Each link maps its chunks through those before it, which adds the same for each.
    assert len(set(np.diff(sizes, 2)[1:])) == 1


def test_equal_calls_have_equal_keys_in_any_process():
    code = """
import cutone, dask.array, dask.tokenize, numpy as np
image = np.arange(2000, dtype="float32").reshape(40, 50)
array = dask.array.from_array(image, 16)[3:].rechunk(20)
result = cutone.match_histogram(cutone.clahe_continuous(array, mask=image[3:] > 9), array)
print(dask.tokenize.tokenize(sorted(map(str, result.dask))))
"""
    runs = ({"args": [sys.executable, "-c", code], "env": {**os.environ, "PYTHONHASHSEED": seed}} for seed in "12")
    assert len({subprocess.check_output(**run) for run in runs}) == 1
    array = plain(GRAY, 16)
    calls = [{}, {"clip_limit": 3}, {"mask": GRAY > 99}, {"mask": GRAY > 100}, {"layout": "WH"}, {"device": "cuda"}]
    assert len({cutone.clahe(array, **settings).name for settings in calls * 2}) == len(calls)


def test_dask_knows_the_size_of_counts_and_tables():
    counts = cutone.count_tiles(GRAY.astype("uint16"), (0, 0), cutone.Scene(GRAY.shape, "uint16", 2))
    for stage in (counts, cutone.tile_tables(counts)):
        assert stage.values.nbytes <= sizeof(stage) < stage.values.nbytes + 1000


def test_bad_input_is_refused_before_anything_is_computed():
    store = Counted(GRAY)
    array = store.lazy(16)
    for error, cause, call in [
        (ValueError, "layout", lambda: cutone.dask.clahe(array[None])),
        (ValueError, "known sizes", lambda: cutone.dask.clahe(array[array[:, 0] > 0])),
        (ValueError, "`mask` needs chunks of known", lambda: cutone.clahe(GRAY, mask=array[array[:, 0] > 0])),
        (TypeError, "float32", lambda: cutone.dask.clahe(array.astype("float32"))),
        (ValueError, "range", lambda: cutone.dask.clahe_continuous(array, range=(3, 1))),
        (TypeError, "Dask array is needed", lambda: cutone.dask.clahe(GRAY)),
        (ValueError, "percentile", lambda: cutone.stretch(array, 90, 10)),
        (ValueError, "mask", lambda: cutone.statistics(array, mask=array[1:])),
        (ValueError, "`device` is 'gpu'", lambda: cutone.clahe(array, device="gpu")),
        (TypeError, "video.*in order", lambda: cutone.clahe_video(array, cutone.ClaheVideo())),
        (TypeError, "no `out`", lambda: cutone.clahe(array, out=GRAY.copy())),
        (TypeError, "no `out`", lambda: cutone.clahe(GRAY, out=array)),
        (TypeError, "no `stream`", lambda: cutone.clahe(array, stream=0)),
        (TypeError, "in place", lambda: cutone.fill(array, 3)),
        (TypeError, "patch", lambda: cutone.count_tiles(array, (0, 0), cutone.Scene(GRAY.shape, "uint8", 2))),
    ]:
        with pytest.raises(error, match=cause):
            call()
    assert not store.reads


def test_query_planning_is_refused_with_the_reason():
    code = "import cutone, dask.array; cutone.clahe(dask.array.ones((9, 9), dtype='uint8'))"
    environment = {**os.environ, "DASK_ARRAY__QUERY_PLANNING": "True"}
    ended = subprocess.run([sys.executable, "-c", code], env=environment, text=True, capture_output=True, check=False)
    assert "ValueError: Dask's `array.query-planning` is on" in ended.stderr


@pytest.mark.gpu
@pytest.mark.parametrize(("function", "used"), [(cutone.dask.clahe, "cuda"), (cutone.clahe, None)])
def test_a_worker_takes_its_gpu_only_for_cutone_dask(function, used, monkeypatch):
    image, devices, run = picture(101, 153), set(), _chunk_tasks._no_data.run
    monkeypatch.setattr(
        _chunk_tasks._no_data, "run", lambda call, marks: devices.add(call.options.get("device")) or run(call, marks)
    )
    assert_same(function(dask.array.from_array(image, CHUNKS)).compute(), cutone.clahe(image))
    assert devices == {used}


@pytest.mark.gpu
def test_chunks_of_cupy_stay_on_the_gpu():
    import cupy

    found = cutone.dask.clahe_continuous(dask.array.from_array(cupy.array(FLOATS), CHUNKS, asarray=False)).compute()
    assert isinstance(found, cupy.ndarray)
    assert_same(found, cutone.clahe_continuous(FLOATS))
