"""Listing, adding and checking the app's example pictures. Each has its credit in a TOML file of the same name."""

import io
import json
import logging
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from PIL import ExifTags, Image

from botross.core.errors import BotRossError
from botross.core.files import written_whole
from botross.core.images import SUFFIXES, WRITE_FORMATS, load_image

Kind = Literal["sketches", "photos", "styles"]
Redraw = Callable[[Path], Image.Image]
"""Redraws a sketch in exact brush colours, and raises if the picture is no sketch."""

MAX_SIDE = 1024
MAX_BYTES = 1_000_000
# Licences that let anyone share and change a picture, in lower case and without spaces or punctuation.
_FREE_LICENCES = re.compile(r"cc0(10)?|ccby(sa)?([1-4]0|25)?|publicdomain|pdm(10)?|unlicense|mit|apache20|bsd.clause")
# The places, besides EXIF, where cameras and editors record where a picture was taken.
_METADATA = ("xmp", "XML:com.adobe.xmp", "photoshop", "Raw profile type xmp", "Raw profile type iptc")


@dataclass(frozen=True)
class Example:
    path: Path
    title: str
    author: str
    licence: str


def examples_folder() -> Path:
    """`examples/` at the top of a checkout; a wheel carries its own copy inside the package."""
    package = Path(__file__).parents[1]
    return package / "examples" if (package / "examples").is_dir() else package.parent / "examples"


def _pictures_in(folder: Path) -> list[Path]:
    """The pictures in one kind's folder, credited or not, by name."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES)


def read_example(picture: Path) -> Example:
    """The picture with its credit. The title is optional: the file name stands in for it."""
    path = picture.with_suffix(".toml")
    try:
        credit = tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        raise BotRossError(f"{picture}: has no credit; put its author and licence in {path.name}") from None
    except (OSError, ValueError) as error:
        raise BotRossError(f"{path}: cannot be read as TOML ({error})") from error
    fields = {
        "title": credit.get("title", _title_from_name(picture)),
        "author": credit.get("author"),
        "licence": credit.get("licence", credit.get("license")),
    }
    for name, value in fields.items():
        if not isinstance(value, str) or not value.strip():
            raise BotRossError(f'{path}: needs a line {name} = "..."')
    return Example(picture, **fields)


def _title_from_name(picture: Path) -> str:
    return picture.stem.replace("-", " ").replace("_", " ").capitalize()


def list_examples(kind: Kind, folder: Path | None = None) -> list[Example]:
    """The examples of one kind, by file name. One without a sound credit is left out, with a warning."""
    examples = []
    for picture in _pictures_in((folder or examples_folder()) / kind):
        try:
            examples.append(read_example(picture))
        except BotRossError as error:
            logging.getLogger(__name__).warning("Example left out: %s", error)
    return examples


def add_example(
    file: Path,
    kind: Kind,
    redraw: Redraw,
    *,
    author: str,
    licence: str,
    title: str | None = None,
    folder: Path | None = None,
) -> Example:
    """Store `file` upright, in sRGB, within `MAX_SIDE` and with no metadata, and write its credit beside it.

    A sketch is redrawn in exact brush colours. The file's name comes from the title; a taken name is refused.
    """
    credit = {"title": title or _title_from_name(file), "author": author, "licence": licence}
    credit = {field: " ".join(value.split()) for field, value in credit.items()}
    for field, value in credit.items():
        if not re.search(r"\w", value) or not value.isprintable():
            raise BotRossError(f"{file}: an example needs its {field}, in plain text")
    _check_licence(file, licence)
    contents = io.BytesIO()
    if kind == "sketches":
        redraw(file).save(contents, "PNG", optimize=True)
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


def check_examples(redraw: Redraw, folder: Path | None = None) -> list[str]:
    """One line for each thing wrong with the examples."""
    problems = []
    for kind in get_args(Kind):
        subfolder = (folder or examples_folder()) / kind
        pictures = _pictures_in(subfolder)
        belong = {*pictures, *(picture.with_suffix(".toml") for picture in pictures)}
        strays = sorted(set(subfolder.glob("[!.]*")) - belong)
        problems += [f"{path}: is neither a picture nor a picture's credit" for path in strays]
        for picture in pictures:
            try:
                load_image(picture)
                with Image.open(picture) as image:
                    problems += [f"{picture}: {fault}" for fault in _faults(picture, image)]
                _check_licence(picture, read_example(picture).licence)
                if kind == "sketches":
                    redraw(picture)
            except BotRossError as error:
                problems.append(str(error))
    return problems


def _check_licence(picture: Path, licence: str) -> None:
    if not _FREE_LICENCES.fullmatch(re.sub(r"[\W_]", "", licence.lower())):
        raise BotRossError(
            f"{picture}: needs a licence that lets anyone share and change it, such as CC0-1.0, CC-BY-4.0, "
            f"CC-BY-SA-4.0 or Public domain, not {licence!r}"
        )


def _faults(picture: Path, image: Image.Image) -> Iterator[str]:
    if picture.suffix.lower() not in WRITE_FORMATS:
        yield f"must be one of {', '.join(WRITE_FORMATS)}, which every browser shows"
    if max(image.size) > MAX_SIDE or picture.stat().st_size > MAX_BYTES:
        yield f"is larger than {MAX_SIDE} pixels a side or {MAX_BYTES // 1_000_000} MB"
    if image.getexif().get_ifd(ExifTags.IFD.GPSInfo) or any(key in image.info for key in _METADATA):
        yield "has metadata that may say where it was taken"
