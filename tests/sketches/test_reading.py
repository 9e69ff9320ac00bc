import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

from botross.core.brushes import BRUSH_IDS, BRUSHES, draw_labels
from botross.core.errors import BotRossError
from botross.sketches.blanks import BLANK
from botross.sketches.reading import MAX_SIDE, NotASketchError, read_sketch

SKY, MOUNTAIN, GRASS, PINE, LAKE, TRUNK = map(BRUSH_IDS.get, ("sky", "mountain", "grass", "pine", "lake", "trunk"))


def scene(top=SKY, peak=MOUNTAIN, bottom=GRASS):
    labels = Image.new("L", (320, 240), top)
    pen = ImageDraw.Draw(labels)
    pen.polygon([(40, 170), (150, 45), (270, 170)], peak)
    pen.polygon([(0, 175), (320, 155), (320, 240), (0, 240)], bottom)
    return np.array(labels)


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def read(image):
    return read_sketch(image, BRUSHES)


def test_clean_sketches_are_read_exactly_down_to_single_pixels():
    labels = np.random.default_rng(0).choice(list(BRUSH_IDS.values()), (30, 50)).astype(np.uint8)
    grey, colour = Image.fromarray(labels), draw_labels(labels)
    indexed = grey.copy()
    indexed.putpalette(np.random.default_rng(1).bytes(768))
    deep = Image.fromarray(labels.astype(np.uint16))
    forms = [colour, colour.convert("RGBA"), grey, indexed, deep]
    forms += [image.convert("RGB").quantize(method=Image.Quantize.MEDIANCUT) for image in (colour, grey)]  # lossless
    for image in [*forms, *(grey.convert(mode) for mode in ("RGB", "RGBA", "LA", "P"))]:
        assert np.array_equal(read(saved(image)), labels), image.mode


@given(st.permutations(list(BRUSH_IDS.values())), st.floats(0, 6), st.integers(50, 95))
def test_soft_edges_and_jpeg_never_add_a_brush(ids, blur, quality):
    labels = scene(*ids[:3])
    found = read(saved(draw_labels(labels).filter(ImageFilter.GaussianBlur(blur)), "JPEG", quality=quality))
    assert set(found.flat) == set(ids[:3])
    assert (found == labels).mean() > 0.95


@pytest.mark.parametrize("spoil", [lambda grey: grey.filter(ImageFilter.BoxBlur(1)), lambda grey: saved(grey, "JPEG")])
def test_blended_ids_never_add_a_brush(spoil):
    found = read(spoil(Image.fromarray(scene())))
    assert set(found.flat) == {SKY, MOUNTAIN, GRASS}
    assert (found == scene()).mean() > 0.98


def test_a_thin_soft_stroke_survives():
    labels = scene()
    labels[20:120, 20:24] = TRUNK
    assert (read(draw_labels(labels).filter(ImageFilter.BoxBlur(1)))[25:115, 22] == TRUNK).all()


def test_rough_colours_count_as_the_nearest_brush():
    sketch = Image.new("RGB", (80, 60), (120, 190, 255))
    sketch.paste((130, 240, 60), (0, 40, 80, 60))
    assert read(sketch)[[0, -1], 0].tolist() == [SKY, GRASS]


@pytest.mark.parametrize("blank", ["white", "transparent", "grey"])
def test_open_blanks_become_sky_and_grass(blank):
    labels = scene(BLANK, MOUNTAIN, BLANK)
    labels[195:215, 100:200] = LAKE
    image = Image.fromarray(labels) if blank == "grey" else draw_labels(labels)
    if blank == "transparent":
        image = Image.composite(image.convert("RGBA"), Image.new("RGBA", image.size), Image.fromarray(labels != BLANK))
    found = read(saved(image))
    assert (found[:40] == SKY).all() and (found[225:] == GRASS).all()
    assert (found == LAKE).sum() == (labels == LAKE).sum()


def test_an_outline_is_filled_with_its_own_brush():
    labels = np.full((200, 200), BLANK, np.uint8)
    labels[40:100, 40:100] = PINE
    labels[44:96, 44:96] = BLANK
    found = read(draw_labels(labels))
    assert (found[40:100, 40:100] == PINE).all()
    assert found[10, 10] == SKY


def test_half_transparent_sky_is_not_snow():
    assert (read(Image.new("RGBA", (40, 30), (*BRUSHES[0].rgb, 140))) == SKY).all()


@pytest.mark.parametrize(
    ("size", "shape"),
    [((1, 1), (1, 1)), ((3, 900), (900, 3)), ((4096, 1), (1, MAX_SIDE)), ((2048, 64), (32, MAX_SIDE))],
)
@pytest.mark.parametrize("colour", ["white", "#86cdec"])
def test_any_size_or_shape(size, shape, colour):
    found = read(Image.new("RGB", size, colour))
    assert found.shape == shape
    assert set(found.flat) <= {SKY, GRASS}


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_photograph_is_called_one(mode):
    blotches = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
    photo = Image.fromarray(blotches).resize((320, 240), Image.Resampling.BICUBIC).convert(mode)
    with pytest.raises(NotASketchError, match=r"^holiday\.jpg: looks like a photograph"):
        read_sketch(photo, BRUSHES, name="holiday.jpg")


def test_unknown_ids_are_listed():
    with pytest.raises(BotRossError, match=r"unknown ids \(0, 99\); use 3 sky"):
        read(Image.fromarray(scene(SKY, 99, 0)))


def test_a_grey_picture_on_a_blank_ground_is_not_taken_for_an_empty_sketch():
    cut_out, pencil = np.full((2, 200, 200), BLANK, np.uint8)
    cut_out[60:140, 60:140] = np.random.default_rng(0).integers(0, 255, (80, 80))
    pencil[100:102] = 0
    for pixels, cause in [(cut_out, "looks like a photograph"), (pencil, r"unknown ids \(0\)")]:
        with pytest.raises(BotRossError, match=cause):
            read(Image.fromarray(pixels))


@pytest.mark.parametrize("name", ["pad.png", "blobify.png", "ids.png"])
def test_sketches_saved_by_the_first_release_read_the_same(name):
    """One sketch with a line of every brush, in each of the forms that the release saved."""
    released = Path(__file__).with_name("released")
    assert np.array_equal(read(released / name), Image.open(released / "ids.png"))
