import pickle

import pytest
import torch
from torchvision.transforms.v2 import functional

import cutone
from cutone.torch import CLAHE, AutoContrast, Equalize
from homes import assert_same, fetch, picture, tensor

BATCH = picture(4, 3, 48, 64)
FORMS = [
    lambda batch: batch,
    lambda batch: batch[0],
    lambda batch: batch[:, :1],
    lambda batch: batch[..., 3:40, 5:],
    lambda batch: batch.contiguous(memory_format=torch.channels_last),
]


@pytest.mark.parametrize("form", FORMS)
def test_equalize_and_auto_contrast_beside_torchvision(form, device):
    images = tensor(BATCH, device)
    images[1, 0] = 77
    images = form(images)
    assert_same(Equalize()(images), functional.equalize(images))
    rounded_up = AutoContrast()(images).int() - functional.autocontrast(images).int()
    assert rounded_up.unique().tolist() == [0, 1]
    torch.testing.assert_close(AutoContrast()(images / 255), functional.autocontrast(images / 255))


@pytest.mark.parametrize("form", FORMS)
def test_clahe_is_the_function(form, device):
    images = form(tensor(BATCH, device))
    plain, layout = fetch(images), "NCHW"[-images.ndim :]
    color = "lab" if images.shape[-3] == 3 else None
    assert_same(CLAHE(2.3, (2, 3))(images), cutone.clahe(plain, 2.3, (2, 3), color=color, layout=layout))
    wide, function = images.to(torch.uint16), cutone.clahe_continuous if color else cutone.clahe
    assert_same(CLAHE(2.3)(wide), function(fetch(wide), 2.3, color=color, layout=layout))
    assert_same(CLAHE(2.3, color=None)(wide), cutone.clahe(fetch(wide), 2.3, layout=layout))
    assert_same(CLAHE(2.3, (2, 3), None)(images), cutone.clahe(plain, 2.3, (2, 3), layout=layout))
    for space in (color, None):
        expected = cutone.clahe_continuous(fetch(images / 256), 2.3, range=(0, 1), color=space, layout=layout)
        assert_same(CLAHE(2.3, color=space)(images / 256), expected)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_floats_keep_their_type(dtype, device):
    images = (tensor(BATCH, device) / 255).to(dtype)
    exact, slack = images.to(torch.promote_types(dtype, torch.float32)), max(torch.finfo(dtype).eps, 1e-6)
    for module, expected in [
        (Equalize(), functional.equalize(exact)),
        (AutoContrast(), functional.autocontrast(exact)),
        (CLAHE(2.0), CLAHE(2.0)(exact)),
    ]:
        torch.testing.assert_close(module(images), expected.to(dtype), atol=slack, rtol=0)
    assert torch.equal(CLAHE(2.0)(images * 64), CLAHE(2.0)(exact * 64).to(dtype))


def test_each_float_picture_has_its_own_units(device):
    gray = tensor(BATCH[0, :1], device) / 255
    blank = torch.full_like(gray, torch.nan)
    found = CLAHE(2.0)(torch.stack([gray, gray * 3000, gray * 2 - 1, blank]))
    assert_same(found[0], CLAHE(2.0)(gray))
    for enhanced, image in zip(found[1:3], (gray * 3000, gray * 2 - 1), strict=True):
        low, high = min(image.min().item(), 0), max(image.max().item(), 1)
        tones = cutone.clahe_continuous(image, 2.0, range=(low, high), layout="CHW")
        torch.testing.assert_close(enhanced, low + tones * (high - low))
    assert found[3].isnan().all()
    assert CLAHE(2.0)(blank[None][:0]).shape == (0, *gray.shape)


def test_alpha_is_kept_unless_it_is_a_band(device):
    rgba = tensor(picture(2, 4, 30, 40), device)
    for images in (rgba, rgba.float()):
        found = CLAHE(2.0)(images)
        assert_same(found[:, 3], images[:, 3])
        assert_same(found[:, :3], CLAHE(2.0)(images[:, :3]))
    for make in (lambda **settings: CLAHE(2.0, **settings), Equalize, AutoContrast):
        assert_same(make()(rgba)[:, 3], rgba[:, 3])
        assert_same(make(keep_alpha=False)(rgba)[:, 3:], make()(rgba[:, 3:]))
        assert_same(make(keep_alpha=True)(rgba[:, 2:] / 255)[:, 1], rgba[:, 3] / 255)


def test_a_module_that_was_pickled_before_alpha():
    for module in (CLAHE(2.0), Equalize(), AutoContrast()):
        expected = module(tensor(BATCH))
        del module.__dict__["keep_alpha"]
        assert_same(pickle.loads(pickle.dumps(module))(tensor(BATCH)), expected)


@pytest.mark.parametrize("color", ["lab", None])
def test_each_picture_draws_its_own_limit(color, device):
    images, module = tensor(BATCH[[0] * 4], device), CLAHE((1, 5), (1, 1), color)
    torch.manual_seed(1)
    limits = torch.empty(4, dtype=torch.float64, device=device).uniform_(1, 5).tolist()
    torch.manual_seed(1)
    found = module(images)
    assert_same(found, cutone.clahe(fetch(images), limits, (1, 1), color=color, layout="NCHW"))
    assert len(found.flatten(1).unique(dim=0)) > 1


@pytest.mark.parametrize("form", FORMS)
def test_the_operators_keep_their_contracts(form, device):
    images = form(tensor(BATCH, device))
    limits = torch.ones(len(images) if images.ndim == 4 else 1, device=device)
    torch.library.opcheck(torch.ops.cutone.clahe, (images, limits, [2, 2], None))
    torch.library.opcheck(torch.ops.cutone.clahe, (images.float(), limits, [2, 2], "lab"))
    torch.library.opcheck(torch.ops.cutone.equalize, (images,))


def test_compiled_as_one_graph(device):
    modules, images = torch.nn.Sequential(CLAHE(2.0), Equalize(), AutoContrast(1, 99)), tensor(BATCH, device)
    drawn, fixed = CLAHE((3, 3 + 1e-9), (1, 1)), CLAHE(2.0)

    def steps(batch):
        return fixed(drawn(modules(batch // 2)) * 2.0)

    # Inductor needs a C++ compiler for the CPU.
    compiled = torch.compile(steps, fullgraph=True, backend="inductor" if device == "cuda" else "aot_eager")
    for batch in (images, images[:3, :, :40]):
        assert_same(compiled(batch), steps(batch))


def test_gradients_are_refused(device):
    with pytest.raises(ValueError, match="requires gradients"):
        CLAHE()(torch.rand(1, 3, 8, 8, device=device, requires_grad=True))
