"""The conventions of diffusers. test_model.py runs the published copy of this class."""

import numpy as np
import pytest
import torch

from botross.core.brushes import draw_labels
from botross.core.errors import BotRossError
from botross.painting.painter import Painter
from botross.publish.networks import EnlargerModel, GeneratorModel
from botross.publish.pipeline import BotRossPipeline
from botross.sketches.compose import compose_sketch

MAPS = np.stack([compose_sketch(seed, (128, 96)) for seed in (1, 2, 3)])
PICTURES = [draw_labels(labels) for labels in MAPS]
PIXELS = np.stack(PICTURES)


@pytest.fixture
def pipeline(saved):
    return BotRossPipeline(
        GeneratorModel.from_pretrained(saved / "generator"), EnlargerModel.from_pretrained(saved / "enlarger")
    )


def seeded(seed):
    return torch.Generator().manual_seed(seed)


def levels_apart(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


def test_pictures_arrays_and_tensors_paint_alike(pipeline):
    tensor = torch.from_numpy(PIXELS).permute(0, 3, 1, 2)
    for batches in (
        (PICTURES, PIXELS, PIXELS / 255, tensor, tensor / 255, list(tensor)),
        (list(MAPS), MAPS, torch.from_numpy(MAPS).long(), torch.from_numpy(MAPS)[:, None]),
    ):
        first, *others = (pipeline(image=batch, scale=1).images for batch in batches)
        assert len(first) == 3
        assert all(images == first for images in others)


def test_a_batch_is_one_pass_and_paints_what_single_calls_do(pipeline, saved):
    passes = []
    pipeline.generator.register_forward_hook(lambda module, inputs, output: passes.append(len(output)))
    images = pipeline([MAPS[0], MAPS[1], MAPS[2].T], num_images_per_prompt=2, seed=5).images
    assert passes == [4, 2]
    painter = Painter.from_pretrained(saved, "cpu")
    singles = [painter.paint(labels, seed=seed) for labels in (MAPS[0], MAPS[1], MAPS[2].T) for seed in (5, 6)]
    assert max(map(levels_apart, images, singles, strict=True)) < 0.3 < levels_apart(*images[:2])


def test_generators_decide_the_takes(pipeline):
    def paint(generator, takes=1):
        return pipeline(MAPS[0], generator=generator, num_images_per_prompt=takes, scale=1).images

    used = seeded(1)
    assert paint(used) == paint(seeded(1)) != paint(used)
    assert levels_apart(paint([seeded(2), seeded(1)], 2)[1], paint(seeded(1))[0]) < 0.3


def test_output_types(pipeline):
    pictures = pipeline(MAPS).images
    (array,) = pipeline(MAPS, output_type="np", return_dict=False)
    assert array.dtype == np.float32
    assert np.array_equal((array * 255).round(), np.stack(pictures))
    assert torch.equal(pipeline(MAPS, output_type="pt").images, torch.from_numpy(array).permute(0, 3, 1, 2))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_a_cast_lasts_and_is_computed_in(pipeline, dtype):
    before, computed = pipeline(MAPS[0]).images[0], []
    pipeline.to(dtype).generator.into8.register_forward_hook(lambda *call: computed.append(call[-1].dtype))
    assert levels_apart(pipeline(MAPS[0]).images[0], before) < 2
    assert computed == [dtype]
    assert pipeline.dtype == pipeline(MAPS[0], output_type="pt").images.dtype == dtype


@pytest.mark.parametrize(
    ("image", "options", "cause"),
    [
        (PIXELS / 127.5 - 1, {}, "from 0 to 1"),
        (MAPS.astype(int) + 256, {}, "from 0 to 255"),
        (np.zeros((2, 8, 8, 7)), {}, "channels"),
        ([], {}, "at least one"),
        (MAPS, {"output_type": "latent"}, "output_type"),
        (MAPS, {"generator": seeded(0), "seed": 0}, "not both"),
        (MAPS, {"generator": [seeded(0)]}, r"each painting \(3\)"),
        ([MAPS[0], MAPS[0].T], {"output_type": "np"}, "different shapes"),
    ],
)
def test_mistakes_are_named(pipeline, image, options, cause):
    with pytest.raises(BotRossError, match=cause):
        pipeline(image, **options)
