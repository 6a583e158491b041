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
    assert_same(CLAHE(2.3)(images.to(torch.uint16)), cutone.clahe(plain.astype("uint16"), 2.3, layout=layout))
    assert_same(CLAHE(2.3, (2, 3), None)(images), cutone.clahe(plain, 2.3, (2, 3), layout=layout))
    assert_same(
        CLAHE(2.3)(images / 256), cutone.clahe_continuous(fetch(images / 256), 2.3, range=(0, 1), layout=layout)
    )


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
    torch.library.opcheck(
        torch.ops.cutone.clahe,
        (images, torch.ones(len(images) if images.ndim == 4 else 1, device=device), [2, 2], None),
    )
    torch.library.opcheck(torch.ops.cutone.equalize, (images,))


def test_compiled_as_one_graph(device):
    modules, images = torch.nn.Sequential(CLAHE(2.0), Equalize(), AutoContrast(1, 99)), tensor(BATCH, device)
    drawn = CLAHE((3, 3 + 1e-9), (1, 1))

    def steps(batch):
        return drawn(modules(batch // 2)) * 2.0

    # Inductor needs a C++ compiler for the CPU.
    compiled = torch.compile(steps, fullgraph=True, backend="inductor" if device == "cuda" else "aot_eager")
    for batch in (images, images[:3, :, :40]):
        assert_same(compiled(batch), steps(batch))


def test_gradients_are_refused(device):
    with pytest.raises(ValueError, match="requires gradients"):
        CLAHE()(torch.rand(1, 3, 8, 8, device=device, requires_grad=True))
