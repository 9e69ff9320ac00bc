"""Remakes sketch-collages.jpg from the bundled gallery: `python docs/pictures/remake_collages.py`."""

from pathlib import Path

from PIL import Image, ImageOps

import botross
from botross.ui.self_painted import GALLERY

HERE = Path(__file__).parent
SCENES = ("mountain-lake", "winter-cabin", "river-valley", "meadow-path", "forest-pond", "seashore")
WIDTH, HEIGHT, GAP = 520, 390, 8

sheet = Image.new("RGB", (3 * (WIDTH + GAP) - GAP, 2 * HEIGHT + GAP), "white")
for seed, scene in enumerate(SCENES):
    sketch = Image.open(HERE.parents[1] / "examples" / "sketches" / f"{scene}.png").convert("RGB")
    tile = botross.make_collage(GALLERY, guide=sketch, seed=seed).image.resize(
        (WIDTH, HEIGHT), Image.Resampling.LANCZOS
    )
    tile.paste(ImageOps.expand(sketch.resize((112, 84)), 2, "white"), (WIDTH - 122, HEIGHT - 94))
    sheet.paste(tile, (seed % 3 * (WIDTH + GAP), seed // 3 * (HEIGHT + GAP)))
sheet.save(HERE / "sketch-collages.jpg", quality=82)
