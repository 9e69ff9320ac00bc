"""Inputs that have broken similar tools, where no feature's own tests already have them."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image

from botross import BotRossError, find_themes, make_collage
from botross.core.brushes import BRUSHES, draw_labels
from botross.themes.page.view import explorer_page
from botross.train.data.pairs import load_pairs
from botross.train.data.samples import load_samples

SKY = np.full((48, 64), 3, np.uint8)


def one_pair(folder, label):
    for part, picture in (("paintings", Image.new("RGB", label.size, "teal")), ("labels", label)):
        (folder / part).mkdir()
        picture.save(folder / part / "view.png")
    return load_pairs(folder)["train"]


def tiles(count, size=(40, 30)):
    """Pictures in which no channel is ever under 100."""
    blocks = np.random.default_rng(0).integers(100, 256, (count, 3, 4, 3), np.uint8)
    return [Image.fromarray(each).resize(size, Image.Resampling.NEAREST) for each in blocks]


def test_one_label_pixel_equal_to_the_number_of_classes_is_named(tmp_path):
    labels = SKY.copy()
    labels[5, 5] = len(BRUSHES) + 1  # the number itself is the bush's id
    with pytest.raises(BotRossError, match=rf"view\.png: .*\[{len(BRUSHES) + 1}\]"):
        one_pair(tmp_path, Image.fromarray(labels))


@pytest.mark.parametrize("mode", ["L", "1", "RGB"])
def test_a_black_and_white_mask_is_two_classes(tmp_path, mode):
    mask = Image.fromarray(np.repeat(np.uint8([0, 255]), 32).reshape(8, 8)).convert(mode)
    assert np.array_equal(one_pair(tmp_path, mask)[0]["label"], np.repeat([0, 1], 32).reshape(8, 8))


def test_a_colour_mask_of_an_ordinary_photo_size_trains_on_its_nine_classes(tmp_path):
    ids = np.uint8([brush.id for brush in BRUSHES[:9]])
    labels = np.asarray(Image.fromarray(ids.reshape(3, 3)).resize((640, 480), Image.Resampling.NEAREST))
    (sample,) = load_samples(one_pair(tmp_path, draw_labels(labels)), side=96)
    assert sample.labels.shape == sample.painting.shape[:2]
    assert set(np.unique(sample.labels)) == set(ids)


def test_sixteen_pictures_get_a_map_with_their_likes_nearest():
    greys = [Image.new("L", (8, 6), level) for level in (*range(8), *range(240, 248))]
    pictures = explorer_page(find_themes(greys))["pictures"]
    indices = [int(each["name"].removeprefix("picture ")) - 1 for each in pictures]
    assert sorted(indices) == list(range(16))
    assert all(indices[near] // 8 == indices[cell] // 8 for cell in range(16) for near in pictures[cell]["nearest"])


@pytest.mark.parametrize("count", [5, 20_000])
def test_the_finest_mosaic_leaves_no_cell_black_and_stays_small(count):
    sources, guide = tiles(5) * (count // 5), Image.radial_gradient("L")
    tracemalloc.start()
    collage = make_collage(sources, guide=guide, layout="random", size=(120, 90), piece_size="small", edges="hard")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(collage.pieces) > 100
    assert np.min(collage.image) > 50
    assert peak < 100e6
