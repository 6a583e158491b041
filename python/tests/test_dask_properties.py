"""Every function on a Dask array gives the result of the call on the whole."""

import pytest

from chunked import Case, in_this_thread


@pytest.mark.parametrize("seed", range(22))
def test_any_type_layout_and_chunks(seed):
    Case(seed).check(in_this_thread)


@pytest.mark.parametrize("seed", [0, 1, 2, 6, 14])
def test_chunks_of_one_sample(seed):
    case = Case(seed, longest=3)
    case.check(in_this_thread, tuple((1,) * size for size in case.image.shape))


@pytest.mark.gpu
@pytest.mark.parametrize("seed", range(22))
def test_chunks_of_cupy(seed):
    import cupy

    Case(seed).check(in_this_thread, put=cupy.asarray)


@pytest.mark.gpu
@pytest.mark.parametrize("seed", range(22))
def test_chunks_of_numpy_sent_to_the_gpu(seed):
    Case(seed).check(lambda result: result.compute(scheduler="threads"), device="cuda")
