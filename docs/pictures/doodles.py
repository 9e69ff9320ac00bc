"""Remakes paint.jpg, four of our doodles above their paintings: `python docs/pictures/doodles.py`."""

import json
from pathlib import Path

from PIL import Image, ImageDraw

import botross

HERE = Path(__file__).parent
DOODLES = json.loads((HERE.parents[1] / "tests" / "sketches" / "doodles.json").read_text())
MOODS = {"lake": "summer", "pond": "autumn", "cabin": "spring", "winter": "winter"}
WIDTH, HEIGHT, PEN, GAP = 448, 336, 8, 6
SCALE = 2
"""The doodles are drawn larger and then shrunk, which smooths their lines."""

painter = botross.Painter.from_pretrained()
colours = {brush.name: brush.colour for brush in painter.brushes}
sheet = Image.new("RGB", (len(MOODS) * (WIDTH + GAP) + GAP, 2 * (HEIGHT + GAP) + GAP), "#e4e0d8")
for column, (name, mood) in enumerate(MOODS.items()):
    doodle = Image.new("RGB", (SCALE * WIDTH, SCALE * HEIGHT), "white")
    pen = ImageDraw.Draw(doodle)
    for brush, points in DOODLES[name]:
        path = [(SCALE * x, SCALE * y) for x, y in points]
        pen.line(path, colours[brush], SCALE * PEN)
        for point in path:
            pen.circle(point, SCALE * PEN / 2, colours[brush])
    for row, picture in enumerate((doodle, painter.paint(doodle, mood=mood))):
        corner = (GAP + column * (WIDTH + GAP), GAP + row * (HEIGHT + GAP))
        sheet.paste(picture.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS), corner)
sheet.save(HERE / "paint.jpg", quality=88)
