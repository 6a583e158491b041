"""Runs each recipe of docs/python-recipes.md on a file that is made here."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cutone
from homes import assert_same, picture

PREAMBLE, *SECTIONS = (Path(__file__).parents[2] / "docs/python-recipes.md").read_text().split("\n## ")


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(title):
        [section], names = [section for section in SECTIONS if title in section.splitlines()[0]], {}
        for block in re.findall(r"```python\n(.*?)```", PREAMBLE + section, re.DOTALL):
            exec(block, names)
        return names

    monkeypatch.chdir(tmp_path)
    return run


def test_every_recipe_has_a_test():
    assert len(SECTIONS) == sum(name.startswith("test_") for name in globals()) - 1


@pytest.mark.parametrize("interpretation", ["MONOCHROME1", "MONOCHROME2"])
def test_dicom(run, interpretation):
    import pydicom

    hounsfield = picture(4, 32, 32, dtype="int16") // 2 - 1000
    Path("series").mkdir()
    for index, samples in enumerate(hounsfield):
        one, intercept = pydicom.Dataset(), -1024 - 100 * index
        one.SOPClassUID = pydicom.uid.CTImageStorage
        one.set_pixel_data((samples - intercept).astype("uint16"), interpretation, 12)
        one.RescaleSlope, one.RescaleIntercept, one.ImagePositionPatient = 1, intercept, [0, 0, 5 * index - 10]
        one.save_as(f"series/{9 - index}.dcm", enforce_file_format=True)
    found = run("DICOM")
    tones = np.clip((hounsfield + 1000) / 1400, 0, 1)
    expected = 255 * (1 - tones if interpretation == "MONOCHROME1" else tones)
    np.testing.assert_allclose(found["window"], expected, atol=0.501)
    assert np.corrcoef(found["detail"].ravel(), expected.ravel())[0, 1] > 0.5


def test_geotiff(run):
    import rasterio

    bands, place = picture(4, 40, 50, dtype="int16"), rasterio.Affine(10, 0, 500_000, 0, -10, 6_000_000)
    bands[:, :9] = -9999
    profile = {"width": 50, "height": 40, "count": 4, "dtype": "int16", "crs": "EPSG:32633", "transform": place}
    with rasterio.open("scene.tif", "w", nodata=-9999, **profile) as file:
        file.write(bands)
    run("GeoTIFF")
    with rasterio.open("stretched.tif") as file:
        assert (file.transform, file.crs.to_epsg(), file.nodata) == (place, 32633, 0)
        found = file.read()
    assert not found[:, :9].any()
    assert_same(found[:, 9:], cutone.stretch(bands[:, 9:], 2, 98, dtype="uint8", layout="CHW").clip(1))


def test_ome_zarr(run):
    import zarr

    stack, image = picture(2, 2, 6, 32, 32, dtype="uint16"), zarr.open_group("stack.zarr", mode="w")
    image.create_array("0", data=stack, chunks=(1, 1, 4, 20, 32))
    axes = [{"name": name, "type": {"t": "time", "c": "channel"}.get(name, "space")} for name in "tczyx"]
    level = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [1.0] * 5}]}
    image.attrs["ome"] = {"version": "0.5", "multiscales": [{"axes": axes, "datasets": [level]}]}
    run("OME-Zarr")
    expected = cutone.clahe_continuous(stack, 3.0, (4, 4, 2), dtype="uint8", layout="TCZYX")
    assert_same(zarr.open_array("enhanced.zarr")[:], expected)


def test_video(run):
    clips = {"clip.nv12": picture(3, 720, 640), "clip.p010": picture(3, 720, 640, dtype="uint16") // 4 * 64}
    for name, clip in clips.items():
        clip.tofile(name)
    run("NV12")
    for (name, before), scale in zip(clips.items(), (1, 256), strict=True):
        after = np.fromfile(name, before.dtype).reshape(before.shape)
        assert_same(after[:, 480:], before[:, 480:])
        assert 16 * scale <= after[:, :480].min() < after[:, :480].max() <= 235 * scale
        assert after[:, :480].std() > 1.2 * before[:, :480].std()
        assert not (after % max(scale // 4, 1)).any()


def test_training(run):
    for index in range(16):
        (folder := Path(f"photos/{index % 2}")).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture(80, 90, 3, seed=index)).save(folder / f"{index}.png")
    found = run("training")
    assert found["loss"].isfinite()
    assert found["model"][2].weight.grad.any()
