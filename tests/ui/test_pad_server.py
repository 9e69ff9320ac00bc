"""The pad's route takes only what the pad would send, and only so much of it."""

import asyncio
import threading

import httpx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botross.core.brushes import BRUSH_IDS, BRUSHES
from botross.ui.lanes import BusyError, Lane
from botross.ui.limits import MAX_REQUEST_BYTES
from botross.ui.pad_messages import Sketch, pack_sketch
from botross.ui.pad_server import PadServer
from botross.ui.studio import Studio

SKY = {"width": 448, "height": 336, "ids": [3], "lengths": [448 * 336]}
DRAFT = {"sketch": SKY, "seed": 0, "palette": [[[0.5] * 3] * 2] * len(BRUSHES)}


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
        ("draft", None, "not valid"),
        ("draft", DRAFT | {"sketch": SKY | {"width": 100_000}}, "not valid"),
        ("draft", DRAFT | {"sketch": SKY | {"lengths": [5]}}, "do not make a canvas"),
        ("draft", DRAFT | {"sketch": SKY | {"ids": [99]}}, "brush that this painter lacks"),
        ("draft", DRAFT | {"palette": []}, "does not match"),
        ("sketch", __file__, "not uploaded"),
    ],
)
def test_a_bad_request_is_answered_with_its_cause(action, request_, cause):
    reply = asyncio.run(PadServer(Studio(["paint"])).answer({"action": action, "request": request_}))
    assert cause in reply["error"]


def test_a_full_lane_says_busy_and_strokes_go_first():
    strokes, go, order = Lane(capacity=2), threading.Event(), []
    pictures = Lane(capacity=1, behind=strokes)

    async def visit():
        jobs = [strokes.run(go.wait), pictures.run(lambda: order.append("picture"))]
        waiting = asyncio.gather(*jobs, strokes.run(lambda: order.append("stroke")))
        await asyncio.sleep(0.05)
        try:
            with pytest.raises(BusyError):
                await strokes.run(list)
        finally:
            go.set()
        await waiting
        await strokes.run(lambda: order.append("later"))

    asyncio.run(visit())
    assert order == ["stroke", "picture", "later"]


def test_an_oversized_request_is_refused(serve):
    reply = httpx.post(f"{serve('paint')}gradio_api/component_server", json={"data": "x" * MAX_REQUEST_BYTES})
    assert reply.status_code == 413
