"""A set of pictures from a folder, a list or a Hub data set. Opening one lists it; nothing is decoded until asked."""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from PIL import Image

from botross.core.errors import BotRossError
from botross.core.images import SUFFIXES, ImageSource, decode_image, load_image, to_rgb
from botross.data.catalogue import Episode, read_catalogue
from botross.data.folders import list_pictures

Progress = Callable[[str, int, int], object]
"""Called with the name of the stage, the steps done and the total number of steps."""


class UnreadablePictureError(BotRossError):
    """One picture of a collection cannot be decoded, which need not stop the work on the rest."""


class NoPicturesError(BotRossError):
    """A collection has nothing to work on. The app shows the message in place of a result."""


@dataclass(frozen=True)
class Picture:
    name: str
    """Unique in its collection. In a folder, the path from there, with forward slashes."""
    source: ImageSource

    def load(self, max_side: int | None = None, *, min_side: int | None = None) -> Image.Image:
        """Upright sRGB, shrunk to `max_side`. With `min_side` instead, a JPEG may be decoded at that size or more."""
        try:
            if min_side:
                return to_rgb(decode_image(self.source, min_side=min_side, name=self.name))
            return load_image(self.source, max_side=max_side, name=self.name)
        except BotRossError as error:
            raise UnreadablePictureError(str(error)) from error

    @property
    def key(self) -> str:
        """A cache key that changes when the picture does. For a file it costs one `stat`."""
        if isinstance(self.source, Image.Image):
            identity = f"{self.source.size}".encode() + self.load().tobytes()
        elif isinstance(self.source, bytes):
            identity = self.source
        else:
            path = Path(self.source).absolute()
            stat = path.stat() if os.path.exists(path) else None  # noqa: PTH110 (Path.exists can raise)
            identity = repr((path, stat and (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))).encode()
        return hashlib.sha256(identity).hexdigest()[:32]


@dataclass(frozen=True)
class Collection:
    """At least one picture, in a fixed order."""

    label: str
    """What to call it in a page or a message."""
    pictures: tuple[Picture, ...]
    folder: Path | None = None
    """Where the pictures lie. Uploads and pictures in memory have none."""
    read_episodes: Callable[[], dict[str, Episode]] = field(default=dict, compare=False, repr=False)
    """Titles, tags and the like by picture name, for the pictures that have them."""
    skipped: tuple[str, ...] = ()
    """What was left out of the listing, such as an unreadable subfolder, and why."""

    def __post_init__(self) -> None:
        if not self.pictures:
            cause = "; ".join(self.skipped) or " ".join(sorted(SUFFIXES))
            raise BotRossError(f"{self.label}: holds no pictures ({cause})")

    def __len__(self) -> int:
        return len(self.pictures)

    @property
    def key(self) -> str:
        """A cache key that changes when any picture or name does."""
        return hashlib.sha256(repr([(each.name, each.key) for each in self.pictures]).encode()).hexdigest()[:32]

    @property
    def files(self) -> list[Path]:
        """The pictures that are files."""
        return [Path(each.source) for each in self.pictures if not isinstance(each.source, bytes | Image.Image)]

    @property
    def cacheable(self) -> bool:
        """Whether what is worked out from these pictures may stay on disk. Uploads must leave nothing behind."""
        return self.folder is not None

    def subset(self, indices: Iterable[int], label: str | None = None) -> Self:
        return replace(self, label=label or self.label, pictures=tuple(self.pictures[index] for index in indices))

    @classmethod
    def from_folder(cls, folder: Path, label: str | None = None) -> Self:
        """The pictures in `folder` and its subfolders, sorted by name."""
        if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir can raise)
            raise BotRossError(f"{folder}: is not a folder")
        paths, skipped = list_pictures(folder)
        pictures = tuple(Picture(_printable(name), paths[name]) for name in sorted(paths, key=_printable))
        episodes = partial(_nearby_catalogue, folder)
        return cls(label or _printable(str(folder)), pictures, folder, episodes, tuple(map(_printable, skipped)))

    @classmethod
    def from_pictures(cls, sources: Iterable[ImageSource], label: str = "Your pictures") -> Self:
        """Paths, file contents or PIL images, in the order given. Files that share a name are numbered."""
        sources = list(sources)
        names = [
            f"picture {number}" if isinstance(source, bytes | Image.Image) else _printable(Path(source).name)
            for number, source in enumerate(sources, 1)
        ]
        return cls(label, tuple(map(Picture, _numbered(names), sources)))

    @classmethod
    def from_dataset(cls, dataset: str) -> Self:
        """A Hub data set, `owner/name[@revision]`, or a folder: its Parquet files if it has any, else its pictures."""
        from botross.data.parquet import unpack_dataset  # the Hub client and Arrow take a while to import

        folder, names, episodes = unpack_dataset(dataset)
        if not names:
            return cls.from_folder(folder, dataset)
        pictures = tuple(map(Picture, _numbered(names.values()), names))
        by_name = {each.name: episodes[file] for each, file in zip(pictures, names, strict=True) if file in episodes}
        return cls(dataset, pictures, folder, by_name.copy)


CollectionSource = Collection | str | os.PathLike[str] | Iterable[ImageSource]
HUB_PREFIX = "hf:"


def open_collection(source: CollectionSource) -> Collection:
    """A folder, a list of pictures or `hf:OWNER/NAME` for a Hub data set. A Collection is returned as it is."""
    if isinstance(source, Collection):
        return source
    if isinstance(source, str) and source.startswith(HUB_PREFIX):
        return Collection.from_dataset(source.removeprefix(HUB_PREFIX))
    if isinstance(source, str | os.PathLike):
        return Collection.from_folder(Path(source))
    return Collection.from_pictures(source)


def _nearby_catalogue(folder: Path) -> dict[str, Episode]:
    return read_catalogue(folder) or read_catalogue(folder.resolve().parent)


def _numbered(names: Iterable[str]) -> list[str]:
    """`names`, with each repeat made unique by its position."""
    unique: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in unique:
            name = f"{Path(name).stem} ({number}){Path(name).suffix}"
        unique[name] = None
    return list(unique)


def _printable(name: str) -> str:
    """`name` with the bytes that are not UTF-8 spelt out, so that it can be written to any page or table."""
    return os.fsencode(name).decode(errors="backslashreplace")
