"""DataArrays over NumPy, CuPy and Dask."""

from importlib import import_module

import numpy as np
import pytest
import xarray

import cutone
from chunked import TYPES, Case, Counted, plain
from homes import assert_same, fetch, picture

BANDS = picture(2, 4, 20, 30)
COORDINATES = {"time": [10, 20], "band": list("rgbn"), "y": np.arange(20.0)[::-1], "x": np.arange(30.0), "crs": 4326}


def on_gpu(array):
    return import_module("cupy").asarray(array)


HOLDERS = {
    "numpy": np.copy,
    "dask": lambda array: plain(array, 3 if array.size < 200 else 12),
    "cupy": on_gpu,
    "dask-cupy": lambda array: plain(on_gpu(array), 3 if array.size < 200 else 12),
}


@pytest.fixture(params=[pytest.param(name, marks=[pytest.mark.gpu] * ("cupy" in name)) for name in HOLDERS])
def label(request):
    def labelled(array, dimensions="y x", **attributes):
        names = dimensions.split()
        coordinates = {name: each for name, each in COORDINATES.items() if name in (*names, "crs")}
        data = HOLDERS[request.param](np.asarray(array))
        labelled = xarray.DataArray(data, dims=names, name="scene", attrs=attributes)
        return labelled.assign_coords(
            {name: each if name == "crs" else each[: labelled.sizes[name]] for name, each in coordinates.items()}
        )

    return labelled


def values(array):
    return fetch(array.data.compute() if array.chunks is not None else array.data)


def test_an_image_keeps_its_labels_and_bands_are_never_alpha(label):
    scene = label(BANDS, "time band y x", source="satellite", scale_factor=0.01)
    found = cutone.clahe(scene, 2.0)
    assert_same(values(found), cutone.clahe(BANDS, 2.0, layout="NCHW", keep_alpha=False))
    assert (found.dims, found.name, found.attrs) == (scene.dims, "scene", {"source": "satellite"})
    assert found.coords.identical(scene.coords)
    assert type(found.data) is type(scene.data)
    assert_same(values(cutone.clahe(scene, 2.0, keep_alpha=True))[:, 3], BANDS[:, 3])
    assert_same(values(cutone.clahe(scene.rename(band="channel"), 2.0))[:, 3], BANDS[:, 3])


@pytest.mark.parametrize(
    ("dimensions", "layout"),
    [("z c y x", "DCHW"), ("T Z X Y", "NDWH"), ("x run y channel", "WNHC"), ("a b y x", "NTHW")],
)
def test_the_layout_comes_from_the_names(dimensions, layout):
    image = picture(5, 6, 7, 3)
    found = cutone.clahe_continuous(xarray.DataArray(image, dims=dimensions.split()), grid=(3, 2))
    assert_same(found.data, cutone.clahe_continuous(image, grid=(3, 2), layout=layout))


def test_other_names_leave_the_default_or_need_a_layout():
    assert_same(cutone.stretch(xarray.DataArray(BANDS[0, 0], dims=("lat", "lon"))).data, cutone.stretch(BANDS[0, 0]))
    scene = xarray.DataArray(BANDS[0], dims=("band", "lat", "lon"))
    with pytest.raises(ValueError, match=r"'lat'.*`rename` them, or give a `layout`"):
        cutone.stretch(scene)
    assert_same(cutone.stretch(scene, layout="CHW").data, cutone.stretch(BANDS[0], layout="CHW", keep_alpha=False))


def test_measures_have_labels_and_serve_as_operands(label):
    scene, bare = label(BANDS, "time band y x", units="counts"), {"layout": "NCHW"}
    statistics = cutone.statistics(scene)
    assert (statistics.dims, statistics.attrs) == (("time", "band", "statistic"), {})
    assert set(statistics.coords) == {"time", "band", "statistic", "crs"}
    assert values(statistics.sel(time=20, band="n", statistic="maximum")) == BANDS[1, 3].max()
    assert_same(values(cutone.percentiles(scene, [0, 50]).sel(percent=0)), BANDS.min((2, 3)))
    ends, counts, levels = cutone.tone_range(scene, 2, 98), cutone.calc_hist(scene), cutone.otsu_threshold(scene)
    assert (ends.dims[-1], counts.dims[-1], levels.dims) == ("end", "bin", ("time", "band"))
    assert_same(values(cutone.stretch(scene, range=ends)), cutone.stretch(BANDS, 2, 98, keep_alpha=False, **bare))
    assert_same(values(cutone.match_histogram(scene, counts)), BANDS)
    assert_same(values(cutone.otsu_from_histogram(counts)), values(levels))
    above = cutone.otsu_threshold(BANDS, **bare)[..., None, None] < BANDS
    assert_same(values(cutone.threshold(scene, levels.T)) > 0, above)


def test_operands_are_matched_by_name(label):
    # As many times as bands, so that sizes cannot tell which a mask lacks
    image, mask = BANDS[:, :2], picture(2, 20, 30) > 100
    scene = label(image, "time band y x")
    for name, full in (("time", mask[:, None]), ("band", mask[None])):
        found = cutone.equalize_hist(scene, mask=label(mask.T, f"x y {name}"))
        assert_same(values(found), cutone.equalize_hist(image, mask=full, layout="NCHW"))
    found = cutone.match_histogram(scene, label(BANDS[0, 2:, :9].T, "x y band"))
    assert_same(values(found), cutone.match_histogram(image, BANDS[0, 2:, :9], layout="NCHW"))
    assert_same(values(cutone.match_histogram(scene, scene[:, ::-1])), image)
    with pytest.raises(ValueError, match="`b` has other `y` coordinates"):
        cutone.add(scene, scene.isel(y=slice(None, None, -1)))


def test_settings_are_matched_by_name(label):
    image, bare = BANDS[:, :2] // np.uint8([[1, 2], [3, 5]])[..., None, None], {"layout": "NCHW"}
    scene = label(image, "time band y x")
    ends, levels, counts = cutone.tone_range(scene), cutone.otsu_threshold(scene), cutone.calc_hist(scene)
    amounts = xarray.DataArray([[0.5, 1.5], [2.0, 0.7]], {"time": [10, 20]}, ["time", "step"])
    steps, limits = ["brightness", "gamma"], amounts[:, 0]
    for other in (scene.transpose("band", "time", "y", "x"), scene.transpose("time", "y", "x", "band")):
        for found, expected in [
            (cutone.stretch(other, range=ends), cutone.stretch(image, **bare)),
            (cutone.stretch(other, range=ends[:, 0]), cutone.stretch(image, range=values(ends)[:, :1], **bare)),
            (cutone.threshold(other, levels), cutone.threshold(image, values(levels), **bare)),
            (cutone.threshold(other, levels[0]), cutone.threshold(image, values(levels)[0], **bare)),
            (cutone.threshold(other, levels[0, 0]), cutone.threshold(image, int(values(levels)[0, 0]), **bare)),
            (cutone.match_histogram(other, counts.T), image),
            (cutone.adjust(other, steps, amounts.T), cutone.adjust(image, steps, amounts.values, **bare)),
        ]:
            assert_same(values(found.transpose(*scene.dims)), expected)
    with pytest.raises(ValueError, match="`range` has other `band` coordinates"):
        cutone.stretch(scene[:, ::-1], range=ends)
    with pytest.raises(ValueError, match="`amounts` has other `time` coordinates"):
        cutone.adjust(scene[::-1], steps, amounts)
    with pytest.raises(ValueError, match="`clip_limit` cannot vary along `band`"):
        cutone.clahe(scene, limits.drop_vars("time").rename(time="band"))
    with pytest.raises(ValueError, match="shape"):
        cutone.add(scene, levels[:, 0])


def test_other_dimensions_do_not_end_the_matching(label):
    image, mask = picture(3, 8, 8), picture(8, 8) > 99
    scene = label(image, "band y x")
    assert_same(values(cutone.copy(scene, mask=label(mask.T[None], "time x y"))), image * mask)
    assert_same(values(cutone.absdiff(scene, label(image.T, "x y channel"))), np.zeros_like(image))
    with pytest.raises(ValueError, match="`mask` cannot vary along `t`"):
        cutone.copy(scene, mask=label(image, "t y x"))
    tables = picture(3, 256)
    expected = np.stack([table[plane] for table, plane in zip(tables, image, strict=True)])
    for name in ("band", "t"):
        assert_same(values(cutone.look_up(label(image, f"{name} y x"), label(tables, f"{name} bin"))), expected)


@pytest.mark.parametrize("dimensions", ["t", "band", "y x", "band t", ""])
@pytest.mark.parametrize("order", ["t u band y x", "band y x u t"])
def test_levels_follow_their_names(dimensions, order, label):
    scene = xarray.DataArray(picture(3, 3, 3, 3, 3), dims=order.split())
    level = scene.isel({name: 1 for name in scene.dims if name not in dimensions.split()})
    found = cutone.threshold(
        label(scene.values, order), label(level.values, " ".join(level.dims)) if dimensions else level
    )
    assert_same(values(found) > 0, (scene > level).values)
    assert_same(cutone.subtract(scene.max(), scene).values, scene.values.max() - scene.values)


def test_out_gets_the_attributes_of_the_result():
    def labelled(samples, **attributes):
        return xarray.DataArray(np.uint8([samples]), {"x": [1, 2, 3]}, ["y", "x"], attrs=attributes)

    image, mask = labelled([10, 20, 255]), np.uint8([[1, 0, 1]])
    assert cutone.stretch(image, out=labelled([0] * 3, nodata=0, units="m", source="a")).attrs == {"source": "a"}
    out = labelled([0] * 3, nodata=0)
    with pytest.raises(ValueError, match="`out` marks no-data with 0"):
        cutone.copy(image.assign_attrs(nodata=255), mask=mask, out=out)
    with pytest.raises(ValueError, match="`out` has other `x` coordinates"):
        cutone.copy(image, out=out[:, ::-1])
    assert not out.any()
    assert cutone.copy(image, mask=mask, out=out).attrs == {"nodata": 0}


@pytest.mark.parametrize("dtype", ["int8", "uint16", "float32", "int64"])
def test_any_type_is_split(dtype, label):
    stack = label(BANDS[:, :, None].astype(dtype), "time band z y x")
    assert_same(values(cutone.split(stack)[2]), BANDS[:, 2, None].astype(dtype))


def test_channels_keep_or_lose_their_labels(label):
    scene = label(BANDS, "time band y x")
    assert cutone.pick_channels(scene, [3, 0]).band.values.tolist() == ["n", "r"]
    assert "band" not in cutone.convert_color(scene[:, :3], "rgb", "hsv").coords
    assert cutone.mean_of_frames(scene).dims == ("band", "y", "x")
    assert cutone.from_planar(cutone.to_planar(scene)).dims == ("time", "y", "x", "band")
    channels = cutone.split(scene)
    assert (channels[3].dims, channels[3].band) == (("time", "y", "x"), "n")
    merged = cutone.merge(channels)
    assert merged.dims == ("time", "y", "x", "channel")
    assert_same(values(merged), BANDS.transpose(0, 2, 3, 1))


@pytest.mark.parametrize("attribute", ["_FillValue", "nodata"])
def test_no_data_is_not_counted_and_is_marked_again(attribute, label):
    row = label(np.uint16([[0, 500, 600, 700, 800]]), **{attribute: 0})
    found = cutone.stretch(row, dtype="uint8")
    assert (values(found).tolist(), found.attrs) == ([[0, 1, 85, 170, 255]], {attribute: 0})
    found = cutone.stretch(row, dtype="float32", to=(0, 3))
    np.testing.assert_allclose(values(found), [[np.nan, 0, 1, 2, 3]], 1e-6)
    assert np.isnan(found.attrs[attribute])
    assert values(cutone.statistics(row))[4] == 650
    assert values(cutone.statistics(row, mask=row < 700))[4] == 550


@pytest.mark.parametrize(("dtype", "marker"), [("int16", -9999), ("uint16", 65535), ("float32", -9999.9)])
@pytest.mark.parametrize(
    ("name", "settings"),
    [("clahe_continuous", {}), ("clahe_continuous", {"color": "lab"}), ("equalize_hist", {}), ("match_histogram", {})],
)
def test_no_data_is_what_a_masked_array_masks(name, settings, dtype, marker, label):
    image, reference = picture(20, 30, 3, dtype=dtype), picture(9, 8, 3, dtype=dtype, seed=1)
    image[3:9, 5:, 1] = image[12] = reference[2:4] = marker
    arrays = [image, reference] if name == "match_histogram" else [image]
    masked = getattr(cutone, name)(*(np.ma.masked_equal(each, image[12, 0, 0]) for each in arrays), **settings)
    found = getattr(cutone, name)(*(label(each, "y x band", nodata=marker) for each in arrays), **settings)
    least = np.nan if dtype == "float32" else np.iinfo(masked.dtype).min
    assert_same(values(found), (masked if dtype == "float32" else np.maximum(masked, least + 1)).filled(least))
    assert_same(found.attrs["nodata"], masked.dtype.type(least))


def test_no_data_in_per_pixel_operations(label):
    a, b = label(np.int16([[-9, 1, 2, 0]]), nodata=-9), label(np.int16([[5, 5, 7, 0]]), nodata=7)
    for found, expected, marker in [
        (cutone.add(a, b), [-9, 6, -9, 0], -9),
        (cutone.add(a, b, dtype="uint8"), [0, 6, 0, 0], 0),
        (cutone.copy(a), [-9, 1, 2, 0], -9),
        (cutone.threshold(b, 4), [255, 255, 0, 0], None),
        (cutone.stretch(b, range=(0, 5), dtype="uint8"), [255, 255, 0, 1], 0),
    ]:
        assert (values(found).tolist(), found.attrs.get("nodata")) == ([expected], marker)
    colors = label(np.uint8([[[9, 50, 60], [80, 80, 80]]]), "y x band", nodata=9)
    assert values(cutone.convert_color(colors, "rgb", "gray")).tolist() == [[9, 80]]
    assert values(cutone.convert_color(colors, "rgb", "bgr")).tolist() == [[[60, 50, 9], [80, 80, 80]]]
    assert_same(values(cutone.to_planar(colors, channels=[2, 0])), np.float32([[[60, 80]], [[np.nan, 80]]]))
    frames = label(np.uint8([[[9, 2]], [[4, 4]]]), "time y x", nodata=9)
    assert_same(values(cutone.mean_of_frames(frames)), np.float32([[np.nan, 3]]))


def test_a_marker_that_no_sample_can_have_marks_nothing(label):
    found = cutone.stretch(label(BANDS[0, 0], nodata=-9999))
    assert_same(values(found), cutone.stretch(BANDS[0, 0]))
    assert found.attrs == {}


def test_no_data_costs_no_pass_of_its_own():
    store = Counted(BANDS[0, 0])
    found = cutone.stretch(xarray.DataArray(store.lazy(10), dims=("y", "x"), attrs={"nodata": 100}))
    assert not store.reads
    found.compute()
    assert list(store.reads.values()) == [2] * 6


def test_out_lists_and_video():
    scene = xarray.DataArray(np.int16([[-9, 1, 4]]), dims=("y", "x"), attrs={"nodata": -9})
    out = xarray.DataArray(np.zeros((3, 1), "uint8"), dims=("x", "y"))
    assert cutone.stretch(scene, dtype="uint8", out=out) is out
    assert (out.values.tolist(), out.attrs) == ([[0], [1], [255]], {"nodata": 0})
    gray = xarray.DataArray(BANDS[0, 0], dims=("y", "x"))
    assert_same(cutone.clahe([gray, gray[:9]], [1.5, 3.0])[1].data, cutone.clahe(BANDS[0, 0, :9], 3.0))
    found = cutone.clahe_video(gray.T, cutone.ClaheVideo())
    assert_same(found.data.T, cutone.clahe_video(BANDS[0, 0], cutone.ClaheVideo()))
    assert_same(cutone.clahe(gray.data, mask=gray > 100), cutone.clahe(gray.data, mask=gray.data > 100))


def test_bad_no_data_is_refused():
    gray = xarray.DataArray(BANDS[0, 0], dims=("y", "x"), attrs={"nodata": 0})
    for error, cause, call in [
        (
            ValueError,
            "`nodata` of `image` must be one number",
            lambda: cutone.stretch(gray.assign_attrs(nodata="none")),
        ),
        (ValueError, "different values", lambda: cutone.merge([gray, gray.assign_attrs(nodata=1)])),
        (TypeError, "cannot hold the no-data", lambda: cutone.add(gray.data, gray)),
        (ValueError, "current stream", lambda: cutone.stretch(gray, stream=0)),
    ]:
        with pytest.raises(error, match=cause):
            call()


@pytest.mark.parametrize("seed", range(22))
def test_pictures_of_any_call_are_matched_by_name(seed):
    case = Case(seed)
    names = [{"H": "y", "W": "x", "D": "z"}.get(role, role.lower()) for role in case.layout]
    image = xarray.DataArray(case.image, dims=names)

    def shuffled(key, value):
        is_counts = key == "reference" and value.dtype == np.int32 and case.dtype in TYPES[:4]
        is_picture = key in ("b", "dark", "flat", "mask", "reference", "reference_mask") and not is_counts
        if not is_picture or np.ndim(value) != image.ndim:
            return value
        return xarray.DataArray(value, dims=names).transpose(*case.random.permutation(names))

    for name, arguments in case.calls():
        function = getattr(cutone, name)
        found = function(image, **{key: shuffled(key, value) for key, value in arguments.items()})
        assert_same(found.data, function(case.image, **arguments, layout=case.layout), (name, case.layout))
