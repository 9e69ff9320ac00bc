"""Pictures side by side, for looking at."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageOps

_GAP, _HEADING = 3, 26


def contact_sheet(tiles: Sequence[Image.Image], columns: int, width: int, headings: Sequence[str] = ()) -> Image.Image:
    """`tiles` in rows, each fitted into a 4:3 cell `width` wide, under optional column headings."""
    height = width * 3 // 4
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
