"""The pad's route takes only what the pad would send, and only so much of it."""

import asyncio

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botross.core.brushes import BRUSH_IDS, BRUSHES
from botross.ui.paint.pad_messages import Sketch, pack_sketch
from botross.ui.paint.pad_server import PadServer
from botross.ui.shared.studio import Studio

SKY = {"width": 448, "height": 336, "ids": [3], "lengths": [448 * 336]}
REQUEST = {"sketch": SKY, "seed": 0, "palette": [[[0.5] * 3] * 2] * len(BRUSHES)}


@pytest.fixture(scope="module")
def server():
    return PadServer(Studio(["paint"]))


@given(st.integers(1, 1024), st.integers(1, 1024))
def test_a_sketch_of_any_shape_fits_the_pad(width, height):
    labels = np.full((height, width), 3, np.uint8)
    assert (Sketch(**pack_sketch(labels)).labels(BRUSHES) == 3).all()


def test_packing_loses_nothing():
    labels = np.random.default_rng(0).choice(list(BRUSH_IDS.values()), (336, 448)).astype(np.uint8)
    assert np.array_equal(Sketch(**pack_sketch(labels)).labels(BRUSHES), labels)


@pytest.mark.parametrize(
    ("action", "request_", "cause"),
    [
        ("sing", 1, "no such action"),
        ("paint", None, "not valid"),
        ("paint", REQUEST | {"sketch": SKY | {"width": 100_000}}, "not valid"),
        ("paint", REQUEST | {"sketch": SKY | {"lengths": [5]}}, "do not make a canvas"),
        ("paint", REQUEST | {"sketch": SKY | {"ids": [99]}}, "brush that this painter lacks"),
        ("paint", REQUEST | {"palette": []}, "does not match"),
        ("sketch", __file__, "not uploaded"),
    ],
)
def test_a_bad_request_is_answered_with_its_cause(server, action, request_, cause):
    reply = asyncio.run(server.answer({"action": action, "request": request_, "visitor": "me"}))
    assert cause in reply["error"]
