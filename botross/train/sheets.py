"""Pictures side by side, for looking at."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from botross.core.brushes import Brush, Labels, draw_labels
from botross.core.images import size_at

_GAP, _HEADING, _NAME_SIZE = 3, 26, 13
OVERLAY_SIDE = 300
_LEAST_NAMED = 0.015  # of the picture; a smaller region has no room for its name


def contact_sheet(tiles: Sequence[Image.Image], columns: int, width: int, headings: Sequence[str] = ()) -> Image.Image:
    """`tiles` in rows, under optional column headings. Each is fitted into a cell of their median shape."""
    height = round(width * np.clip(np.median([tile.height / tile.width for tile in tiles]), 0.5, 1.5))
    top = _HEADING if headings else 0
    rows = -(-len(tiles) // columns)
    sheet = Image.new("RGB", (columns * (width + _GAP) - _GAP, top + rows * (height + _GAP) - _GAP), "white")
    for column, heading in enumerate(headings):
        centre = (column * (width + _GAP) + width // 2, _HEADING // 2)
        ImageDraw.Draw(sheet).text(centre, heading, "black", anchor="mm", font_size=16)
    for index, tile in enumerate(tiles):
        row, column = divmod(index, columns)
        cell = ImageOps.pad(tile, (width, height), Image.Resampling.LANCZOS, "white")
        sheet.paste(cell, (column * (width + _GAP), top + row * (height + _GAP)))
    return sheet


def overlay_sheet(pairs: Sequence[tuple[str, Image.Image, Labels]], brushes: Sequence[Brush]) -> Image.Image:
    """For each (caption, picture, label map): the picture, beside itself under its brushes' colours and names."""
    tiles = []
    for caption, picture, labels in pairs:
        small = picture.resize(size_at(picture.size, OVERLAY_SIDE))
        ids = np.array(Image.fromarray(labels).resize(small.size, Image.Resampling.NEAREST))
        overlay = Image.blend(small, draw_labels(ids, brushes), 0.6)
        for brush in brushes:
            if (ids == brush.id).mean() > _LEAST_NAMED:
                depth = cv2.distanceTransform(np.pad(ids == brush.id, 1).view(np.uint8), cv2.DIST_L2, 3)
                _write(overlay, brush.name, divmod(int(depth.argmax()), depth.shape[1])[::-1])
        _write(small, caption, (0, 0))
        tiles += [small, overlay]
    return contact_sheet(tiles, min(len(tiles), 6), OVERLAY_SIDE)


def _write(picture: Image.Image, text: str, centre: tuple[int, int]) -> None:
    """Write `text` as near to `centre` as the picture's edges allow."""
    draw = ImageDraw.Draw(picture)
    reach = np.array([draw.textlength(text, font_size=_NAME_SIZE), _NAME_SIZE]) / 2 + 4
    x, y = np.maximum(np.minimum(centre, picture.size - reach), reach)
    draw.text((x, y), text, "white", anchor="mm", font_size=_NAME_SIZE, stroke_width=2, stroke_fill="black")
