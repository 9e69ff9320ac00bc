"""The example pictures that the app offers. Each has its credit in a TOML file of the same name."""

import logging
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from botross.core.errors import BotRossError
from botross.core.images import SUFFIXES

Kind = Literal["sketches", "photos", "styles"]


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


def example_pictures(folder: Path) -> list[Path]:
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
        "title": credit.get("title", title_from_name(picture)),
        "author": credit.get("author"),
        "licence": credit.get("licence", credit.get("license")),
    }
    for name, value in fields.items():
        if not isinstance(value, str) or not value.strip():
            raise BotRossError(f'{path}: needs a line {name} = "..."')
    return Example(picture, **fields)


def title_from_name(picture: Path) -> str:
    return picture.stem.replace("-", " ").replace("_", " ").capitalize()


def list_examples(kind: Kind, folder: Path | None = None) -> list[Example]:
    """The examples of one kind, by file name. One without a sound credit is left out, with a warning."""
    examples = []
    for picture in example_pictures((folder or examples_folder()) / kind):
        try:
            examples.append(read_example(picture))
        except BotRossError as error:
            logging.getLogger(__name__).warning("Example left out: %s", error)
    return examples
