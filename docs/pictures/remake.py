"""Remakes replay.gif and close-up.jpg with the bundled painter: `python docs/pictures/remake.py`."""

from pathlib import Path

from PIL import Image

import botross

HERE = Path(__file__).parent
SKETCH = HERE.parents[1] / "examples" / "sketches" / "river-valley.png"
CLOSE_UP = (900, 200, 1700, 1100)
"""Left, top, right and bottom, at scale 4."""

painter = botross.Painter.from_pretrained()
replay = botross.make_replay(painter, SKETCH, scale=4)
replay.save(HERE / "replay.gif", max_side=560)

plain = painter.paint(SKETCH).resize(replay.painting.size, Image.Resampling.LANCZOS)
left, right = plain.crop(CLOSE_UP), replay.painting.crop(CLOSE_UP)
pair = Image.new("RGB", (2 * left.width + 8, left.height), "white")
pair.paste(left)
pair.paste(right, (left.width + 8, 0))
pair.save(HERE / "close-up.jpg", quality=85)
