"""What each kind of array can do beyond DLPack: allocate, copy, and name its stream. None is imported here."""

import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _native

# An array of any framework, and a type as any of them spells it.
Array: TypeAlias = Any
DType: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]
# A handle, whether it is the framework's current stream, and the object that keeps it alive.
Stream: TypeAlias = tuple[int, bool, object]

DLPACK_GPUS = (2, 13)
# NumPy takes microseconds to spell a name.
DTYPE_NAMES: dict[DType, str] = {}
PER_THREAD_STREAM = 2
LEGACY_STREAM: Stream = (0, False, None)


def dtype_name(dtype: DType) -> str:
    if dtype not in DTYPE_NAMES:
        is_torch = type(dtype).__module__ == "torch"
        DTYPE_NAMES[dtype] = str(dtype).removeprefix("torch.") if is_torch else np.dtype(dtype).name
    return DTYPE_NAMES[dtype]


def gpu_of(array: Array) -> int | None:
    device_type, ordinal = array.__dlpack_device__()
    return int(ordinal) if device_type in DLPACK_GPUS else None


def stream_of(handle: int, is_current: bool, owner: object) -> Stream:
    """The legacy stream, 0 or 1, stands in for the per-thread one, with which it keeps in order."""
    return (handle if handle > PER_THREAD_STREAM else 0, is_current, owner)


def given_stream(stream: Any) -> Stream:  # noqa: ANN401
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or not 0 <= handle < 1 << 64:
        raise TypeError(f"`stream` must be a CUDA stream or its handle, not {stream!r}")
    return stream_of(handle, False, stream)


class Framework:
    """Anything with `__dlpack__`. Results become its own arrays if it has the array API's namespace."""

    # The native half finds the right stream by itself.
    shows_its_stream = True

    def shape(self, array: Array) -> Shape:
        return tuple(_native.inspect(array)[0])

    def dtype(self, array: Array) -> str:
        return _native.inspect(array)[1]

    def current_stream(self, array: Array) -> Stream:
        """The one that orders the framework's copies of an array on a GPU."""
        return LEGACY_STREAM

    def new(self, like: Array, shape: Shape | None, dtype: str | None, is_zero: bool) -> Array:
        """Memory for a result, beside `like`. Without a `shape` its axes may lie in the same order as those."""
        shape, dtype, gpu = self.shape(like) if shape is None else shape, dtype or self.dtype(like), gpu_of(like)
        return np.zeros(shape, dtype) if gpu is None else _native.Array(shape, dtype, gpu)

    def finished(self, memory: Array, like: Array) -> Array:
        """The result that `new` gave the memory for."""
        return like.__array_namespace__().from_dlpack(memory) if hasattr(like, "__array_namespace__") else memory

    def dense(self, array: Array, axes: Sequence[int], is_copy: bool = False) -> Array:
        """The array with its axes in this order, with no gaps."""
        if gpu_of(array) is None:
            # The view may be read-only, which NumPy then cannot lend to every consumer.
            return NUMPY.dense(np.from_dlpack(array), axes, is_copy or list(axes) != sorted(axes))
        if hasattr(array, "__array_namespace__"):
            namespace = array.__array_namespace__()
            return namespace.asarray(namespace.permute_dims(array, tuple(axes)), copy=True)
        if is_copy or list(axes) != sorted(axes):
            raise ValueError(f"this call needs a copy of a {type(array).__name__}, which offers no way to make one")
        return array

    def check_writable(self, out: Array) -> None:
        """Refuses what DLPack cannot show to be read-only."""

    def note_write(self, out: Array) -> None:
        """Tells the framework that the array has changed."""

    def assign(self, out: Array, values: Array) -> None:
        (np.from_dlpack(out) if gpu_of(out) is None else out)[...] = values


class Jax(Framework):
    def shape(self, array: Array) -> Shape:
        return tuple(array.shape)

    def check_writable(self, out: Array) -> None:
        raise ValueError("`out` is a JAX array, which is read-only")


class NumPy(Framework):
    def __init__(self, module: Any) -> None:  # noqa: ANN401
        self.module = module

    def shape(self, array: Array) -> Shape:
        return tuple(array.shape)

    def dtype(self, array: Array) -> str:
        return dtype_name(array.dtype)

    def new(self, like: Array, shape: Shape | None, dtype: str | None, is_zero: bool) -> Array:
        module, dtype = self.module, dtype or like.dtype.newbyteorder("=")
        if shape is None:
            return (module.zeros_like if is_zero else module.empty_like)(module.asarray(like), dtype)
        return (module.zeros if is_zero else module.empty)(shape, dtype)

    def finished(self, memory: Array, like: Array) -> Array:
        return memory

    def dense(self, array: Array, axes: Sequence[int], is_copy: bool = False) -> Array:
        array = np.asarray(array).transpose(axes)
        return np.array(
            array, array.dtype.newbyteorder("="), order="C", copy=is_copy or not array.flags.aligned or None
        )

    def check_writable(self, out: Array) -> None:
        if not out.flags.writeable:
            raise ValueError("`out` is read-only")

    def assign(self, out: Array, values: Array) -> None:
        out[...] = self.module.from_dlpack(values)


class CuPy(NumPy):
    shows_its_stream = False

    def check_writable(self, out: Array) -> None:
        pass

    def current_stream(self, array: Array) -> Stream:
        stream = self.module.cuda.get_current_stream(array.device.id)
        return stream_of(stream.ptr, True, stream)

    def new(self, like: Array, shape: Shape | None, dtype: str | None, is_zero: bool) -> Array:
        with like.device:
            return super().new(like, shape, dtype, is_zero)

    def dense(self, array: Array, axes: Sequence[int], is_copy: bool = False) -> Array:
        with array.device:
            return array.transpose(axes).astype(array.dtype, order="C", copy=is_copy)


class Torch(Framework):
    def __init__(self, module: Any) -> None:  # noqa: ANN401
        self.module = module
        self.shows_its_stream = hasattr(module.Tensor, "__dlpack_c_exchange_api__")
        _native.enable_shortcut(module.Tensor, module.empty_like, module.autograd.graph.increment_version)

    def shape(self, array: Array) -> Shape:
        shape: Shape = array.shape
        return shape

    def dtype(self, array: Array) -> str:
        return dtype_name(array.dtype)

    def current_stream(self, array: Array) -> Stream:
        if not array.is_cuda:
            return LEGACY_STREAM
        return (self.module.cuda.current_stream(array.device).cuda_stream, True, None)

    def new(self, like: Array, shape: Shape | None, dtype: str | None, is_zero: bool) -> Array:
        if shape is None and dtype is None and not is_zero:
            return self.module.empty_like(like)
        element = getattr(self.module, dtype, dtype) if dtype else None
        memory = self.module.empty_like(like, dtype=element) if shape is None else like.new_empty(shape, dtype=element)
        return memory.zero_() if is_zero else memory

    def finished(self, memory: Array, like: Array) -> Array:
        return memory

    def dense(self, array: Array, axes: Sequence[int], is_copy: bool = False) -> Array:
        array = array.permute(tuple(axes))
        return array.clone(memory_format=self.module.contiguous_format) if is_copy else array.contiguous()

    def note_write(self, out: Array) -> None:
        # Autograd can then tell that a tensor which it has saved was overwritten.
        self.module.autograd.graph.increment_version(out)

    def assign(self, out: Array, values: Array) -> None:
        out.copy_(values if isinstance(values, self.module.Tensor) else self.module.from_dlpack(values))


NUMPY = NumPy(np)
FRAMEWORKS: dict[type, Framework] = {np.ndarray: NUMPY}


def framework_of(array: Array) -> Framework:
    return FRAMEWORKS.get(type(array)) or FRAMEWORKS.setdefault(type(array), recognise(array))


def recognise(array: Array) -> Framework:
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"an array with `__dlpack__` is needed, not {type(array).__name__}")
    for name, class_name, framework in [
        ("numpy", "ndarray", NumPy),
        ("torch", "Tensor", Torch),
        ("cupy", "ndarray", CuPy),
    ]:
        if (module := sys.modules.get(name)) and isinstance(array, getattr(module, class_name)):
            return framework(module)
    return Jax() if (jax := sys.modules.get("jax")) and isinstance(array, jax.Array) else Framework()
