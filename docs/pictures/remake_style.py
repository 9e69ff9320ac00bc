"""Remakes style.jpg and style-regions.jpg: `python docs/pictures/remake_style.py`."""

from pathlib import Path

from PIL import Image, ImageOps

import botross
from botross.data.fetch import fetch_file
from botross.ui.style.examples import ARRIVAL_PHOTO

HERE = Path(__file__).parent
STYLES = HERE.parents[1] / "examples" / "styles"
CELL = (384, 288)

botross.stylize(ARRIVAL_PHOTO, fetch_file("styles/starry_night_google.jpg")).save(HERE / "style.jpg", quality=85)

sheet = Image.new("RGB", (4 * CELL[0], 2 * CELL[1]))
for row, style in enumerate([STYLES / "autumn-pond.jpg", STYLES / "winter-cabin.jpg"]):
    results = [botross.stylize(ARRIVAL_PHOTO, style, regions=regions) for regions in (False, True)]
    for column, picture in enumerate([Image.open(ARRIVAL_PHOTO), Image.open(style), *results]):
        sheet.paste(ImageOps.fit(picture, CELL), (column * CELL[0], row * CELL[1]))
sheet.save(HERE / "style-regions.jpg", quality=85)
