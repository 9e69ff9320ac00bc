"""Adding a contributor's picture to the examples, and the rules that every example must keep."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from PIL import ExifTags, Image

from botross.core.brushes import BRUSHES, draw_labels
from botross.core.errors import BotRossError
from botross.core.files import written_whole
from botross.core.images import WRITE_FORMATS, decode_image, load_image
from botross.data.examples import Example, Kind, example_pictures, examples_folder, read_example, title_from_name
from botross.painting.sketches.reading import read_sketch

MAX_SIDE = 1024
MAX_BYTES = 1_000_000

# The places, besides EXIF, where cameras and editors record where a picture was taken.
_METADATA = ("xmp", "XML:com.adobe.xmp", "photoshop", "Raw profile type xmp", "Raw profile type iptc")


def add_example(
    file: Path, kind: Kind, *, author: str, licence: str, title: str | None = None, folder: Path | None = None
) -> Example:
    """Store `file` upright, in sRGB, within `MAX_SIDE` and with no metadata, and write its credit beside it.

    A sketch is redrawn in exact brush colours. The file's name comes from the title; a taken name is refused.
    """
    credit = {"title": title or title_from_name(file), "author": author, "licence": licence}
    credit = {field: " ".join(value.split()) for field, value in credit.items()}
    for field, value in credit.items():
        if not re.search(r"\w", value) or not value.isprintable():
            raise BotRossError(f"{file}: an example needs its {field}, in plain text")
    contents = io.BytesIO()
    if kind == "sketches":
        draw_labels(read_sketch(file, BRUSHES)).save(contents, "PNG", optimize=True)
    else:
        load_image(file, max_side=MAX_SIDE).save(contents, "JPEG", quality=88, optimize=True)

    stem = "-".join(re.findall(r"[^\W_]+", credit["title"].lower()))[:60] or "example"
    target = (folder or examples_folder()) / kind / f"{stem}.{'png' if kind == 'sketches' else 'jpg'}"
    if taken := next(target.parent.glob(f"{stem}.*"), None):
        raise BotRossError(f"{taken}: exists already; choose another title, or remove it")
    with written_whole(target) as picture, written_whole(target.with_suffix(".toml")) as note:
        picture.write_bytes(contents.getvalue())
        # A JSON string of printable text is also a TOML string.
        lines = [f"{field} = {json.dumps(value, ensure_ascii=False)}\n" for field, value in credit.items()]
        note.write_text("".join(lines), "utf-8")
    return read_example(target)


def check_examples(folder: Path | None = None) -> list[str]:
    """One line for each thing wrong with the examples."""
    problems = []
    for kind in get_args(Kind):
        subfolder = (folder or examples_folder()) / kind
        pictures = example_pictures(subfolder)
        belong = {*pictures, *(picture.with_suffix(".toml") for picture in pictures)}
        strays = sorted(set(subfolder.glob("[!.]*")) - belong)
        problems += [f"{path}: is neither a picture nor a picture's credit" for path in strays]
        for picture in pictures:
            try:
                problems += [f"{picture}: {fault}" for fault in _faults(picture, decode_image(picture))]
                read_example(picture)
                if kind == "sketches":
                    read_sketch(picture, BRUSHES)
            except BotRossError as error:
                problems.append(str(error))
    return problems


def _faults(picture: Path, image: Image.Image) -> Iterator[str]:
    if picture.suffix.lower() not in WRITE_FORMATS:
        yield f"must be one of {', '.join(WRITE_FORMATS)}, which every browser shows"
    if max(image.size) > MAX_SIDE or picture.stat().st_size > MAX_BYTES:
        yield f"is larger than {MAX_SIDE} pixels a side or {MAX_BYTES // 1_000_000} MB"
    if image.getexif().get_ifd(ExifTags.IFD.GPSInfo) or any(key in image.info for key in _METADATA):
        yield "has metadata that may say where it was taken"
