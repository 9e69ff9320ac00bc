import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from botross.core.brushes import BRUSH_IDS, BRUSHES, Brush
from botross.sketches.blanks import empty_landscape
from botross.sketches.compose import compose_sketch
from botross.sketches.masks import box_of, components, line
from botross.sketches.strokes import Stroke, complete_strokes

EMPTY = empty_landscape((448, 336), BRUSHES)
NAMES = {brush.id: brush.name for brush in BRUSHES}
RIDGE = [(40, 200), (200, 50), (400, 200)]
ACROSS = [(15, 240), (200, 246), (430, 238)]
any_width = pytest.mark.parametrize("width", [4, 36, 80])


def draw(*strokes, width=10, base=EMPTY):
    return complete_strokes(base, [Stroke(BRUSH_IDS[name], width, points) for name, points in strokes], BRUSHES)


def at(labels, *points):
    return [NAMES[labels[y, x]] for x, y in points]


def area(labels, name):
    return labels == BRUSH_IDS[name]


def arc(x, y, half_width, half_height, start=0.5):
    return [(x + half_width * np.cos(angle), y + half_height * np.sin(angle)) for angle in np.linspace(start, 6.1, 20)]


def test_a_cleared_pad_is_sky_over_a_meadow():
    assert at(draw(), (200, 100), (200, 300)) == ["sky", "grass"]


@any_width
@pytest.mark.parametrize("ground", ["grass", "snow", "sea"])
def test_a_ridge_reaches_the_ground_line_and_stays_behind_it_in_either_order(width, ground):
    strokes = [("mountain", RIDGE), (ground, ACROSS)]
    labels = draw(*strokes, width=width)
    assert np.array_equal(labels, draw(*strokes[::-1], width=width))
    assert [NAMES[each] for each in dict.fromkeys(labels[:, 150])] == ["sky", "mountain", ground]
    assert area(labels, ground)[250:].all()


def test_the_cleared_ground_gives_way_to_a_lower_horizon_even_after_reshaping():
    wide = np.array(Image.fromarray(EMPTY).resize((544, 272), Image.Resampling.NEAREST))
    assert at(draw(("sea", [(10, 230), (530, 230)]), base=wide), (200, 200), (200, 250)) == ["sky", "sea"]


def test_blades_of_grass_and_waves_are_one_ground():
    blades = [("snow", [(x, 270), (x + 4, 250)]) for x in range(10, 448, 30)]
    assert area(draw(*blades), "snow")[275:].all()


@any_width
@pytest.mark.parametrize(("name", "y"), [("lake", 275), ("cloud", 70), ("rock", 270), ("bush", 270), ("leafy", 120)])
def test_an_open_outline_or_a_scribble_is_solid(name, y, width):
    scribble = [(160 + step % 2 * 130, y - 40 + 11 * step) for step in range(8)]
    for points in (arc(225, y, 70, 42), scribble):
        assert area(draw((name, points), width=width), name)[y - 20 : y + 20, 195:255].all()


@any_width
def test_walls_and_then_a_roof_are_one_cabin(width):
    walls = [("cabin", [(150, 220), (150, 290)]), ("cabin", [(270, 220), (270, 290)])]
    [cabin] = components(area(draw(*walls, ("cabin", [(140, 222), (210, 160), (280, 222)]), width=width), "cabin"))
    assert cabin[200:285, 185:235].all() and not cabin[165, 130]


@any_width
def test_upright_strokes_of_pine_are_a_pine_each(width):
    pines = area(draw(("pine", [(150, 90), (152, 280)]), ("pine", [(215, 120), (215, 280)]), width=width), "pine")
    assert pines[100, 150] and pines[130, 215] and not pines[130, 185]
    assert pines[275, 120:240].all()


@pytest.mark.parametrize("stick", ["leafy", "trunk", None])
def test_a_crown_always_stands_on_one_trunk(stick):
    strokes = [(stick, [(200, 150), (200, 260)])] if stick else []
    labels = draw(*strokes, ("leafy", arc(200, 100, 55, 50)))
    assert at(labels, (200, 100), (200, 200), (170, 195)) == ["leafy", "trunk", "sky"]
    assert len(components(area(labels, "trunk"))) == 1


def test_two_banks_are_one_river():
    labels = draw(("river", [(210, 215), (140, 335)]), ("river", [(240, 215), (300, 335)]), width=5)
    assert at(labels, (222, 240), (222, 320), (100, 320)) == ["river", "river", "grass"]


def test_a_sun_loses_its_rays_and_a_crescent_stays_one():
    rays = [[(100 + reach * np.cos(angle), 80 + reach * np.sin(angle)) for reach in (40, 60)] for angle in range(6)]
    strokes = [("sun", points) for points in [arc(100, 80, 28, 28, start=0), *rays]]
    [disc] = components(area(draw(*strokes, width=5), "sun"))
    assert disc[80, 100] and 50 < box_of(disc).width < 70
    crescent = [(110, 40), (75, 55), (65, 80), (75, 105), (110, 120), (92, 100), (88, 80), (92, 60), (110, 40)]
    moon = area(draw(("sun", crescent), width=5), "sun")
    assert moon[80, 77] and not moon[80, 103]


@pytest.mark.parametrize("name", ["cabin", "pine", "leafy", "bush", "rock", "trunk", "mountain", "lake"])
def test_nothing_floats(name):
    labels = draw((name, [(220, 90)]), width=20)
    assert not area(labels, "sky")[90:, 220].any()


def test_new_things_go_behind_and_in_front_of_a_scene_as_they_would_in_nature():
    scene = draw(("pine", [(100, 60), (100, 280)]), ("lake", arc(300, 295, 70, 25)))
    labels = draw(("mountain", RIDGE), ("snow", ACROSS), ("cabin", [(120, 290)]), base=scene, width=30)
    assert at(labels, (100, 150), (200, 150), (200, 300)) == ["pine", "mountain", "snow"]
    assert at(labels, (300, 295), (120, 278)) == ["lake", "cabin"]


def test_the_sky_brush_erases_only_what_came_before():
    labels = draw(("mountain", RIDGE), ("sky", [(200, 30), (200, 150)]), ("pine", [(200, 120), (200, 260)]), width=30)
    assert at(labels, (200, 80), (200, 150), (150, 150)) == ["sky", "pine", "mountain"]


def test_a_painter_of_other_things_gets_its_strokes_as_drawn():
    brushes = (Brush("wall", 1, "#ff0000"), Brush("mountain", 2, "#00ff00"))
    base = empty_landscape((448, 336), brushes)
    assert np.array_equal(complete_strokes(base, [Stroke(2, 9, RIDGE)], brushes), 1 + line(base, RIDGE, 9))


points = st.lists(st.tuples(st.integers(5, 218), st.integers(5, 162)), min_size=1, max_size=5)
strokes = st.builds(Stroke, st.sampled_from(list(NAMES)), st.integers(2, 60), points)
bases = st.sampled_from(
    [empty_landscape((224, 168), BRUSHES), *(compose_sketch(seed, (224, 168)) for seed in range(4))]
)


@settings(max_examples=150)
@given(bases, strokes)
def test_any_stroke_of_any_brush_and_size_shows_where_it_was_drawn(base, stroke):
    labels = complete_strokes(base, [stroke], BRUSHES)
    assert (labels[line(base, stroke.points, stroke.width + 30)] == stroke.brush).any()


@given(bases, st.lists(strokes, max_size=6), st.integers(-300, 300))
def test_any_strokes_even_off_the_canvas_give_a_label_map_and_leave_the_base_alone(base, strokes, shift):
    before = base.copy()
    moved = [stroke._replace(points=[(x + shift, y - shift / 3) for x, y in stroke.points]) for stroke in strokes]
    for each in (strokes, moved):
        labels = complete_strokes(base, each, BRUSHES)
        assert labels.shape == base.shape and labels.dtype == np.uint8 and np.isin(labels, list(NAMES)).all()
    assert np.array_equal(base, before)
