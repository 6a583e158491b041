"""What each kind of array can do beyond DLPack, for the native half to ask. No framework is imported here."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from operator import methodcaller
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from ._types import Array, DType
from ._wrapped import WRAPPED_KINDS, Wrapped, is_instance

Module: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]
# A handle, and an object that keeps the stream from being destroyed, if any does.
Stream: TypeAlias = tuple[int, object]

DLPACK_VERSION = (1, 0)
DLPACK_GPUS = (2, 13)
DLPACK_BFLOAT16 = (4, 16)
NO_STREAM, LEGACY_STREAM, PER_THREAD_STREAM = -1, 0, 2
HAS_GRADIENTS = "a tensor requires gradients, which cutone does not compute: `detach` it first"
NEEDS_BFLOAT16 = "NumPy has bfloat16 from version 2.5 on, once `ml_dtypes` is imported: use that, or float32"
# Before 2.1, its capsules have no version, and so cannot say that an array is read-only.
HAS_OLD_NUMPY = np.lib.NumpyVersion(np.__version__) < "2.1.0"
# NumPy takes microseconds to spell a name, and may not know this one.
DTYPE_NAMES: dict[DType, str] = {"bfloat16": "bfloat16"}


def dtype_name(dtype: DType) -> str:
    if dtype not in DTYPE_NAMES:
        is_torch = type(dtype).__module__ == "torch"
        DTYPE_NAMES[dtype] = str(dtype).removeprefix("torch.") if is_torch else np.dtype(dtype).name
    return DTYPE_NAMES[dtype]


def gpu_of(array: Array) -> int | None:
    try:
        device_type, ordinal = array.__dlpack_device__()
    except BufferError as error:  # Such as JAX's for an array on several devices
        raise TypeError(f"an array cannot be read: {error}") from None
    return int(ordinal) if device_type in DLPACK_GPUS else None


def stream_of(handle: int, stream: Any) -> Stream:  # noqa: ANN401
    """The legacy stream, 0 or 1, stands in for the per-thread one, with which it keeps in order."""
    if handle <= PER_THREAD_STREAM:
        return (LEGACY_STREAM, None)
    if is_instance(stream, "cutone._native", "Stream"):
        return (handle, stream)
    if is_instance(stream, "cupy.cuda", "Stream"):
        return (handle, None if is_instance(stream, "cupy.cuda", "ExternalStream") else stream)
    # PyTorch never destroys a stream of its own. It numbers those, and knows any other by its handle.
    return (handle, stream if is_instance(stream, "torch", "Stream") and stream.stream_id != handle else None)


def given_stream(stream: Any) -> Stream:  # noqa: ANN401
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or not 0 <= handle < 1 << 63:
        raise TypeError(f"`stream` must be a CUDA stream or its handle, not {stream!r}")
    return stream_of(handle, stream)


def check_numpy_has(dtype: str) -> None:
    if dtype != "bfloat16":
        return
    if not ("ml_dtypes" in sys.modules and hasattr(np.dtypes, "register_dlpack_dtype")):
        raise TypeError(NEEDS_BFLOAT16)
    # Not every version of `ml_dtypes` does this itself. The error of a second registration leaves exports working.
    with suppress(ValueError):
        np.dtypes.register_dlpack_dtype(DLPACK_BFLOAT16, np.dtype(dtype))


def strided(make: Callable[[Shape, str], Array], shape: Shape, strides: Shape, dtype: str) -> Array:
    """A dense array of NumPy or CuPy, whose axes lie in the order of the `strides`."""
    if dtype == "bfloat16":  # The test is quicker than a call.
        check_numpy_has(dtype)
    if list(strides) == sorted(strides, reverse=True):
        return make(shape, dtype)
    order = sorted(range(len(shape)), key=lambda axis: -strides[axis])
    return make(tuple(shape[axis] for axis in order), dtype).transpose([order.index(axis) for axis in sorted(order)])


def own_view(value: Array) -> Array | None:
    """NumPy's view of the value's own memory, unless it can only make a copy."""
    if HAS_OLD_NUMPY:
        view = np.asarray(value)
        return (
            view if not (view.size and view.flags.writeable) or np.may_share_memory(view, np.asarray(value)) else None
        )
    try:
        return np.asarray(value, copy=False)
    except ValueError:
        return None


class Framework:
    """Anything with `__dlpack__`. Results become its own arrays if it has the array API's namespace."""

    # Whether DLPack's C exchange API may be used, where the type has it.
    has_exchange = False
    imports_results = True
    # Quicker ways: to `export` an array as it is, to `allocate` a result that is just like its source, and to
    # `note_write` a tuple of arrays.
    quick_export: Callable[[Array], object] | None = None
    empty_like: Callable[[Array], Array] | None = None
    note_writes: Callable[[tuple[Array]], None] | None = None
    # Whether the hooks run no code of the caller's, as long as none of the `watchers` returns true.
    is_own_class = False
    watchers: Sequence[Callable[[], object]] = ()

    def __init__(self, module: Module = None) -> None:
        self.module = module

    def gpu_of(self, array: Array) -> int | None:
        return gpu_of(array)

    def viewed(self, array: Array) -> Array:
        """The same samples as something with `__dlpack__`."""
        return array

    def readable(self, array: Array) -> Array:
        """The array, or a copy where DLPack cannot describe it."""
        return array

    def writable(self, out: Array) -> Array:
        """Like `readable`. It refuses what DLPack cannot show to be read-only."""
        return out

    def note_write(self, out: Array, written: Array) -> None:
        """The result of `writable` has been written."""

    def current_stream(self, gpu: int) -> Stream | None:
        """The stream that orders its work and the reuse of its memory, if it names one."""
        return None

    def export(self, array: Array, stream: int | None) -> object:
        """A capsule. Work that is queued on the `stream` afterwards sees the array's content."""
        try:
            try:
                return array.__dlpack__(stream=stream, max_version=DLPACK_VERSION)
            except TypeError:  # The protocol's way to tell an older producer
                return array.__dlpack__(stream=stream)
        except BufferError as error:
            if isinstance(array, np.ndarray):
                raise TypeError(
                    f"{array.dtype} is not supported, as DLPack lacks it: use `astype` for one such as float64"
                ) from None
            raise TypeError(f"an array cannot be read: {error}") from None

    def allocate(self, like: Array, shape: Shape, strides: Shape, dtype: str, is_zero: bool) -> Array | None:
        """Memory for a result beside `like`, or `None` for cutone's own. The `strides`, in samples, are a wish."""
        if gpu_of(like) is not None:
            return None
        check_numpy_has(dtype)
        return np.zeros(shape, dtype)

    def imported(self, memory: Array, like: Array) -> Array:
        """The result as an array of `like`'s kind, if it `imports_results`."""
        return like.__array_namespace__().from_dlpack(memory) if hasattr(like, "__array_namespace__") else memory

    def carried(self, values: Array, like: Array) -> Array:
        """A NumPy array as one of `like`'s kind, on its device."""
        if not hasattr(like, "__array_namespace__"):
            return values
        return like.__array_namespace__().asarray(values, device=like.device)


class NumPy(Framework):
    imports_results = False

    def gpu_of(self, array: Array) -> None:
        return None

    def viewed(self, array: Array) -> Array:
        return np.asarray(array)

    def readable(self, array: Array) -> Array:
        array = self.viewed(array)
        check_numpy_has(dtype_name(array.dtype))
        return array if array.dtype.isnative and array.flags.aligned else array.astype(array.dtype.newbyteorder("="))

    def writable(self, out: Array) -> Array:
        if (view := own_view(out)) is None:
            raise ValueError(f"`out` is a {type(out).__name__}, of which NumPy can only make a copy")
        if not view.flags.writeable:
            raise ValueError("`out` is read-only")
        return self.readable(view)

    def note_write(self, out: Array, written: Array) -> None:
        if written is not out and not np.may_share_memory(view := np.asarray(out), written):
            view[...] = written

    def export(self, array: Array, stream: int | None) -> object:
        if HAS_OLD_NUMPY and not array.flags.writeable:
            # Only inputs come here. The view keeps the array alive.
            interface = {**array.__array_interface__, "data": (array.ctypes.data, False)}
            array = np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))
        return super().export(array, stream)

    def allocate(self, like: Array, shape: Shape, strides: Shape, dtype: str, is_zero: bool) -> Array:
        return strided(np.zeros if is_zero else np.empty, shape, strides, dtype)

    def carried(self, values: Array, like: Array) -> Array:
        return values


class Viewable(NumPy):
    """Whatever NumPy can view."""

    def viewed(self, array: Array) -> Array:
        # Such as a variable of netCDF4
        if is_instance(view := np.asanyarray(array), "numpy.ma", "MaskedArray"):
            raise TypeError(f"a {type(array).__name__} would lose its mask: pass `numpy.asanyarray` of it")
        return np.asarray(view)

    def writable(self, out: Array) -> Array:
        self.viewed(out)
        return super().writable(out)


class Pillow(NumPy):
    def viewed(self, array: Array) -> Array:
        if array.mode in ("P", "PA"):
            mode = "RGBA" if array.mode == "PA" or "transparency" in array.info else "RGB"
            raise TypeError(
                f"the samples of an image in mode {array.mode} are indices into a palette, not tones: "
                f'call `image.convert("{mode}")` first'
            )
        return np.asarray(array)


class CuPy(Framework):
    imports_results = False

    def gpu_of(self, array: Array) -> int:
        return int(array.device.id)

    def current_stream(self, gpu: int) -> Stream:
        stream = self.module.cuda.get_current_stream(gpu)
        return stream_of(stream.ptr, stream)

    def export(self, array: Array, stream: int | None) -> object:
        # CuPy orders the stream after the current one of the current GPU.
        with nullcontext() if stream == NO_STREAM else array.device:
            return super().export(array, stream)

    def allocate(self, like: Array, shape: Shape, strides: Shape, dtype: str, is_zero: bool) -> Array:
        make = self.module.zeros if is_zero else self.module.empty
        if like.data.device_id == self.module.cuda.runtime.getDevice():  # Entering a device takes longer.
            return strided(make, shape, strides, dtype)
        with like.device:
            return strided(make, shape, strides, dtype)

    def carried(self, values: Array, like: Array) -> Array:
        with like.device:
            return self.module.asarray(values)


class Jax(Framework):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        # Compiled, `zeros` takes a tenth of the time.
        self.zeros_on = cache(
            lambda device: module.jit(
                module.numpy.zeros, static_argnums=(0, 1), out_shardings=module.sharding.SingleDeviceSharding(device)
            )
        )

    @contextmanager
    def exactly(self) -> Iterator[None]:
        """Makes real arrays even inside `jit`, and keeps the types of 64 bits, which JAX would narrow."""
        jax = self.module
        with jax.ensure_compile_time_eval(), (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(True):
            yield

    def readable(self, array: Array) -> Array:
        if gpu_of(array) is None:
            return array
        # JAX cannot donate a buffer that is exported, and on a GPU the export has to outlast the call.
        with self.exactly():
            return array.copy()

    def writable(self, out: Array) -> Array:
        raise ValueError("`out` is a JAX array, which is read-only")

    def allocate(self, like: Array, shape: Shape, strides: Shape, dtype: str, is_zero: bool) -> Array:
        # Not every NumPy can lend bfloat16.
        if gpu_of(like) is None and dtype != "bfloat16":
            return np.zeros(shape, dtype)
        # JAX lets go of an array while its work on it is still queued, so only its own allocator may reuse the memory.
        with self.exactly():
            zeros = self.zeros_on(next(iter(like.devices())))(shape, dtype)
            # A single number might be one of its constants.
            return zeros if shape else zeros.copy()

    def imported(self, memory: Array, like: Array) -> Array:
        with self.exactly():
            return self.module.numpy.from_dlpack(memory)

    def carried(self, values: Array, like: Array) -> Array:
        with self.exactly():
            return self.module.device_put(values, next(iter(like.devices())))


class Torch(Framework):
    has_exchange = True
    imports_results = False

    def __init__(self, module: Module, kind: type) -> None:
        super().__init__(module)
        self.is_own_class = kind is module.Tensor
        self.empty_like = module.empty_like
        self.watchers = [
            module._C._is_tracing,
            module._C._len_torch_dispatch_stack,
            module._C._len_torch_function_stack,
        ]
        # Older versions take one tensor, and refuse an inference tensor.
        if getattr(kind, "__dlpack_c_exchange_api__", None):
            self.note_writes = module._C._increment_version

    def gpu_of(self, array: Array) -> int | None:
        if not (array.is_cuda or array.is_cpu):
            raise TypeError(f"a tensor on the device {array.device} cannot be read")
        return int(array.get_device()) if array.is_cuda else None

    def check_not_traced(self) -> None:
        """A trace would record that the result is allocated, and not that it is written."""
        if self.module._C._is_tracing() or self.is_making_graph():
            raise TypeError("PyTorch cannot trace cutone's functions: use the modules of `cutone.torch`")

    def is_making_graph(self) -> bool:
        # `make_fx` records either after PyTorch's dispatcher or before it.
        key = self.module._C._TorchDispatchModeKey.PROXY
        return bool(self.module._C._get_dispatch_mode(key) or self.module._ops._get_dispatch_mode_pre_dispatch(key))

    def check_has_memory(self, tensor: Array) -> None:
        try:
            has_memory = tensor.data_ptr() != tensor.storage_offset() * tensor.element_size() or not tensor.numel()
        except RuntimeError as error:
            raise TypeError(f"a tensor cannot be read: {str(error).splitlines()[0]}") from None
        if not has_memory:
            raise TypeError("a tensor cannot be read, as it has no memory")

    def readable(self, array: Array) -> Array:
        if array.requires_grad:
            raise ValueError(HAS_GRADIENTS)
        # The imaginary part of a conjugate keeps its sign in a flag, which DLPack drops.
        return array.resolve_neg() if array.is_neg() else array

    def writable(self, out: Array) -> Array:
        if out.requires_grad:
            raise ValueError(HAS_GRADIENTS)
        if out.is_neg():
            raise ValueError("`out` is a negated view: `resolve_neg` it first")
        if out.is_inference() and not self.module.is_inference_mode_enabled():
            raise ValueError("`out` is an inference tensor, which can be written only under `torch.inference_mode`")
        return out

    def note_write(self, out: Array, written: Array) -> None:
        # Autograd can then tell that a tensor which it has saved was overwritten.
        if not out.is_inference():
            self.module.autograd.graph.increment_version(out)

    def current_stream(self, gpu: int) -> Stream:
        stream = self.module.cuda.current_stream(gpu)
        return stream_of(stream.cuda_stream, stream)

    def export(self, array: Array, stream: int | None) -> object:
        if any(is_watching() for is_watching in self.watchers):
            self.check_not_traced()
        self.check_has_memory(array)
        # PyTorch exports only from the current GPU.
        with self.module.cuda.device_of(array):
            return super().export(array, stream)

    def allocate(self, like: Array, shape: Shape, strides: Shape, dtype: str, is_zero: bool) -> Array:
        memory = like.new_empty_strided(shape, strides, dtype=getattr(self.module, dtype))
        return memory.zero_() if is_zero else memory

    def carried(self, values: Array, like: Array) -> Array:
        return self.module.from_numpy(values).to(like.device)


def framework_of(array: Array) -> Framework:
    """It depends on the type alone."""
    kind = type(array)
    if is_instance(array, "torch", "Tensor"):
        torch = sys.modules["torch"]
        if kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            raise TypeError(
                f"a {kind.__name__} only stands for a tensor, and its memory cannot be read: pass a plain one, such as "
                "a DTensor's `to_local()`, or to trace use the modules of `cutone.torch`"
            )
        return Torch(torch, kind)
    if is_instance(array, "jax.core", "Tracer"):
        raise TypeError("JAX cannot trace cutone's functions: call them outside `jit`, `vmap` and `grad`")
    if is_instance(array, "xarray", "Variable"):
        raise TypeError("an xarray Variable would lose its dimensions: pass `xarray.DataArray` of it")
    if any(is_instance(array, module, name) for module, name, _ in WRAPPED_KINDS):
        raise Wrapped(kind)
    for module, name, known in KNOWN_KINDS:
        if is_instance(array, module, name):
            framework = known(sys.modules[module])
            if name == "ndarray" and kind is sys.modules[module].ndarray:
                stream = NO_STREAM if known is CuPy else None
                version = {} if known is NumPy and HAS_OLD_NUMPY else {"max_version": DLPACK_VERSION}
                framework.quick_export = methodcaller("__dlpack__", stream=stream, **version)
            return framework
    if hasattr(array, "__dlpack__"):
        return Framework()
    if any(hasattr(array, name) for name in ("__array__", "__array_interface__", "__array_struct__")) or (
        has_buffer(array)
    ):
        return Viewable()
    raise TypeError(f"an array with `__dlpack__`, or one that NumPy can view, is needed, not {kind.__name__}")


def described(array: Array) -> Array:
    """The array, or NumPy's view of it if it has no `shape` and `dtype` or cannot be indexed."""
    if any(is_instance(array, module, name) for module, name, _ in WRAPPED_KINDS):
        return array
    framework = framework_of(array)
    if type(framework) is Framework and gpu_of(array) is None and not hasattr(array, "__array_namespace__"):
        return np.from_dlpack(array)
    return framework.viewed(array)


def has_buffer(value: Array) -> bool:
    """To NumPy, `bytes` is one string."""
    try:
        with memoryview(value):
            return not isinstance(value, bytes)
    except TypeError:
        return False


KNOWN_KINDS = [
    ("numpy", "ndarray", NumPy),
    ("cupy", "ndarray", CuPy),
    ("jax", "Array", Jax),
    ("PIL.Image", "Image", Pillow),
]
