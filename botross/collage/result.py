"""A finished collage, with the record of where each pixel came from."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from botross.collage.pasting import PAPER
from botross.collage.regions import Array
from botross.collage.sources import Piece
from botross.core.animation import save_animation
from botross.core.errors import BotRossError
from botross.core.images import save_image, shrink, software_tag
from botross.data.collection import Picture
from botross.data.folders import COLLAGE_MARK
from botross.data.tables import write_table

ANIMATION_SIDE = 560
ANIMATION_FRAMES = 24


@dataclass(frozen=True, eq=False)
class Collage:
    image: Image.Image
    pieces: list[Piece]
    """In pasting order."""
    piece_map: Array
    """(H, W): the index in `pieces` of the piece that shows at each pixel."""
    skipped: list[str]
    """A message for each sampled picture that could not be read."""
    from_sketch: bool = False
    notes: tuple[str, ...] = ()
    """A sentence for each way in which the result differs from what was asked for."""

    def source_at(self, x: int, y: int) -> tuple[Picture, tuple[int, int]]:
        """The picture that a pixel came from, and its x and y there once that is fitted to the canvas."""
        width, height = self.image.size
        if not (0 <= x < width and 0 <= y < height):
            raise BotRossError(f"({x}, {y}): lies outside this {width} x {height} collage")
        piece = self.pieces[self.piece_map[y, x]]
        fitted = piece.source_size(self.image.size)
        place = (piece.transform(self.image.size, fitted) @ (x, y, 1)).round().clip(0, np.subtract(fitted, 1))
        return piece.source.picture, (int(place[0]), int(place[1]))

    def shares(self) -> dict[str, float]:
        """Each visible source's name and its share of the pixels, largest first."""
        counts: Counter[str] = Counter()
        for piece, count in zip(self.pieces, np.bincount(self.piece_map.ravel()).tolist(), strict=False):
            counts[piece.source.picture.name] += count
        return {name: count / self.piece_map.size for name, count in counts.most_common() if count}

    def build_up(self) -> list[Image.Image]:
        """Small frames from bare paper to the finished collage, the pieces appearing in pasting order."""
        small = shrink(self.image, ANIMATION_SIDE)
        shown: Array = cv2.resize(self.piece_map, small.size, interpolation=cv2.INTER_NEAREST_EXACT)
        paper = Image.new("RGB", small.size, PAPER)
        covered = np.bincount(shown.ravel()).cumsum()
        stops = np.unique(np.searchsorted(covered, np.linspace(0, shown.size, ANIMATION_FRAMES + 1)[1:]))
        return [paper, *(Image.composite(small, paper, Image.fromarray(shown <= stop)) for stop in stops)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """The picture, as PNG, JPEG or WebP."""
        save_image(self.image, Path(path), software_tag(COLLAGE_MARK))

    def save_animation(self, path: str | os.PathLike[str]) -> None:
        """The build-up, as GIF or WebP: three seconds, then a pause on the finished collage."""
        frames = self.build_up()
        save_animation(frames, Path(path), frame_ms=3000 // len(frames), last_frame_ms=2500, software=COLLAGE_MARK)

    def save_sources(self, path: str | os.PathLike[str]) -> None:
        """`shares` as a CSV file with the columns `file` and `share`."""
        write_table(Path(path), ["file", "share"], [(name, round(share, 6)) for name, share in self.shares().items()])
