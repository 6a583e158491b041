"""Seeded calls of `cutone.cv2` and of cv2, which must return and write the same, or both refuse.

The draws leave out only what docs/porting.md lists as a difference.
"""

from collections import Counter
from functools import partial
from random import Random

import cv2
import numpy as np
import pytest

import cutone
from homes import fetch, tensor

TABLE_TYPES = (
    "uint8",
    "int8",
    "uint16",
    "int16",
    "uint32",
    "int32",
    "uint64",
    "int64",
    "float16",
    "float32",
    "float64",
    "bool",
)
# By their codes in cv2.
DEPTHS = ("uint8", "int8", "uint16", "int16", "int32", "float32", "float64")
BITS_ONLY_TYPES = ("float16", "uint32")


class Draw(Random):
    def chance(self, share):
        return self.random() < share

    def array(self, shape, dtype, low=-300, high=300):
        """Whole numbers, or quarters, with some zeros. Those that the type lacks wrap around."""
        generator = np.random.default_rng(self.getrandbits(32))
        values = generator.integers(low, high, shape) * (generator.random(shape) > 0.15)
        return np.asarray(values / 4 if "float" in dtype else values).astype(dtype)

    def laid_out(self, array):
        """The same samples, now and then with other strides."""
        match self.randrange(8) if array.size > 4 else None:
            case 0:
                return np.asfortranarray(array)
            case 1:
                return array[::-1].copy()[::-1]
            case 2:
                return array.repeat(2, -1)[..., ::2]
        return array

    def shape(self):
        # Sides of 1 to 4 are those that cv2 may take for a scalar's.
        rows, columns = self.choice((1, 2, 3, 4, 5, 11)), self.choice((1, 2, 3, 4, 7, 37))
        if self.chance(0.85):
            return (rows, columns, *self.choice(((), (), (1,), (2,), (3,), (3,), (4,), (6,))))
        return self.choice(((columns,), (columns,), (2, rows, columns, 3), (0, columns), (rows, 0, 3), (2, 2, 129)))

    def like(self, shape):
        """Mostly the shape itself, or else one that is easily taken for it."""
        if self.chance(0.6):
            return shape
        flat = tuple(1 if self.chance(0.5) else side for side in shape)
        return self.choice((shape[:2], (*shape[:2], 1), (*shape[:2], 3), flat, shape[1:], (shape[0] + 1, *shape[1:])))

    def mask(self, shape):
        if self.chance(0.5):
            return None
        size = shape[:2] if len(shape) == 3 else shape
        dtype = self.choice(("uint8", "uint8", "uint8", "int8", "int8", "bool", "bool", "uint16"))
        return self.laid_out(self.array((0,) if self.chance(0.05) else self.like(size), dtype, -2, 2))

    def dst(self, shape, dtype, source=None):
        # cv2 refuses a `dst` of int64, an empty one, and one whose pixels do not lie side by side.
        if 0 in shape or self.chance(0.25):
            return None
        if isinstance(source, np.ndarray) and source.base is None and source.flags.c_contiguous and self.chance(0.25):
            return None if source.dtype == "int64" else source
        dtype = dtype if self.chance(0.9) else self.choice(DEPTHS)
        other = self.like(shape)
        # Whether cv2 takes a flat array for a row or a column of its length varies from call to call.
        if min(len(other), len(shape)) < 2 and len(other) != len(shape):
            return None
        return self.array(other, "uint8", 0, 99).astype("int32" if dtype == "int64" else dtype)

    def scalar(self, channels, numbers):
        count = self.choice((1, channels, channels, channels, 4, self.randint(1, 5)))
        values = [self.choice(numbers) for _ in range(count)]
        match self.randrange(4):
            case 0:
                return self.choice((values[0], np.float64(values[0])))
            case 1:
                return tuple(values)
        array = np.array(values).astype(self.choice(("float64", "float64", "float32", "int64", "int16")))
        return array.reshape(self.choice(((-1,), (-1,), (-1, 1), (1, -1), (1, 1, -1), () if count == 1 else (-1,))))

    def operands(self, shape, dtype, numbers, other_types):
        image = self.laid_out(self.array(shape, dtype))
        if other_types and self.chance(0.5):
            other = self.scalar(shape[2] if len(shape) == 3 else 1, numbers)
        else:
            other_type = self.choice(other_types) if other_types and self.chance(0.25) else dtype
            other = self.laid_out(self.array(self.like(shape) if other_types else shape, other_type))
        return (image, other) if self.chance(0.7) else (other, image)

    def call(self, name, required, optional):
        """Some arguments by their place, and the others by their names or not at all."""
        arguments = [*required.items(), *optional.items()]
        placed = self.randint(0, len(arguments))
        named = {key: value for key, value in arguments[placed:] if key in required or value is not None}
        return name, [value for _, value in arguments[:placed]], named


def bitwise(draw):
    shape, dtype = draw.shape(), draw.choice((*DEPTHS, *BITS_ONLY_TYPES, "uint8", "int64", "bool"))
    name = "bitwise_" + draw.choice(("and", "or", "xor", "not"))
    if name == "bitwise_not":
        sources = {"src": draw.laid_out(draw.array(shape, dtype))}
    else:
        other_types = () if dtype in BITS_ONLY_TYPES else (*DEPTHS, "bool")
        a, b = draw.operands(shape, dtype, (0, 3, 15, 200, -7, 2.5, 3.5, 2.50000001, -0.0, 300, 30_000), other_types)
        sources = {"src1": a, "src2": b}
    dst, mask = draw.dst(shape, dtype, draw.choice([*sources.values()])), draw.mask(shape)
    # cv2 fails an assertion of its own where a mask is larger than a single pixel.
    if np.prod(shape[:2]) == 1:
        return draw.call(name, sources, {})
    # Where another operand makes the result a row, cv2 replaces a flat `dst` with memory that it has not cleared.
    is_row = any(isinstance(term, tuple) or np.ndim(term) > 1 for term in (*sources.values(), mask))
    if is_row and dst is not None and dst.ndim == 1:
        dst = None
    return draw.call(name, sources, {"dst": dst, "mask": mask})


def is_known_to_differ(a, b, depth):
    """Whether a division by zero meets a fractional scalar, or stores NaN in an integer or an infinity in int32."""
    try:
        quotient, stored = cv2.divide(a, b, dtype=cv2.CV_32F), cv2.divide(a, b, dtype=depth)
    except cv2.error:
        return False
    if quotient is None or np.isfinite(quotient).all():
        return False
    return (
        any(np.size(term) <= 4 and np.any(np.mod(term, 1)) for term in (a, b))
        or stored.dtype == "int32"
        or (stored.dtype.kind != "f" and np.isnan(quotient).any())
    )


def divide(draw):
    shape, dtype = draw.shape(), draw.choice(DEPTHS)
    depths = (None, None, None, -1, *range(cv2.CV_64F), cv2.CV_64F if dtype == "float64" else cv2.CV_32FC3)
    depth = None if 0 in shape else draw.choice(depths)
    dst = draw.dst(shape, dtype if depth in (None, -1) else DEPTHS[depth % 32])
    scale = draw.choice((None, 1, 0.5, 4, 100, -3))
    if draw.chance(0.15):
        source = draw.laid_out(draw.array(shape, dtype))
        if is_known_to_differ(np.ones((), dtype), source, depth):
            return divide(draw)
        return "divide", [], {"scale": scale or 240, "src2": source, "dst": dst, "dtype": depth}
    a, b = draw.operands(shape, dtype, (0, 1, 2, 3, 7, 255, -5, 2.5, 0.25, 0.7), DEPTHS)
    if isinstance(b, np.ndarray) and draw.chance(0.6):
        b[b == 0] = 9
    if is_known_to_differ(a, b, depth):
        return divide(draw)
    return draw.call("divide", {"src1": a, "src2": b}, {"dst": dst, "scale": scale, "dtype": depth})


def look_up(draw, dtype):
    shape = draw.shape()
    source_type = draw.choice(("uint8",) * 9 + ("int8",) * 4 + ("uint16", "int16", "float32"))
    source = draw.laid_out(draw.array(shape, source_type, -32_768, 32_768))
    entries = 65_536 if source.itemsize == 2 else 256
    channels = shape[2] if len(shape) == 3 and shape[2] < 7 else 1
    table_shape = draw.choice(
        [(entries,), (1, entries), (entries, 1, 1), (16, entries // 16), (entries, 1, channels), (1, entries, channels)]
        * 3
        + [(255,), (256, 3), (256, 1, 2)]
    )
    table = draw.laid_out(draw.array(table_shape, dtype))
    if dtype == "int64" and draw.chance(0.25):
        table = table << 32
    return draw.call("LUT", {"src": source, "lut": table}, {"dst": draw.dst(shape, dtype, source)})


def gray(draw, types):
    shape = draw.shape() if draw.chance(0.3) else (draw.randint(1, 40), draw.randint(1, 40), *draw.choice(((), (1,))))
    dtype = draw.choice(types if draw.chance(0.9) else ("int8", "int16", "float32"))
    source = draw.laid_out(draw.array(shape, dtype, 0, draw.choice((2, 90, 4000))))
    return {"src": source}, {"dst": draw.dst(shape, dtype, source)}


def equalize(draw):
    return draw.call("equalizeHist", *gray(draw, ("uint8",)))


def clahe(draw):
    grid = (draw.randint(1, 4), draw.randint(1, 4))
    _, placed, named = draw.call(
        "createCLAHE",
        {},
        {
            "clipLimit": draw.choice((None, 0, 2, 2.5, np.float32(3), -1)),
            "tileGridSize": draw.choice((grid, grid, list(grid), np.array(grid), grid, None, grid[:1])),
        },
    )
    shift = draw.choice((0, 0, 0, 2, 4))

    def apply(module):
        made = module.createCLAHE(*placed, **named)
        made.setBitShift(shift)
        return made.apply

    source, dst = gray(draw, ("uint8", "uint8", "uint8", "uint16"))
    return draw.call(apply, source, dst) if source["src"].size else clahe(draw)


def histogram(draw):
    shape, dtype = draw.shape(), draw.choice(("uint8", "uint8", "uint16", "float32") * 5 + ("float64",))
    images = [draw.laid_out(draw.array(shape, dtype, 0, 1000))]
    if draw.chance(0.2):
        images.append(draw.array(draw.like(shape), dtype))
    channel = draw.randrange(shape[2] if len(shape) == 3 else 1)
    channels = [channel] if draw.chance(0.8) else draw.choice(((channel + 1,), [-1], [], None))
    # With a power of two over a power of two, cv2 puts a value on an edge into the right bin.
    lower, bins = draw.choice((0, 0, 32, -8, 10.5, 0.25)), draw.choice((1, 2, 16, 256, 512))
    ranges = (lower, lower + draw.choice((64, 256, 256, 1024, 2**20)))
    if draw.chance(0.25):
        ranges = draw.choice(([], [], (), None, None, (-(2**40), 2**40), (9, 9), (0,)))
    hist = draw.dst(draw.choice(((bins,), (bins, 1))), "float32")
    required = {"images": images, "channels": channels, "mask": draw.mask(shape), "histSize": [bins], "ranges": ranges}
    return draw.call("calcHist", required, {"hist": hist, "accumulate": draw.choice((None, False, True, True))})


def copy_of(array):
    """With the same strides, which `copy` would not keep."""
    if array.base is None or array.size == 0:
        return array.copy("K")
    start, end = np.lib.array_utils.byte_bounds(array)
    offset = array.ctypes.data - start
    copy = np.ndarray(array.shape, array.dtype, bytearray(end - start), offset, array.strides)
    copy[...] = array
    return copy


def run(module, case, put, errors):
    """The result, which of the arrays it is, and what each of those holds afterwards."""
    function, placed, named = case
    given, arrays = {}, {}

    def fresh(value):
        if isinstance(value, np.ndarray):
            given[id(value)] = value
            return arrays.setdefault(id(value), put(value))
        return [fresh(each) for each in value] if isinstance(value, list) else value

    placed, named = fresh(placed), {key: fresh(value) for key, value in named.items()}
    try:
        result = (function(module) if callable(function) else getattr(module, function))(*placed, **named)
    except errors as error:
        result = error
    return result, [array is result for array in arrays.values()], list(given.values()), list(arrays.values())


def content(value, any_nan=False):
    if value is None or isinstance(value, Exception):
        return value if value is None else "refused"
    array = fetch(value)
    if any_nan and array.dtype.kind == "f":
        array = np.where(np.isnan(array), np.nan, array)
    return array.shape, array.dtype.name, array.tobytes()


def compare(cases, put=copy_of, peer=cv2):
    """How often each kind of outcome was met."""
    # The sign and the payload of a NaN differ between devices.
    met, bytes_of = Counter(), partial(content, any_nan=peer is not cv2)
    for index, case in enumerate(cases):
        expected, is_given, _, arrays = run(peer, case, copy_of, (cv2.error if peer is cv2 else ValueError, TypeError))
        found, found_is_given, given, found_arrays = run(cutone.cv2, case, put, (ValueError, TypeError))
        note = (index, case, found, expected)
        assert bytes_of(found) == bytes_of(expected), note
        assert found_is_given == is_given, note
        # cv2 may write before it refuses, but cutone must not.
        after = given if isinstance(found, Exception) else arrays
        assert list(map(bytes_of, found_arrays)) == list(map(bytes_of, after)), note
        if isinstance(found, np.ndarray) and not any(is_given):
            assert found.flags.c_contiguous and found.flags.writeable, note
        met[
            "refused"
            if isinstance(found, Exception)
            else "none"
            if found is None
            else "dst"
            if any(is_given)
            else "new"
        ] += 1
    return met


def drawn(make, count, *settings):
    draw = Draw(f"{make.__name__}{settings}")
    return [make(draw, *settings) for _ in range(count)]


def assert_varied(met, count):
    assert met.total() == count
    assert met["new"] >= count / 5 and met["dst"] >= count / 10 and met["refused"] >= count / 20, met


@pytest.mark.parametrize(
    ("make", "count"), [(bitwise, 1200), (divide, 1000), (histogram, 600), (equalize, 200), (clahe, 200)]
)
def test_it_equals_cv2(make, count):
    assert_varied(compare(drawn(make, count)), count)


@pytest.mark.parametrize("dtype", TABLE_TYPES)
def test_a_table_of_any_type(dtype):
    assert_varied(compare(drawn(look_up, 150, dtype)), 150)


def has_int64(case):
    _, placed, named = case
    return any(isinstance(value, np.ndarray) and value.dtype == "int64" for value in (*placed, *named.values()))


@pytest.mark.parametrize(
    ("make", "settings"),
    [(bitwise, ()), (divide, ()), (histogram, ()), (equalize, ()), (clahe, ()), (look_up, ("float32",))],
)
def test_tensors_give_the_same(make, settings, device):
    # Only NumPy's int64 is narrowed, since that depends on the values.
    cases = [case for case in drawn(make, 200, *settings) if not has_int64(case)][:120]
    # A machine with a GPU may have another cv2, whose rules for scalars differ.
    peer = cv2 if device == "cpu" else cutone.cv2
    assert_varied(compare(cases, lambda array: tensor(array, device), peer), 120)
