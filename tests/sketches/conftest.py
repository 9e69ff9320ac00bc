import json
from pathlib import Path

import pytest

from botross.core.brushes import BRUSH_IDS
from botross.sketches.strokes import Stroke

DOODLES = Path(__file__).with_name("doodles.json")


@pytest.fixture(scope="session")
def doodle():
    """The strokes of one of our own doodles, at a pen's width."""
    scenes = json.loads(DOODLES.read_text())

    def strokes(name, width):
        return [Stroke(BRUSH_IDS[brush], width, points) for brush, points in scenes[name]]

    return strokes
