"""Filling a sketch by meaning."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageDraw
from scipy import ndimage

from botross import make_collage
from botross.collage import inventory, labelling
from botross.collage.exploded import show_used
from botross.collage.outlining import STEEPEST, outline
from botross.collage.slots import find_slots
from botross.core.brushes import BRUSH_IDS, BRUSHES, draw_labels
from botross.core.segmenter import CLASSES
from botross.data.collection import open_collection
from botross.ui.self_painted import GALLERY

SIZE = (400, 300)
PEAK = [(20, 190), (200, 50), (380, 190)]


def scene(*, mountain=None, pines=(), cabin=None, ground="grass"):
    """A label map. A pine is its middle, top and height, and a cabin its left, top and width."""
    labels = Image.new("L", SIZE, BRUSH_IDS["sky"])
    pen = ImageDraw.Draw(labels)
    if mountain:
        pen.polygon(mountain, BRUSH_IDS["mountain"])
    pen.rectangle((0, 180, *SIZE), BRUSH_IDS[ground])
    for x, top, height in pines:
        pen.polygon([(x, top), (x + height / 4, top + height), (x - height / 4, top + height)], BRUSH_IDS["pine"])
    if cabin:
        corners = np.array([(0, 0.3), (0.5, 0), (1, 0.3), (1, 0.7), (0, 0.7)]) * cabin[2] + cabin[:2]
        pen.polygon(corners.ravel().tolist(), BRUSH_IDS["cabin"])
    return np.asarray(labels)


def read_colours(pixels, size=SIZE, at_once=1):
    """Stands in for the segmenter on pictures that are painted in brush colours."""
    small = cv2.resize(np.asarray(pixels), size, interpolation=cv2.INTER_NEAREST_EXACT).astype(int)
    nearest = np.abs(small[:, :, None] - [brush.rgb for brush in CLASSES]).sum(3).argmin(2)
    return np.array([brush.id for brush in CLASSES], np.uint8)[nearest]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Each has one thing, in another place and size than the sketches below want it."""
    folder = tmp_path_factory.mktemp("flat")
    scenes = {
        "plain": scene(),
        "mountain": scene(mountain=[(60, 185), (190, 90), (320, 185)]),
        "pine": scene(pines=[(200, 90, 130)]),
        "cabin": scene(cabin=(120, 150, 110)),
    }
    for name, labels in scenes.items():
        draw_labels(labels).save(folder / f"{name}.png")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(labelling, "label_picture", read_colours)
        inventory.take_inventory(open_collection(folder))
    return folder


def test_each_thing_is_cut_whole_from_a_source_that_has_one_and_moved_into_place(sources):
    sketch = scene(mountain=PEAK, pines=[(70, 60, 200)], cabin=(280, 200, 80))
    collage = make_collage(sources, guide=draw_labels(sketch), size=SIZE, edges="hard")
    shown = read_colours(collage.image)
    for name, spot in {"mountain": (200, 120), "pine": (70, 200), "cabin": (320, 235)}.items():
        drawn, found = sketch == BRUSH_IDS[name], shown == BRUSH_IDS[name]
        assert (drawn & found).sum() / (drawn | found).sum() > 0.7
        picture, place = collage.source_at(*spot)
        assert picture.name == f"{name}.png"
        fitted = collage.pieces[collage.piece_map[spot[::-1]]].source_size(SIZE)
        assert picture.load().resize(fitted).getpixel(place) == collage.image.getpixel(spot)
    assert (shown == sketch).mean() > 0.9
    assert show_used(collage, "cabin.png").getpixel((157, 175)) == collage.image.getpixel((320, 235))
    assert not collage.notes


def test_a_thing_that_no_source_has_is_left_out_and_named(sources):
    collage = make_collage([sources / "plain.png"], guide=draw_labels(scene(cabin=(280, 200, 80))), size=SIZE)
    assert collage.notes == ("The sources have nothing like the sketch's cabin, so it is left out.",)


def test_photos_and_the_random_layout_are_matched_by_colour(sources):
    assert not make_collage(sources, guide=next(GALLERY.glob("*.webp")), size=(40, 30)).from_sketch
    assert not make_collage(sources, guide=sources / "pine.png", size=(40, 30), layout="random").from_sketch


def test_overlapping_pines_get_a_slot_each_and_nearer_things_come_later():
    sketch = scene(mountain=PEAK, pines=[(100, 40, 200), (150, 110, 160)], cabin=(280, 200, 80))
    slots = find_slots(sketch, "large", np.random.default_rng(0))
    assert [slot.brush for slot in slots] == ["sky", "mountain", "grass", "pine", "pine", "cabin"]


@pytest.mark.parametrize(("brush", "strips"), [("grass", 2), ("sea", 1), ("rock", 1)])
def test_tall_ground_is_cut_in_strips_but_a_sea_or_a_cliff_is_whole(brush, strips):
    sketch = scene().copy()
    sketch[120:] = BRUSH_IDS[brush]
    assert [slot.brush for slot in find_slots(sketch, "medium", np.random.default_rng(0))] == ["sky", *[brush] * strips]


def test_plain_trees_become_a_pine_or_a_crown_on_a_trunk():
    sketch = Image.fromarray(scene(pines=[(80, 40, 180)])).point(
        lambda each: BRUSH_IDS["tree"] if each == BRUSH_IDS["pine"] else each
    )
    ImageDraw.Draw(sketch).circle((280, 90), 50, BRUSH_IDS["tree"])
    ImageDraw.Draw(sketch).line((280, 90, 280, 250), BRUSH_IDS["tree"], 10)
    slots = find_slots(np.asarray(sketch), "large", np.random.default_rng(0))
    assert [slot.brush for slot in slots] == ["sky", "grass", "pine", "trunk", "leafy"]


def test_a_fence_is_cut_as_posts_and_two_rails_within_its_band():
    sketch = scene().copy()
    sketch[220:270, 50:350] = BRUSH_IDS["fence"]
    fence = find_slots(sketch, "large", np.random.default_rng(0))[-1].shape
    assert not fence[sketch != BRUSH_IDS["fence"]].any()
    posts, rails = (ndimage.label(fence[220:270, 50:350].all(axis))[1] for axis in (0, 1))
    assert (posts, rails) == (7, 2)


def test_a_mountain_that_ends_in_a_sheer_wall_is_given_a_slope():
    wall = scene(mountain=[(100, 190), (100, 60), (250, 60), (380, 190)])
    slot = find_slots(wall, "large", np.random.default_rng(0))[1]
    mask = outline(slot, np.asarray(draw_labels(wall)), wall == BRUSH_IDS["mountain"])
    assert mask[70, 200]
    assert np.abs(np.diff(mask[:170].sum(0))).max() <= STEEPEST


@settings(max_examples=8)
@given(
    arrays(np.uint8, st.tuples(*[st.integers(1, 3)] * 2), elements=st.sampled_from([brush.id for brush in BRUSHES])),
    st.sampled_from([(1, 1), (3, 200), (90, 60)]),
    st.sampled_from(["torn", "feathered", "hard"]),
)
def test_any_sketch_fills_any_canvas(sources, labels, size, edges):
    guide = draw_labels(labels).resize((96, 72), Image.Resampling.NEAREST)
    collage = make_collage(sources, guide=guide, size=size, edges=edges, piece_size="large")
    assert collage.image.size == size
    assert sum(collage.shares().values()) == pytest.approx(1)


def test_the_segmenter_finds_a_mountain_in_the_gallery_and_is_needed_only_once(monkeypatch):
    gallery = open_collection(GALLERY).subset(range(10))
    guide = draw_labels(scene(mountain=PEAK))
    collage = make_collage(gallery, guide=guide, size=SIZE, edges="hard")
    labels = labelling.label_picture(np.asarray(collage.image), SIZE, 1)
    assert [labels[y, 200] for y in (130, 260)] == [BRUSH_IDS["mountain"], BRUSH_IDS["grass"]]

    monkeypatch.delattr(labelling, "label_picture")
    inventory._in_memory.cache_clear()
    assert make_collage(gallery, guide=guide, size=SIZE, edges="hard").image.tobytes() == collage.image.tobytes()
