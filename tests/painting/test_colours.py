import colorsys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageColor

from botross import Painter
from botross.core.brushes import BRUSH_IDS
from botross.painting.colours.palettes import LUMA
from botross.sketches.compose import LabelCanvas, compose_sketch


@pytest.fixture(scope="module")
def painter():
    return Painter.from_pretrained(device="cpu")


def meadow(horizon=0.6):
    easel = LabelCanvas((448, 336))
    easel.below("grass", [(0, horizon), (1, horizon)])
    return easel


def pixels(picture):
    return np.array(picture, float)


def test_moods_and_chosen_colours_reach_the_picture(painter):
    labels = meadow().labels

    def sky(**options):
        return pixels(painter.paint(labels, scale=1, **options))[20:150].mean((0, 1))

    assert sky(mood="night") @ LUMA < 0.6 * (sky(mood="summer") @ LUMA)
    muted_orange = [209, 156, 43]
    assert sky(mood="summer", colours={"sky": "orange"}) == pytest.approx(muted_orange, abs=25)
    red, green, blue = sky(mood=Image.linear_gradient("L").convert("RGB").point([*range(256)] * 2 + [0] * 256))
    assert blue < 0.7 * min(red, green)


@given(st.integers(0, 10**6), st.integers(0, 2**32 - 1))
def test_auto_gives_no_red_grass_and_no_black_blot(painter, sketch, seed):
    middle = painter.choose_palette(compose_sketch(sketch), seed=seed).mean(1)
    red, green, _ = middle[[brush.name for brush in painter.brushes].index("grass")]
    assert red < 1.45 * green
    assert (middle @ LUMA).min() > 0.06


def test_a_canvas_of_one_brush_starts_in_summer_and_changes_with_the_take(painter):
    sea = np.full((30, 40), BRUSH_IDS["sea"], np.uint8)
    assert np.array_equal(painter.choose_palette(sea), painter.colourist.moods["summer"])
    assert np.array_equal(painter.choose_palette(sea, seed=1), painter.colourist.moods["spring"])


def test_auto_picks_winter_light_for_snow(painter):
    easel = meadow()
    easel.below("snow", [(0, 0.6), (1, 0.6)])
    leafy = [brush.name for brush in painter.brushes].index("bush")

    def greenness(labels):
        colours = np.mean([painter.choose_palette(labels, seed=seed)[leafy] for seed in range(20)], (0, 1))
        return colours[1] - colours[2]

    assert greenness(easel.labels) < greenness(meadow().labels) - 0.05


def test_similar_sketches_get_different_first_takes(painter):
    firsts = {painter.choose_palette(meadow(horizon).labels).tobytes() for horizon in np.linspace(0.5, 0.62, 7)}
    assert len(firsts) >= 4


@pytest.mark.parametrize("mood", ["auto", "summer", "winter", "sunset"])
def test_a_moods_four_takes_differ_in_colour(painter, mood):
    takes = [painter.choose_palette(compose_sketch(0), mood=mood, seed=seed) for seed in range(4)]
    assert min(np.abs(one - other).mean() for one, other in combinations(takes, 2)) > 0.015


@pytest.mark.parametrize("mood", Painter.moods)
def test_snow_under_a_pale_sky_is_modelled_and_not_burnt_out(painter, mood):
    easel = LabelCanvas((448, 336))
    easel.below("snow", [(0, 0.55), (1, 0.55)])
    picture = pixels(painter.paint(easel.labels, mood=mood, scale=1))
    assert (picture >= 245).any(2).mean() < 0.05
    assert (picture[210:] @ LUMA).std() > 8


@pytest.mark.parametrize(("brush", "colour"), [("cabin", "red"), ("cabin", "blue"), ("leafy", "magenta")])
def test_a_vivid_colour_gives_a_shaded_thing_of_that_hue(painter, brush, colour):
    easel = meadow()
    easel.house(0.3, 0.85, 0.3, 0)
    easel.oval("leafy", 0.75, 0.45, 0.17, 0.17)
    picture = pixels(painter.paint(easel.labels, mood="summer", colours={brush: colour}, scale=1))
    thing = picture[easel.labels == BRUSH_IDS[brush]]
    hue, wanted = (colorsys.rgb_to_hsv(*rgb)[0] for rgb in (np.median(thing, 0), ImageColor.getrgb(colour)))
    assert abs((hue - wanted + 0.5) % 1 - 0.5) < 0.07
    assert np.subtract(*np.percentile(thing @ LUMA, [85, 15])) > 30


def test_the_sun_is_yellow_by_day_and_a_pale_moon_by_night(painter):
    easel = meadow()
    easel.oval("sun", 0.7, 0.2, 0.09, 0.09)
    day, night = (pixels(painter.paint(easel.labels, mood=mood, scale=1)) for mood in ("summer", "night"))
    disc = easel.labels == BRUSH_IDS["sun"]
    red, _, blue = day[disc].mean(0)
    assert red > 200 and red > blue + 30
    assert night[disc].mean(0).min() > 170 > 2 * night[30:100, 40:160].mean()
