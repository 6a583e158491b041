"""Over random axes, strides and channels, a function gives what its plain call gives on each plane."""

from dataclasses import dataclass

import numpy as np
import pytest

import cutone
from homes import assert_same, fetch

# Pictures, channels, slices, rows and columns: the order in which results are compared.
ORDER = "TNCDHW"


@dataclass
class Case:
    """Its arrays have all the axes of `ORDER`, of which those that `axes` lacks have one sample."""

    random: np.random.Generator
    home: object
    axes: str
    shape: tuple

    @classmethod
    def drawn(cls, seed, home):
        random = np.random.default_rng(seed)
        most = {"T": 2, "N": 3, "C": 20, "D": 3, "H": 19, "W": 37}
        axes = "".join(random.permutation([axis for axis in ORDER if axis in "HW" or random.random() < 0.6]))
        shape = tuple(int(random.integers(1, most[axis] + 1)) if axis in axes else 1 for axis in ORDER)
        return cls(random, home, axes, shape)

    @property
    def options(self):
        layout = self.axes.translate(str.maketrans("DHW", "ZYX")) if self.shape[-1] % 2 else self.axes
        return {"layout": layout, **self.home.options}

    def image(self):
        return self.random.integers(60, 190, self.shape, "uint8")

    def arranged(self, array, axes):
        kept = [axis for axis in ORDER if axis in axes]
        array = array.reshape([size for axis, size in zip(ORDER, array.shape, strict=True) if axis in kept])
        return array.transpose([kept.index(axis) for axis in axes])

    def put(self, array, axes=None):
        """A view with these axes, in a random order in memory, with random gaps and directions."""
        array = self.arranged(array, axes or self.axes)
        order, steps = self.random.permutation(array.ndim), self.random.choice([1, 1, 1, 2], array.ndim)
        margins = self.random.integers(0, 2, array.ndim)
        # PyTorch has no negative strides.
        signs = self.random.choice([1, 1, 1 if "torch" in self.home.name else -1], array.ndim)
        crop = tuple(slice(int(margin), None, int(step)) for margin, step in zip(margins, steps, strict=True))
        flip = tuple(slice(None, None, int(sign)) for sign in signs)
        whole = np.zeros(np.array(array.shape)[order] * steps + margins, array.dtype)
        whole[crop][flip] = array.transpose(order)
        view, back = self.home.put(whole)[crop][flip], np.argsort(order).tolist()
        return view.permute(back) if hasattr(view, "permute") else view.transpose(back)

    def mask(self):
        """One for all channels, without their axis, or one for each."""
        if self.random.random() < 0.5:
            mask = self.image() > 90
            return mask, self.put(mask)
        mask = self.image()[:, :, :1] > 90
        return np.broadcast_to(mask, self.shape), self.put(mask, self.axes.replace("C", ""))


def seeds(home):
    """JAX compiles anew for each shape, and its views are copies with no strides to try."""
    return range(3 if "jax" in home.name else 12)


def each_plane(function, *arrays, is_volume_whole=True):
    """The results along the axes of pictures and channels. `function` also gets the channel."""
    leading = arrays[0].shape[: 3 if is_volume_whole else 4]
    results = [
        function(*(array[index].reshape(-1, array.shape[-1]).copy() for array in arrays), index[2])
        for index in np.ndindex(leading)
    ]
    return np.stack(results).reshape(*leading, *results[0].shape)


# Each takes two images, a number for each of their channels, and keywords. Those marked take a mask.
MAPS = {
    "clahe": (True, lambda a, b, numbers, **o: cutone.clahe(a, 3, (2, 3), **o)),
    "continuous": (True, lambda a, b, numbers, **o: cutone.clahe_continuous(a, 2, (3, 2), range=(50, 200), **o)),
    "equalize": (True, lambda a, b, numbers, **o: cutone.equalize_hist(a, **o)),
    "stretch": (True, lambda a, b, numbers, **o: cutone.stretch(a, 5, 90, **o)),
    "match": (True, lambda a, b, numbers, **o: cutone.match_histogram(a, b, **o)),
    "add": (False, lambda a, b, numbers, **o: cutone.add_weighted(a, 0.5, b, 0.7, **o)),
    "subtract": (False, lambda a, b, numbers, **o: cutone.subtract(a, numbers, **o)),
    "divide": (False, lambda a, b, numbers, **o: cutone.divide(numbers, a, scale=90, **o)),
    "convert_scale": (False, lambda a, b, numbers, **o: cutone.convert_scale(a, 0.5, numbers, **o)),
    "xor": (False, lambda a, b, numbers, **o: cutone.bitwise_xor(a, b, **o)),
    "threshold": (False, lambda a, b, numbers, **o: cutone.threshold(a, numbers, **o)),
}
MEASURES = {
    "calc_hist": cutone.calc_hist,
    "hist_even": lambda a, **o: cutone.hist_even(a, 7, 50, 180, **o),
    "hist_range": lambda a, **o: cutone.hist_range(a, [0, 90, 100, 170], **o),
    "statistics": lambda a, **o: cutone.statistics(a, **o)[..., :4],
    "otsu": cutone.otsu_threshold,
}


@pytest.mark.parametrize("name", MAPS)
def test_maps(name, home):
    takes_mask, function = MAPS[name]
    for seed in seeds(home):
        case = Case.drawn([seed, *name.encode()], home)
        a, b, numbers = case.image(), case.image(), case.random.integers(70, 150, case.shape[2]).tolist()
        mask, given_mask = case.mask()
        is_masked, given, options = takes_mask and seed % 2, case.put(a), case.options

        def plain(a, b, mask, channel):
            return function(a, b, numbers[channel], **({"mask": mask} if is_masked else {}))  # noqa: B023

        expected = each_plane(plain, a, b, mask, is_volume_whole=name not in ("clahe", "continuous"))
        options["out"] = [None, case.put(b), given][seed % 3] if home.is_writable else None
        found = function(given, case.put(b), numbers, **options, **({"mask": given_mask} if is_masked else {}))
        assert_same(found, case.arranged(expected.reshape(case.shape), case.axes), (seed, case.axes, case.shape))


@pytest.mark.parametrize("name", MEASURES)
def test_measures(name, home):
    function = MEASURES[name]
    for seed in seeds(home):
        case = Case.drawn([seed, *name.encode()], home)
        image, (mask, given_mask) = case.image(), case.mask()
        if seed % 2:
            mask, given_mask = np.ones(case.shape, bool), None
        expected = each_plane(lambda plane, mask, _: function(plane, mask=mask), image, mask)
        # The axes of pictures keep their order, and that of channels follows them.
        leading = [axis for axis in case.axes if axis in "TN"] + ["C"] * ("C" in case.axes)
        order = [ORDER.index(axis) for axis in leading + [axis for axis in "TNC" if axis not in leading]]
        shape = [case.shape[ORDER.index(axis)] for axis in leading] + list(expected.shape[3:])
        expected = expected.transpose(*order, *range(3, expected.ndim)).reshape(shape)
        found = function(case.put(image), mask=given_mask, **case.options)
        assert_same(fetch(found), expected, (seed, case.axes, case.shape))
