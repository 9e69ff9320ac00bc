"""The bundled model's folder, and what can be known of it without loading torch."""

import json
from pathlib import Path

from botross.core.brushes import Brush

BUNDLED = Path(__file__).with_name("weights")


def bundled_brushes() -> tuple[Brush, ...]:
    return tuple(Brush(*brush) for brush in json.loads((BUNDLED / "generator/config.json").read_bytes())["brushes"])
