"""The copying of a graph under new keys, on which every later pass rests."""

import dask.array
import numpy as np
import pytest
import zarr
from dask.core import flatten, get_deps

from chunked import DERIVED, Counted, plain
from cutone._rereading import MEASURED, read_again
from homes import assert_same, picture

IMAGE, CHUNKS = picture(12, 14), ((5, 7), (4, 4, 6))


def older_spelling(array, chunks):
    """Tuples with bare keys, in a list, nested and as an alias."""
    graph = {"whole": (np.copy, array), "alias": "whole", ("older", 0, 0): (np.vstack, [(np.asarray, "alias")])}
    return dask.array.Array(graph, "older", array.shape, array.dtype, shape=array.shape).rechunk(chunks)


def from_zarr(array, chunks):
    return dask.array.from_zarr(zarr.array(array[None], chunks=(1, 5, 5)))[0].rechunk(chunks)


@pytest.mark.parametrize("make", [*DERIVED, older_spelling, from_zarr])
def test_copies_give_the_same_chunks_and_all_wait(make):
    array, events = make(IMAGE, CHUNKS).map_blocks(np.copy), []
    graph, keys = {**array.dask, "go": (events.append, "went")}, list(flatten(array.__dask_keys__()))
    names = read_again(graph, [(keys, ["go"])], "token")
    # No old task may be needed.
    graph = {key: task for key, task in graph.items() if key not in names}
    with dask.callbacks.Callback(pretask=lambda key, *_: events.append(key)):
        found = dask.get(graph, [names[key] for key in keys])
    assert not set(events[: events.index("went")]) & set(names.values())
    for chunk, place in zip(found, np.ndindex(array.numblocks), strict=True):
        assert_same(chunk, array.blocks[place].compute())


def test_data_and_measures_are_not_copied():
    graph = dict(plain(IMAGE, 6).persist().dask)
    assert read_again(graph, [(list(graph), [])], "token") == {}
    graph = {"read": (list,), f"{MEASURED}-1": (len, "read"), "mapped": (max, f"{MEASURED}-1", 2)}
    assert list(read_again(graph, [(["mapped"], [])], "token")) == ["mapped"]


def test_each_group_waits_only_for_its_own():
    array = Counted(IMAGE).lazy((6, 14))
    graph, (top, bottom) = {**array.dask, "a": (int,), "b": (int,)}, flatten(array.__dask_keys__())
    names = read_again(graph, [([top], ["a"]), ([bottom], ["b"])], "token")
    needs = get_deps(graph)[0]
    assert [set().union(*map(needs.get, needs[names[key]])) for key in (top, bottom)] == [{"a"}, {"b"}]


def test_random_numbers_are_drawn_alike_again():
    array = dask.array.random.default_rng().random((8, 8), chunks=4)
    graph, keys = dict(array.dask), list(flatten(array.__dask_keys__()))
    names = read_again(graph, [(keys, [])], "token")
    assert_same(np.array(dask.get(graph, [names[key] for key in keys])), np.array(dask.get(graph, keys)))
