"""What the modules of `cutone.torch` draw, and the samples that they take."""

import pickle

import pytest
import torch
from PIL import Image
from torchvision import tv_tensors
from torchvision.transforms import v2

import cutone
from cutone import Step
from cutone.torch import CLAHE, AutoContrast, ColorJitter, Equalize, RandomTone
from homes import assert_same, picture, tensor

BATCH = picture(6, 3, 24, 32)
MODULES = [CLAHE, Equalize, AutoContrast, lambda **settings: ColorJitter(0.4, 0.4, 0.4, 0.1, **settings), RandomTone]


def seeded(module, *inputs, seed=0):
    torch.manual_seed(seed)
    return module(*inputs)


def distinct(images):
    return len(images.flatten(1).unique(dim=0))


@pytest.mark.parametrize("spreads", [(0.4, 1.5, (0.2, 0.3), 0.1), (0, 0.5, 0, (-0.5, 0)), (None, 0, 0.2, None)])
def test_jitter_draws_as_torchvision_does(spreads, device):
    theirs = v2.ColorJitter(*spreads)
    ranges = {step: ends for step in list(Step)[1:5] if (ends := getattr(theirs, step.name.lower()))}
    torch.manual_seed(0)
    steps, amounts = ColorJitter(*spreads)._draw(2000, torch.device(device))
    assert steps.sort().values.unique(dim=0).tolist() == [list(ranges)]
    assert distinct(steps) == {4: 24, 2: 2, 1: 1}[len(ranges)]
    for step, ends in ranges.items():
        torch.testing.assert_close([each.item() for each in amounts[steps == step].aminmax()], ends, atol=0.01, rtol=0)


@pytest.mark.parametrize("magnitude", [None, 9, 30])
def test_tones_are_those_of_rand_augment(magnitude, device):
    names = {"Color": "SATURATION"}
    torch.manual_seed(0)
    steps, amounts = RandomTone(3, magnitude)._draw(4000, torch.device(device))
    assert len(steps.unique()) == 7
    for name in ["Brightness", "Color", "Contrast", "Posterize", "Solarize"]:
        magnitudes, is_signed = v2.RandAugment._AUGMENTATION_SPACE[name]
        theirs = magnitudes(31, 1, 1).float()[slice(None) if magnitude is None else [magnitude]]
        theirs = torch.cat([1 - theirs, 1 + theirs]) if is_signed else theirs
        ours = amounts[steps == Step[names.get(name, name.upper())]].unique().cpu()
        torch.testing.assert_close(ours, theirs.unique())


@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32])
def test_a_module_is_the_function_of_its_draws(dtype, device):
    images, top = tensor(BATCH, device), 255 if dtype == torch.uint8 else 1
    images = images if top == 255 else images / 255
    settings = {"dtype": torch.float16, "mean": [0.5, 0.4, 0.3], "deviation": 0.25}
    for module in (ColorJitter(0.4, 0.4, 0.4, 0.1, **settings), RandomTone(4, **settings)):
        steps, amounts = seeded(module._draw, len(images), images.device)
        amounts = torch.where(steps == Step.SOLARIZE, amounts * top, amounts)
        assert_same(seeded(module, images), cutone.adjust(images, steps, amounts, layout="NCHW", **settings))
    assert_same(ColorJitter()(images), images)
    assert_same(RandomTone(0)(images[0]), images[0])
    assert ColorJitter(0.1, mean=0.5)(images).dtype == torch.float32


@pytest.mark.parametrize("make", MODULES)
def test_p_is_drawn_for_each_picture(make, device):
    images = tensor(BATCH[[0] * 200], device)
    changed = (seeded(make(p=0.3), images) != images).flatten(1).any(1)
    assert 35 < changed.sum() < 85
    assert_same(make(p=0)(images), images)
    assert_same(make(p=0)(images[0]), images[0])
    with pytest.raises(ValueError, match="`p` is 2"):
        make(p=2)


def test_p_leaves_float64_whole(device):
    images = tensor(BATCH, device).double() / 255
    assert_same(ColorJitter(0.4, p=0)(images), images)


def test_a_dtype_by_name():
    assert RandomTone(dtype="float16")(tensor(BATCH)).dtype == torch.float16


def test_p_of_16_bits(device):
    images = tensor(picture(40, 1, 16, 16, dtype="uint16"), device)
    is_kept = (seeded(CLAHE(p=0.5), images).int() == images.int()).flatten(1).all(1)
    assert 0 < is_kept.sum() < len(images)


@pytest.mark.parametrize("make", MODULES)
def test_a_sample_in_compose(make, device):
    image, clip = tensor(BATCH[0], device), tensor(BATCH[[0] * 4], device)
    boxes = tv_tensors.BoundingBoxes([[1, 2, 3, 4]], format="XYXY", canvas_size=(24, 32))
    rest = {"mask": tv_tensors.Mask(image.clone()), "boxes": boxes, "labels": torch.ones(3, 4, 5), "name": "cup"}
    sample = {"image": tv_tensors.Image(image), "video": tv_tensors.Video(clip), **rest}
    found, expected = seeded(v2.Compose([make(), v2.Identity()]), sample), seeded(make(), image)
    assert (type(found["image"]), type(found["video"])) == (tv_tensors.Image, tv_tensors.Video)
    assert_same(found["image"], expected)
    assert_same(found["video"], expected.expand_as(clip))
    assert all(found[name] is item for name, item in rest.items())
    changed, label = seeded(v2.Compose([make()]), image, rest["labels"])
    assert_same(changed, expected)
    assert label is rest["labels"]


def test_each_clip_has_its_own_draw(device):
    clips = tensor(BATCH[[0] * 12], device).unflatten(0, (3, 4))
    for given in (clips, tv_tensors.Video(clips)):
        found = seeded(ColorJitter(0.4, hue=0.2), given)
        assert (distinct(found), distinct(found.flatten(0, 1))) == (3, 3)


def test_a_pil_image():
    module, image = ColorJitter(0.4, 0.4), tensor(BATCH[0])
    found = seeded(module, v2.functional.to_pil_image(image))
    assert isinstance(found, Image.Image)
    assert_same(v2.functional.pil_to_tensor(found), seeded(module, image))
    assert module(Image.new("L", (5, 4))).size == (5, 4)


def test_workers_differ_and_seeds_repeat():
    def epoch():
        loader = torch.utils.data.DataLoader([tensor(BATCH[0])] * 4, None, num_workers=2, collate_fn=ColorJitter(0.5))
        return torch.stack(list(loader))

    assert distinct(seeded(epoch)) == 4
    assert_same(seeded(epoch), seeded(epoch))


def test_a_module_that_was_pickled_without_p():
    for module in (CLAHE(2.0), Equalize(), AutoContrast()):
        expected = module(tensor(BATCH))
        del module.__dict__["p"]
        assert_same(pickle.loads(pickle.dumps(module))(tensor(BATCH)), expected)


def test_compiled_as_one_graph(device):
    modules = torch.nn.Sequential(ColorJitter(0.4, 0, 0.4, 0.1, p=0.9), Equalize(p=0.5), RandomTone(mean=0.5))
    compiled = torch.compile(modules, fullgraph=True, backend="aot_eager")
    for images in (tensor(BATCH, device), tensor(BATCH[:3, :, :20], device)):
        assert_same(seeded(compiled, images), seeded(modules, images))
    steps, amounts = modules[0]._draw(len(images), images.device)
    torch.library.opcheck(torch.ops.cutone.adjust, (images, steps, amounts, torch.float16, [0.5], None))


def test_inductor_draws_each_amount_from_its_range(device, request):
    # Loading the code that PyTorch 2.4 compiles makes the whole thread flush tiny floats to zero.
    request.addfinalizer(lambda: torch.set_flush_denormal(False))
    module = ColorJitter((0.2, 0.3), (0.4, 0.5), (0.6, 0.7), (0.0, 0.1))
    steps, amounts = torch.compile(module._draw, fullgraph=True)(50, torch.device(device))
    for step, low, high in module.ranges:
        drawn = amounts[steps == step]
        assert len(drawn.unique()) > 40
        assert low <= drawn.min() <= drawn.max() <= high


@pytest.mark.gpu
@pytest.mark.parametrize("make", MODULES[3:])
def test_each_replay_draws_anew(make):
    module, images, graph = make(p=0.9), tensor(BATCH, "cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = module(images)
    compiled = torch.compile(module, fullgraph=True, mode="reduce-overhead")
    for run in (lambda: (graph.replay(), found)[1], lambda: compiled(images)):
        assert distinct(torch.stack([run().clone() for _ in range(5)])) == 5


@pytest.mark.parametrize("module", [ColorJitter(0.3, hue=0.1), RandomTone(2, 11)])
def test_no_kind_of_first_call_spoils_later_ones(module, device, monkeypatch):
    def fake(images):
        with torch._subclasses.FakeTensorMode() as mode:
            module(mode.from_tensor(images))

    def captured(images):
        with torch.cuda.graph(torch.cuda.CUDAGraph()):
            module(images)

    images = tensor(BATCH, device)
    expected = seeded(module, images).cpu().numpy()
    first_calls = [fake, torch.inference_mode()(module), torch.func.functionalize(module)]
    for first_call in [*first_calls, lambda images: torch.jit.trace(module, images), *[captured] * images.is_cuda]:
        monkeypatch.setattr(cutone._draws, "KEPT", {})
        first_call(images)
        assert_same(seeded(module, images).cpu().numpy(), expected)


def test_a_schedule_of_settings_keeps_few_tables(monkeypatch):
    monkeypatch.setattr(cutone._draws, "KEPT", {})
    images, magnitude = tensor(BATCH), torch.tensor(0.0)
    scheduled = RandomTone(8, magnitude)
    for step in range(1, 100):
        magnitude += 0.25
        assert_same(seeded(scheduled, images), seeded(RandomTone(8, step / 4), images))
        ColorJitter(step / 100)(images)
    assert len(cutone._draws.KEPT) <= 32


def test_bad_settings_are_named(device):
    for make, phrase in [
        (lambda: ColorJitter(hue=0.6), "`hue` is 0.6"),
        (lambda: ColorJitter(-1), "`brightness` is -1"),
        (lambda: ColorJitter(contrast=(2, 1)), "`contrast`"),
        (lambda: RandomTone(9), "`num_ops` is 9"),
        (lambda: RandomTone(magnitude=31), "`magnitude` is 31"),
        (lambda: ColorJitter(hue=0.1)(tensor(BATCH[:, :2], device)), "`hue` needs gray or RGB"),
    ]:
        with pytest.raises(ValueError, match=phrase):
            make()


def test_a_batch_between_two_images_does_not_part_their_draws():
    image = tensor(BATCH[0])
    first, _, last = ColorJitter(0.9)([tv_tensors.Image(each) for each in (image, tensor(BATCH), image)])
    assert_same(first, last)
