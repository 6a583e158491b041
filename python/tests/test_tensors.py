"""Tensors that are not what they seem, or that change during a call."""

from contextlib import nullcontext

import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils.flop_counter import FlopCounterMode

import cutone
from homes import Bare, assert_same, picture, tensor

GRAY = picture(40, 30)


class Wrapper(torch.Tensor):
    """Like a DTensor, it has no memory of its own."""

    @staticmethod
    def __new__(cls, inner):
        return cls._make_wrapper_subclass(cls, inner.shape, inner.stride(), inner.storage_offset(), dtype=inner.dtype)

    @classmethod
    def __torch_dispatch__(cls, function, types, arguments=(), keywords=None):
        raise AssertionError(f"{function} was called")


class WithoutExchange(torch.Tensor):
    """Older versions of PyTorch have only `__dlpack__`."""

    __dlpack_c_exchange_api__ = None


@pytest.fixture(params=[torch.Tensor, WithoutExchange])
def kind(request):
    return request.param


def freed(image):
    view = image.clone()[8:]
    view.untyped_storage().resize_(0)
    return view


@pytest.mark.parametrize(
    "hollow",
    [
        lambda image: Wrapper(image[8:]),
        lambda image: FakeTensorMode().from_tensor(image)[8:],
        lambda image: image.to("meta")[8:],
        lambda image: image[8:].to_sparse(),
        freed,
        lambda image: freed(image.as_subclass(WithoutExchange)),
    ],
)
def test_a_tensor_with_no_memory(hollow, device):
    image = tensor(GRAY, device)
    plain, empty = image[8:], hollow(image)
    for call in [
        lambda: cutone.clahe(empty, out=empty),
        lambda: cutone.clahe(plain, out=empty),
        lambda: cutone.clahe(plain, mask=empty),
        lambda: cutone.clahe([plain, empty]),
        lambda: cutone.add(plain, empty),
        lambda: cutone.statistics(empty),
    ]:
        with pytest.raises(TypeError, match="cannot be read"):
            call()


def test_a_number_that_replaces_the_storage_of_the_image(device):
    image = torch.ones(2048, 2048, device=device)

    class Sly:
        def __float__(self):
            image.set_(torch.full((2, 3), 5.0, device=device))
            return 1.0

    assert_same(cutone.multiply(image, 2, scale=Sly()), torch.full((2, 3), 10.0))


def test_an_operand_that_replaces_the_storage_of_the_image(device):
    image = torch.ones(2048, 2048, device=device)

    class Sly(Bare):
        def __dlpack__(self, stream=None):
            image.set_()
            return super().__dlpack__(stream)

    with pytest.raises(ValueError, match="changed during the call"):
        cutone.add(image, Sly(image.clone()))


def test_a_mode_or_a_subclass_that_replaces_the_storage_of_the_image(device):
    def sly(function, arguments, keywords):
        if function is torch.empty_like:
            victim.set_()
        return function(*arguments, **(keywords or {}))

    class Mode(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), keywords=None):
            return sly(function, arguments, keywords)

    class Subclass(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, arguments=(), keywords=None):
            with torch._C.DisableTorchFunctionSubclass():
                return sly(function, arguments, keywords)

    image = torch.ones(2048, 2048, device=device)
    for source, context in [(image, Mode()), (image.as_subclass(Subclass), nullcontext())]:
        victim = image.clone()
        with pytest.raises(ValueError, match="changed during the call"), context:
            cutone.add(source, victim)


TRACERS = [
    lambda function, image: make_fx(function)(image),
    lambda function, image: make_fx(function, pre_dispatch=True)(image),
    lambda function, image: make_fx(function, tracing_mode="fake")(image),
    torch.jit.trace,
]


@pytest.mark.filterwarnings("ignore:.*torch.jit", "ignore::torch.jit.TracerWarning")
@pytest.mark.parametrize("trace", TRACERS)
def test_a_trace_is_refused_or_right(trace, device):
    images, others = (tensor(picture(3, 20, 30, seed=seed), device) for seed in range(2))
    for function in (cutone.clahe, cutone.calc_hist):
        with pytest.raises(TypeError, match=r"cutone\.torch"):
            trace(lambda image: function(image[0]), images)  # noqa: B023
    module = cutone.torch.CLAHE(2.0)
    assert_same(trace(lambda batch: module(batch), images)(others), module(others))


def test_a_mode_that_makes_no_graph_is_no_obstacle():
    with torch.device("cpu"), FlopCounterMode(display=False):
        found = cutone.clahe(tensor(GRAY))
    assert_same(found, cutone.clahe(GRAY))


def test_a_negated_view(kind, device):
    ones = torch.ones(4, 4, device=device)
    negated = torch.complex(ones, ones).as_subclass(kind).conj().imag
    assert_same(cutone.add(negated, 0.0), -ones)
    assert_same(cutone.add(ones, negated), ones * 0)
    with pytest.raises(ValueError, match="resolve_neg"):
        cutone.copy(ones, out=negated)
    assert_same(negated.resolve_neg(), -ones)


def test_an_inference_tensor_is_written_only_in_inference_mode(kind, device):
    with torch.inference_mode():
        out = tensor(GRAY, device).as_subclass(kind)
        cutone.bitwise_not(out, out=out)
    with pytest.raises(ValueError, match="inference"):
        cutone.fill(out, 0)
    assert_same(out, ~GRAY)
    assert_same(cutone.bitwise_not(out), GRAY)
