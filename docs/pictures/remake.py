"""Remakes replay.gif and close-up.jpg with the bundled painter: `python docs/pictures/remake.py`."""

from pathlib import Path

from PIL import Image

import botross

HERE = Path(__file__).parent
SKETCH = HERE.parents[1] / "examples" / "sketches" / "mountain-lake.png"
OPTIONS = {"mood": "sunset", "seed": 1}
CLOSE_UP = (200, 180, 1000, 1080)
"""Left, top, right and bottom, at scale 4."""

painter = botross.Painter.from_pretrained()
replay = botross.make_replay(painter, SKETCH, scale=4, **OPTIONS)
replay.save(HERE / "replay.gif", max_side=640)

plain = painter.paint(SKETCH, **OPTIONS).resize(replay.painting.size, Image.Resampling.LANCZOS)
left, right = plain.crop(CLOSE_UP), replay.painting.crop(CLOSE_UP)
pair = Image.new("RGB", (2 * left.width + 8, left.height), "white")
pair.paste(left)
pair.paste(right, (left.width + 8, 0))
pair.save(HERE / "close-up.jpg", quality=85)
