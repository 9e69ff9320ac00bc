import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageFilter

from botross import BotRossError, Painter
from botross.core.brushes import BRUSH_IDS, BRUSHES, Brush
from botross.core.images import save_image, software_tag
from botross.painting.oil.finish import oil_finish
from botross.painting.oil.marks import edge_flow, stroke_angles
from botross.painting.oil.regions import ToolRegions
from botross.painting.oil.tools import BLENDER, BRUSH_TOOLS, FAN, ROUND, TOOLS
from botross.sketches.compose import compose_sketch


def fine_detail(picture):
    return np.abs(np.asarray(picture, float) - picture.filter(ImageFilter.GaussianBlur(1))).mean(2)


def plain(brush, scale=4, seed=0):
    labels = np.full((8, 8), BRUSH_IDS[brush], np.uint8)
    return oil_finish(Image.new("RGB", (96, 96), (70, 60, 50)), labels, BRUSHES, scale=scale, seed=seed)


def test_a_large_painting_is_the_same_from_afar_and_has_new_detail_close_up():
    painter, labels = Painter.from_pretrained(device="cpu"), compose_sketch(1)
    small, large = painter.paint(labels), painter.paint(labels, scale=4)
    assert large.size == (1792, 1344)
    assert np.abs(np.asarray(large.reduce(16), int) - small.reduce(8)).mean() < 3
    assert fine_detail(large).mean() > 1.3 * fine_detail(small.resize(large.size, Image.Resampling.LANCZOS)).mean()


def test_the_sketch_chooses_the_texture_and_the_seed_the_strokes():
    sky, bush = plain("sky"), plain("bush")
    assert 0 < fine_detail(sky).mean() < fine_detail(bush).mean()
    assert bush.tobytes() == plain("bush").tobytes() != plain("bush", seed=1).tobytes()


def test_a_knife_leaves_no_scratches_in_mist():
    assert fine_detail(plain("mountain")).max() < 3 * fine_detail(plain("sky")).max()


def test_every_brush_has_its_own_tool():
    assert set(BRUSH_TOOLS) == set(BRUSH_IDS)


@pytest.mark.parametrize("degrees", [0, 30, 90, -45])
def test_strokes_run_along_edges(degrees):
    y, x = np.indices((40, 40), np.float32)
    stripes = np.sin(y * np.cos(np.radians(degrees)) - x * np.sin(np.radians(degrees))).astype(np.float32)
    angles = stroke_angles(ROUND, edge_flow(stripes), np.full((200, 2), 20), np.random.default_rng(0))
    assert abs(((angles - degrees + 90) % 180 - 90).mean()) < 3


def test_tools_follow_the_painted_outline_and_not_the_sketched_one():
    labels = np.full((60, 90), BRUSH_IDS["sky"], np.uint8)
    labels[:, 45:] = BRUSH_IDS["pine"]
    pixels = np.full((60, 90, 3), 0.8, np.float32)
    pixels[:30, 40:] = pixels[30:, 56:] = np.random.default_rng(0).uniform(0, 0.4, (30, 1, 1))
    tools = ToolRegions(pixels, labels, BRUSHES).tools(pixels)
    assert (TOOLS[tools[10, 42]], TOOLS[tools[50, 48]]) == (FAN, BLENDER)


@settings(max_examples=8)
@given(st.integers(1, 50), st.integers(1, 50), st.sampled_from([4, 8]), st.integers(0, 2**32 - 1))
def test_any_shape_with_anyones_brushes_keeps_its_mean_colour(width, height, scale, seed):
    rng, brushes = np.random.default_rng(seed), [Brush("wall", 0, "red"), Brush("tree", 3, "green")]
    picture = Image.fromarray(rng.integers(60, 200, (2, 2, 3), np.uint8)).resize((2 * width, 2 * height))
    finished = oil_finish(picture, rng.choice([0, 3], (3, 4)), brushes, scale=scale, seed=seed)
    assert finished.size == (scale * width, scale * height)
    assert np.abs(np.mean(finished, (0, 1)) - np.mean(picture, (0, 1))).max() < 2


def test_every_format_records_the_print_resolution(tmp_path):
    picture = plain("rock", scale=8)
    picture.save(tmp_path / "own.png")
    for name in ("a.png", "a.jpg", "a.webp"):
        save_image(pickle.loads(pickle.dumps(picture)), tmp_path / name, software_tag("Us"))
    for name in ("own.png", "a.png", "a.jpg"):
        assert Image.open(tmp_path / name).info["dpi"] == pytest.approx((300, 300), abs=0.01)
    exif = Image.open(tmp_path / "a.webp").getexif()
    assert (exif[ExifTags.Base.XResolution], exif[ExifTags.Base.Software]) == (300, "Us")


def test_a_painting_too_long_to_save_is_refused():
    with pytest.raises(BotRossError, match="longer than 16383"):
        oil_finish(Image.new("RGB", (5000, 2)), np.full((1, 1), 3), BRUSHES, scale=8)
