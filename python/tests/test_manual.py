"""The examples, and the Python in the README and the manual."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import cutone
from homes import assert_same

ROOT = Path(__file__).parents[2]


def run_example(name, *arguments, folder):
    command = [sys.executable, ROOT / "python/examples" / name, *arguments]
    return subprocess.run(command, cwd=folder, check=True, text=True, stdout=subprocess.PIPE).stdout


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/porting.md"])
def test_the_page_runs(page, monkeypatch):
    blocks, names = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL), {}
    assert blocks
    monkeypatch.chdir(ROOT)
    for block in blocks:
        exec(block, names)


def test_augmenting_a_batch(tmp_path, device):
    assert device in run_example("augment_batch.py", "--device", device, folder=tmp_path)
    with Image.open(tmp_path / "example-output/augmented.png") as sheet:
        assert sheet.mode == "RGB"


def test_the_example_keeps_an_output_that_exists(tmp_path):
    (tmp_path / "mine.png").write_text("mine")
    with pytest.raises(subprocess.CalledProcessError):
        run_example("augment_batch.py", "--output", "mine.png", folder=tmp_path)
    assert (tmp_path / "mine.png").read_text() == "mine"


def test_a_zarr_image(tmp_path):
    import zarr

    assert "100%" in run_example("zarr_scene.py", "--side", "2500", folder=tmp_path)
    source, enhanced = (zarr.open_array(tmp_path / f"example-output/{name}.zarr")[:] for name in ("scene", "enhanced"))
    assert_same(enhanced, cutone.clahe_continuous(source, 3, (16, 16), dtype="uint8"))
