"""Order and lifetimes on a GPU."""

import os
import resource
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest
import torch

import cutone
from homes import Bare, assert_same, picture, tensor

pytestmark = pytest.mark.gpu

IMAGE = picture(600, 800)
EXPECTED = cutone.clahe(IMAGE)


def stall(stream):
    """Keeps a stream of PyTorch or CuPy busy for about half a second."""
    with torch.cuda.stream(stream if isinstance(stream, torch.Stream) else torch.cuda.ExternalStream(stream.ptr)):
        torch.cuda._sleep(10**9)


def test_a_side_stream_of_torch_behind_a_long_kernel():
    image, side = tensor(IMAGE, "cuda"), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        late = cutone.clahe(torch.zeros_like(image)).clone()
        stall(side)
        found = cutone.clahe(late.copy_(image)).clone()
        assert not side.query()
        assert_same(found, EXPECTED)


def test_a_side_stream_of_cupy_behind_a_long_kernel():
    cupy = import_module("cupy")
    image, side = cupy.array(IMAGE), cupy.cuda.Stream(non_blocking=True)
    cupy.cuda.Device().synchronize()
    with side:
        late = cutone.clahe(cupy.zeros_like(image)).copy()
        stall(side)
        late[...] = image
        found = cutone.clahe(late).copy()
        assert not side.done
        assert_same(found, EXPECTED)


def test_the_per_thread_stream_of_cupy():
    cupy = import_module("cupy")
    with cupy.cuda.Stream.ptds as stream:
        image = cupy.array(IMAGE)
        assert_same(cutone.clahe(image), EXPECTED)
        assert_same(cutone.clahe(image, stream=stream), EXPECTED)


def test_jax_behind_a_long_computation():
    jax = import_module("jax")
    slowly = jax.jit(lambda image, rounds: jax.lax.fori_loop(0, rounds, lambda _, value: value * 3 + 2, image))
    # After any multiple of 256 rounds, each byte is back at its value.
    assert_same(cutone.clahe(slowly(jax.numpy.asarray(IMAGE), 256 * 40)) + 0, EXPECTED)


@pytest.mark.parametrize("as_argument", [lambda stream: stream, lambda stream: stream.cuda_stream])
@pytest.mark.parametrize("is_transposed", [False, True])
def test_a_given_stream_follows_the_current_one_and_holds_its_input(as_argument, is_transposed):
    image, given = tensor(IMAGE, "cuda"), torch.cuda.Stream()
    late = torch.zeros_like(image.T.contiguous().T if is_transposed else image)
    stall(torch.cuda.current_stream())
    stall(given)
    stall(given)
    found = cutone.clahe(late.copy_(image), stream=as_argument(given))
    del late
    others = [torch.zeros_like(image) for _ in range(4)]
    given.synchronize()
    assert_same(found, EXPECTED)
    assert not any(other.any() for other in others)


def test_calls_on_planes_keep_their_place_on_a_given_stream():
    planes, given = tensor(picture(3, 300, 400), "cuda"), torch.cuda.Stream()

    def steps(image, **options):
        enhanced = cutone.clahe(image, layout="CHW", **options)
        return cutone.bitwise_not(
            cutone.convert_color(enhanced, "rgb", "lab", layout="CHW", **options), layout="CHW", **options
        )

    steps(torch.zeros_like(planes), stream=given)
    stall(given)
    found = steps(planes, stream=given)
    assert not given.query()
    given.synchronize()
    assert_same(found, steps(planes.cpu()))


def test_a_given_stream_may_be_dropped():
    cupy = import_module("cupy")
    # More than the package keeps.
    for _ in range(40):
        assert_same(cutone.clahe(IMAGE, device="cuda", stream=cupy.cuda.Stream()), EXPECTED)


@pytest.mark.parametrize("lend", [lambda image: image, Bare])
def test_inputs_of_torch_are_freed_right_after_the_call(lend):
    image, side = tensor(IMAGE, "cuda"), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        stall(torch.cuda.default_stream())
        stall(side)
        results = []
        for _ in range(20):
            results.append(cutone.clahe(lend(image.clone())))
            torch.zeros_like(image)
        for result in results:
            assert_same(torch.from_dlpack(result), EXPECTED)


@pytest.mark.parametrize("module", ["cupy", "jax.numpy"])
def test_other_inputs_are_freed_right_after_the_call(module):
    arrays, results = import_module(module), []
    image = arrays.asarray(IMAGE)
    cutone.clahe(image + 0), image * 0
    stall(torch.cuda.default_stream())
    for _ in range(20):
        results.append(cutone.clahe(image + 0))
        image * 0
    for result in results:
        assert_same(result, EXPECTED)


def test_an_operand_of_another_framework():
    cupy = import_module("cupy")
    image, side = cupy.array(IMAGE), cupy.cuda.Stream(non_blocking=True)
    late = cupy.zeros_like(image)
    cupy.cuda.Device().synchronize()
    with side:
        stall(side)
        late[...] = image
        assert_same(cutone.add(torch.zeros(IMAGE.shape, dtype=torch.uint8, device="cuda"), late), IMAGE)


def test_an_out_of_another_framework_is_ready_on_its_own_stream():
    cupy = import_module("cupy")
    image, side, own = tensor(IMAGE, "cuda"), torch.cuda.Stream(), cupy.cuda.Stream(non_blocking=True)
    with torch.cuda.stream(side), own:
        out = cupy.zeros(IMAGE.shape, "uint8")
        cutone.clahe(torch.zeros_like(image), out=out).copy()
        torch.cuda.synchronize()
        stall(side)
        found = cutone.clahe(image, out=out).copy()
        assert not side.query()
        assert_same(found, EXPECTED)


def test_an_operand_of_another_framework_may_be_overwritten_at_once():
    cupy = import_module("cupy")
    zeros, side = torch.zeros(IMAGE.shape, dtype=torch.uint8, device="cuda"), torch.cuda.Stream()
    with torch.cuda.stream(side), cupy.cuda.Stream(non_blocking=True):
        operand = cupy.array(IMAGE)
        cutone.add(zeros, operand), cupy.empty_like(operand).fill(0)
        torch.cuda.synchronize()
        stall(side)
        found = cutone.add(zeros, operand)
        operand.fill(0)
        assert_same(found, IMAGE)


def test_a_tensor_of_another_stream_is_safe_under_the_rule_of_torch():
    image, side = tensor(IMAGE, "cuda"), torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        cutone.clahe(image)
        stall(side)
        found = cutone.clahe(image)
    image.record_stream(side)
    del image
    others = [torch.zeros(IMAGE.shape, dtype=torch.uint8, device="cuda") for _ in range(4)]
    side.synchronize()
    assert_same(found, EXPECTED)
    assert not any(other.any() for other in others)


@pytest.mark.parametrize("way", ["handle", "torch", "cupy"])
def test_a_stream_may_be_destroyed_after_its_call(way):
    cupy = import_module("cupy")
    runtime, image = cupy.cuda.runtime, cupy.array(IMAGE) if way == "cupy" else tensor(IMAGE, "cuda")
    torch.cuda.synchronize()
    # More than the package keeps, and all alive at once, so that their handles differ.
    handles = [runtime.streamCreateWithFlags(runtime.streamNonBlocking) for _ in range(40)]
    outs = [cupy.empty_like(image) if way == "cupy" else torch.empty_like(image) for _ in handles]
    for handle, out in zip(handles, outs, strict=True):
        if way == "handle":
            cutone.clahe(image, out=out, stream=handle)
        else:
            with (
                cupy.cuda.ExternalStream(handle)
                if way == "cupy"
                else torch.cuda.stream(torch.cuda.ExternalStream(handle))
            ):
                cutone.clahe(image, out=out)
        runtime.streamSynchronize(handle)
        runtime.streamDestroy(handle)
    cutone.trim()
    for out in outs:
        assert_same(out, EXPECTED)


@pytest.mark.parametrize("module", ["torch", "cupy"])
def test_a_given_stream_of_the_last_gpu_while_the_first_is_current(module):
    cupy, last = import_module("cupy"), torch.cuda.device_count() - 1
    given = torch.cuda.Stream(last)
    with torch.cuda.device(last):
        image = tensor(IMAGE, "cuda") if module == "torch" else cupy.array(IMAGE)
        late = image * 0
        stall(torch.cuda.default_stream())
        late[...] = image
    with torch.cuda.device(0):
        found = cutone.clahe(late, stream=given)
        assert torch.cuda.current_device() == 0
    given.synchronize()
    assert_same(found, EXPECTED)


@pytest.mark.filterwarnings("error:Some donated buffers")
@pytest.mark.parametrize("is_waited_for", [True, False])
def test_jax_may_donate_an_input(is_waited_for):
    jax = import_module("jax")
    invert = jax.jit(lambda image: ~image, donate_argnums=0)
    cutone.clahe(invert(jax.numpy.asarray(IMAGE) + 0))
    image = jax.numpy.asarray(IMAGE) + 0
    stall(torch.cuda.default_stream())
    found = cutone.clahe(image)
    if is_waited_for:
        found.block_until_ready()
    assert_same(invert(image), ~IMAGE)
    assert image.is_deleted()
    assert_same(found, EXPECTED)


def test_a_result_may_be_dropped_while_jax_still_has_to_read_it():
    jax = import_module("jax")
    multiply = jax.jit(lambda matrix: matrix @ matrix / 8192)
    combine = jax.jit(lambda image, matrix: image * (matrix[0, 0] > 0))
    image, matrix = jax.numpy.asarray(IMAGE), jax.numpy.ones((8192, 8192), "float32")
    zeros = image * 0
    combine(cutone.clahe(image), multiply(matrix)).block_until_ready()
    result = cutone.clahe(image).block_until_ready()
    for _ in range(50):
        matrix = multiply(matrix)
    found = combine(result, matrix)
    del result
    others = [cutone.copy(zeros) for _ in range(8)]
    assert_same(found, EXPECTED)
    assert not any(other.any() for other in others)


def test_trim_lets_go_of_held_inputs_and_of_scratch():
    image, given = torch.rand(512, 512, device="cuda"), torch.cuda.Stream()
    stall(given)
    cutone.clahe_continuous(image, 2, (128, 128), bins=4096, stream=given)
    del image
    before, allocated = memory_in_use()[0], torch.cuda.memory_allocated()
    cutone.trim()
    assert torch.cuda.memory_allocated() < allocated
    assert before - memory_in_use()[0] > 128 << 20


def test_a_graph_with_the_asynchronous_allocator_of_torch():
    program = """
import torch, cutone

assert torch.cuda.get_allocator_backend() == "cudaMallocAsync"
image, graph = torch.zeros(300, 400, dtype=torch.uint8, device="cuda"), torch.cuda.CUDAGraph()
found = cutone.equalize_hist(cutone.clahe(image + 1))
with torch.cuda.graph(graph):
    found.copy_(cutone.equalize_hist(cutone.clahe(image + 1)))
for _ in range(3):
    fresh = torch.randint(90, 140, image.shape, dtype=torch.uint8)
    image.copy_(fresh)
    graph.replay()
    assert torch.equal(found.cpu(), cutone.equalize_hist(cutone.clahe(fresh + 1)))
"""
    settings = {"PYTORCH_CUDA_ALLOC_CONF": "backend:cudaMallocAsync"}
    subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | settings)


def test_a_replayed_graph():
    modules = torch.nn.Sequential(cutone.torch.CLAHE(2.0), cutone.torch.Equalize(), cutone.torch.AutoContrast(1, 99))
    batch, graph = tensor(picture(4, 3, 64, 80), "cuda"), torch.cuda.CUDAGraph()
    modules(batch), cutone.calc_hist(batch, layout="NCHW"), cutone.torch.CLAHE()(batch)
    with torch.cuda.graph(graph):
        found, drawn = modules(batch), cutone.torch.CLAHE((1, 3), (1, 1))(batch)
        counts = cutone.calc_hist(found, layout="NCHW")
    for seed in range(3):
        fresh = tensor(picture(4, 3, 64, 80, seed=seed))
        batch.copy_(fresh)
        graph.replay()
        assert_same(found, modules(fresh))
        assert_same(counts, cutone.calc_hist(modules(fresh), layout="NCHW"))
    earlier = drawn.clone()
    graph.replay()
    assert not torch.equal(drawn, earlier)


@pytest.mark.parametrize("channels", [1, 3])
def test_a_replayed_graph_follows_the_units_of_floats(channels):
    module, batch = cutone.torch.CLAHE(2.0), tensor(picture(2, channels, 64, 80, dtype="float32"), "cuda")
    module(batch)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        found = module(batch)
    for scale in (1 / 4000, 1 / 16, -1):
        batch.copy_(tensor(picture(2, channels, 64, 80, dtype="float32")) * scale)
        graph.replay()
        assert_same(found, module(batch.cpu()))


def memory_in_use():
    torch.cuda.synchronize()
    free, total = torch.cuda.mem_get_info()
    with open("/proc/self/statm") as file:  # noqa: PTH123
        return np.array([total - free, int(file.read().split()[1]) * resource.getpagesize()])


@pytest.mark.parametrize("module", ["torch", "cupy", "jax.numpy"])
def test_100_000_calls_do_not_grow_memory(module):
    image = import_module(module).asarray(IMAGE[:64, :64].copy())
    image = image.cuda() if module == "torch" else image

    def call(times):
        for _ in range(times):
            cutone.clahe(image)
        return memory_in_use()

    # JAX's own heap rises and falls by megabytes over many imports of any array, so it needs longer to reach its peak.
    before = call(100_000 if module == "jax.numpy" else 5000)
    # A leak of even one small allocation a call would take more.
    assert (call(100_000) - before < 2 << 20).all()
