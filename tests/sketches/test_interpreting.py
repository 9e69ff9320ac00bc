import io
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

from botross.core.brushes import BRUSH_IDS, BRUSHES, Brush, draw_labels
from botross.core.errors import BotRossError
from botross.sketches.blanks import BLANK, empty_landscape
from botross.sketches.compose import compose_sketch
from botross.sketches.interpreting import interpret_sketch
from botross.sketches.masks import line
from botross.sketches.reading import NotASketchError, read_sketch
from botross.sketches.strokes import complete_strokes

ROOT = Path(__file__).parents[2]
NAMES = {brush.id: brush.name for brush in BRUSHES}
EMPTY = empty_landscape((448, 336), BRUSHES)

# One scene in ordinary colours: what it is, a point inside it, its colour and its outline.
SCENE = [
    ("mountain", (230, 150), "#808085", [(110, 210), (200, 70), (250, 140), (290, 100), (350, 210)]),
    ("grass", (130, 315), "#46aa3c", [(-9, 210), (460, 210), (460, 350), (-9, 350)]),
    ("cabin", (65, 260), "#d23228", [(25, 290), (25, 235), (15, 235), (65, 185), (115, 235), (105, 235), (105, 290)]),
    ("pine", (400, 190), "#0a5a28", [(365, 260), (400, 100), (435, 260)]),
    ("lake", (250, 278), "#1e64d2", [(250 + 75 * np.cos(turn), 278 + 26 * np.sin(turn)) for turn in np.r_[0:6.3:0.3]]),
]


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def drawing(*, paper="white", filled=False, pen=None, width=3):
    """`pen` is one colour for all outlines."""
    image = Image.new("RGB", (448, 336), paper)
    hand = ImageDraw.Draw(image)
    for _, _, colour, outline in SCENE:
        hand.polygon(outline, colour if filled else paper)
        hand.line([*outline, outline[0]], pen or colour, width)
    return image


def in_crayon(image):
    rng = np.random.default_rng(0)
    rows, columns = np.indices(image.size[::-1])
    pressure = (0.7 + 0.4 * np.sin(rows + columns / 2) + rng.normal(0, 0.15, rows.shape)).clip(0, 1)
    return Image.fromarray((255 - (255 - np.asarray(image)) * pressure[..., None]).astype(np.uint8))


def ruled(image):
    pixels = np.array(image)
    pixels[8::16] = pixels[8::16] * [0.75, 0.82, 0.95]
    return Image.fromarray(pixels)


def photographed(image):
    """Tilted on a table, in warm light that fades to one side, with a camera's noise."""
    sheet, tilted = np.float32([[(0, 0), (448, 0), (448, 336), (0, 336)], [(50, 25), (525, 45), (535, 395), (25, 385)]])
    warp = cv2.getPerspectiveTransform(sheet, tilted)
    pixels = cv2.warpPerspective(np.asarray(image), warp, (560, 420), borderValue=(140, 100, 65))
    light = np.linspace(0.62, 0.92, 560)[:, None] * [1, 0.96, 0.86]
    noise = np.random.default_rng(0).normal(0, 2, pixels.shape)
    return saved(Image.fromarray((pixels * light + noise).clip(0, 255).astype(np.uint8)), "JPEG", quality=85)


def pen_on_nothing():
    return Image.merge("LA", [Image.new("L", (448, 336)), drawing(pen="black").convert("L").point(lambda v: 255 - v)])


DRAWINGS = {
    "flat colours": lambda: drawing(paper="#00a2e8", filled=True),
    "outlined colours": lambda: drawing(paper="#99d9ea", filled=True, pen="black"),
    "black sky": lambda: drawing(paper="black", filled=True),
    "felt-tip lines": lambda: photographed(drawing(width=6)),
    "crayon": lambda: photographed(in_crayon(drawing(filled=True))),
    "biro on lined paper": lambda: photographed(ruled(drawing(pen="#1e288c", width=2))),
    "pencil": lambda: saved(drawing(pen="#909090", width=2).convert("L"), "JPEG"),
    "pen on nothing": pen_on_nothing,
    "chalk": lambda: drawing(paper="black", pen="white"),
}


@pytest.mark.parametrize("medium", DRAWINGS)
def test_a_drawing_is_read_as_a_person_would(medium):
    labels, guessed = interpret_sketch(DRAWINGS[medium](), BRUSHES)
    labels = np.array(Image.fromarray(labels).resize((448, 336), Image.Resampling.NEAREST))
    assert guessed
    assert [NAMES[labels[y, x]] for _, (x, y), _, _ in SCENE] == [name for name, *_ in SCENE]
    assert {NAMES[each] for each in np.unique(labels)} == {"sky", *(name for name, *_ in SCENE)}


@pytest.mark.parametrize("width", [6, 30])
@pytest.mark.parametrize("name", ["lake", "cabin", "winter", "sea", "pond"])
def test_an_uploaded_doodle_gives_what_its_strokes_give_on_the_pad(doodle, name, width):
    strokes, marks = doodle(name, width), np.full_like(EMPTY, BLANK)
    for stroke in strokes:
        marks[line(marks, stroke.points, stroke.width)] = stroke.brush
    labels, guessed = interpret_sketch(saved(draw_labels(marks), "JPEG" if width > 6 else "PNG"), BRUSHES)
    assert not guessed
    assert set(labels.flat) >= {stroke.brush for stroke in strokes}
    assert (labels == complete_strokes(EMPTY, strokes, BRUSHES)).mean() > 0.9


def test_lines_on_a_canvas_filled_with_sky_are_a_doodle():
    marks = np.full_like(EMPTY, BRUSH_IDS["sky"])
    marks[220:230] = BRUSH_IDS["sea"]
    assert (interpret_sketch(draw_labels(marks), BRUSHES).labels[230:] == BRUSH_IDS["sea"]).all()


def test_filled_sketches_and_id_maps_are_never_completed():
    files = [*(ROOT / "examples/sketches").glob("*.png"), *Path(__file__).with_name("released").glob("*.png")]
    scene, lines = compose_sketch(1), np.full_like(EMPTY, BLANK)
    lines[100:106, 50:400] = BRUSH_IDS["mountain"]
    white_sky = draw_labels(np.where(scene == BRUSH_IDS["sky"], np.uint8(BLANK), scene))
    soft = saved(draw_labels(scene).filter(ImageFilter.GaussianBlur(1)), "JPEG")
    for source in [*files, Image.fromarray(lines), white_sky, soft]:
        labels, guessed = interpret_sketch(source, BRUSHES)
        assert not guessed and np.array_equal(labels, read_sketch(source, BRUSHES))


def test_a_screenshot_loses_its_bars():
    scene, screen = compose_sketch(1), Image.new("RGB", (448, 960), "#1c1c1e")
    screen.paste(draw_labels(scene), (0, 300))
    ImageDraw.Draw(screen).text((20, 8), "9:41", "white")
    assert np.array_equal(interpret_sketch(screen, BRUSHES).labels, scene)


def test_a_painting_and_a_map_with_wrong_ids_are_still_refused():
    with pytest.raises(NotASketchError, match="looks like a photograph"):
        interpret_sketch(ROOT / "botross/ui/paint/opening.webp", BRUSHES)
    clear_sky = np.linspace((20, 80, 190), (170, 215, 240), 300).astype(np.uint8)[:, None].repeat(400, axis=1)
    with pytest.raises(NotASketchError):
        interpret_sketch(Image.fromarray(clear_sky), BRUSHES)
    scene = compose_sketch(1)
    scene[200:300, 100:300] = 99
    with pytest.raises(BotRossError, match=r"unknown ids \(99\)"):
        interpret_sketch(Image.fromarray(scene), BRUSHES)


def test_a_painter_of_other_things_gets_no_guess():
    brushes = (Brush("wall", 1, "#ff0000"), Brush("door", 2, "#0000ff"))
    labels, guessed = interpret_sketch(Image.new("RGB", (40, 30), "#2030c0"), brushes)
    assert not guessed and (labels == 2).all()


def test_a_painter_with_fewer_brushes_gets_only_those():
    brushes = [brush for brush in BRUSHES if brush.name not in ("pine", "leafy", "trunk", "cabin", "sun")]
    found = {NAMES[each] for each in interpret_sketch(drawing(), brushes).labels.flat}
    assert found == {"sky", "grass", "mountain", "tree", "lake"}


colours = st.one_of(st.sampled_from([brush.rgb for brush in BRUSHES]), st.tuples(*[st.integers(0, 255)] * 3))
marks = st.tuples(colours, st.integers(1, 40), st.lists(st.floats(0, 1), min_size=6, max_size=6))


@settings(max_examples=8)
@given(st.integers(1, 300), st.integers(1, 300), st.lists(marks, max_size=5))
def test_any_scrawl_of_any_shape_gives_a_label_map_or_a_message(width, height, marks):
    image = Image.new("RGB", (width, height), "white")
    for colour, pen, places in marks:
        ImageDraw.Draw(image).line((np.reshape(places, (3, 2)) * image.size).ravel().tolist(), colour, pen)
    try:
        labels = interpret_sketch(image, BRUSHES).labels
    except BotRossError as error:
        assert "photograph" in str(error) or "unknown ids" in str(error)
    else:
        assert labels.dtype == np.uint8 and np.isin(labels, list(NAMES)).all()
