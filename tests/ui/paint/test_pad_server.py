"""The pad's route takes only what the pad would send, and only so much of it."""

import asyncio
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botross import Painter
from botross.core.brushes import BRUSH_IDS, BRUSHES
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.ui.paint.pad_messages import Sketch, Work, canvas_size, on_canvas, pack_sketch
from botross.ui.paint.pad_server import PadServer
from botross.ui.shared.studio import Studio

SKY = {"width": 448, "height": 336, "ids": [3], "lengths": [448 * 336]}
DAB = {"brush": BRUSH_IDS["pine"], "width": 8, "points": [[5, 5]]}


@pytest.fixture(scope="module")
def server():
    return PadServer(Studio(["paint"]))


@given(st.integers(1, 1024), st.integers(1, 1024))
def test_a_sketch_of_any_shape_fits_the_pad_and_then_keeps_its_size(width, height):
    labels = on_canvas(np.full((height, width), 3, np.uint8))
    assert (Sketch(**pack_sketch(labels)).unpack() == 3).all()
    assert canvas_size(*labels.shape[::-1]) == labels.shape[::-1]
    assert canvas_size(464, 336) == (464, 336)


def test_packing_loses_nothing():
    labels = np.random.default_rng(0).choice(list(BRUSH_IDS.values()), (336, 448)).astype(np.uint8)
    assert np.array_equal(Sketch(**pack_sketch(labels)).unpack(), labels)


def test_a_fill_sees_what_the_strokes_before_it_became():
    ridge = {"brush": BRUSH_IDS["mountain"], "width": 8, "points": [[40, 250], [220, 60], [400, 250]]}
    fill = {"tool": "fill", "brush": BRUSH_IDS["rock"], "width": 8, "points": [[220, 62]]}
    mountain, rock = (Work(sketch=SKY, marks=marks).labels(BRUSHES) for marks in ([ridge], [ridge, fill]))
    assert rock[180, 220] == BRUSH_IDS["rock"]
    assert np.array_equal(rock == BRUSH_IDS["rock"], mountain == BRUSH_IDS["mountain"])


def test_a_painter_with_classes_of_its_own_gets_its_own_scenes_and_exact_strokes(tmp_path):
    classes = [("wall", 0, "#b4322d"), ("front door", 1, "#1e8c50")]
    Painter(Generator(classes, (8, 8, 16, 16, 16), 84), Enlarger(8, 2)).save_pretrained(tmp_path)
    own = PadServer(Studio(["paint"], str(tmp_path)))
    assert {brush for _, scene in own.scenes for brush in np.unique(scene)} == {0, 1}
    work = {"sketch": SKY | {"ids": [0]}, "marks": [{"brush": 1, "width": 8, "points": [[100, 50], [100, 200]]}]}
    reply = json.loads(asyncio.run(own.answer("paint", json.dumps(work).encode(), "me")).body)
    assert int(Sketch(**reply["understood"]).unpack().sum()) == pytest.approx(8 * 158, rel=0.15)
    assert list(json.loads(asyncio.run(own.answer("moods", b"null", "me")).body)) == ["auto"]


@pytest.mark.parametrize(
    ("action", "request_", "cause"),
    [
        ("sing", 1, "no such action"),
        ("paint", None, "not valid"),
        ("paint", {"sketch": SKY | {"width": 100_000}}, "not valid"),
        ("paint", {"sketch": SKY | {"lengths": [5]}}, "do not make a canvas"),
        ("paint", {"sketch": SKY | {"ids": [99]}}, "brush that this painter lacks"),
        ("paint", {"sketch": SKY, "marks": [DAB | {"brush": 99}]}, "brush that this painter lacks"),
        ("paint", {"sketch": SKY, "marks": [DAB | {"points": [[10**9, 0]]}]}, "not valid"),
        ("paint", {"sketch": SKY, "marks": [DAB] * 1000}, "not valid"),
        ("paint", {"sketch": SKY, "look": {"palette": [None]}}, "does not match"),
        ("read-start", __file__, "not uploaded"),
    ],
)
def test_a_bad_request_is_answered_with_its_cause(server, action, request_, cause):
    reply = asyncio.run(server.answer(action, json.dumps(request_).encode(), "me"))
    assert reply.status_code == 400
    assert cause in json.loads(reply.body)["error"]
