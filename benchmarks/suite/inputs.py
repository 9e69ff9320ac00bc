"""New inputs from a seed, so that no cache has seen them and nothing has been tuned on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

import botross
from botross.collage.options import Size
from botross.core.brushes import draw_labels

FEATURES = ("paint", "blobify", "style", "themes", "search", "collage", "sketch-collage")


@dataclass(frozen=True)
class Scale:
    name: str
    picture: Size
    """Of the sketch, the photo and the style."""
    count: int
    """Of the pictures in the collection."""
    style_size: int
    collage_size: Size


WARM_UP = Scale("warm-up", (128, 96), 6, 64, (96, 72))
QUICK = Scale("quick", (256, 192), 10, 64, (128, 96))
SMALL = Scale("small", (640, 480), 60, 256, (300, 300))
LARGE = Scale("large", (4000, 3000), 400, 512, (2048, 1536))


@dataclass(frozen=True)
class Inputs:
    scale: Scale
    folder: Path

    def file(self, role: str) -> Path:
        """The "sketch", the "photo" or the "style"."""
        return self.folder / f"{role}-{self.scale.name}.jpg"

    @property
    def collection(self) -> Path:
        return self.folder / f"collection-{self.scale.name}"

    def output(self, name: str) -> Path:
        return self.folder / f"out-{self.scale.name}" / name

    def row(self, feature: str) -> tuple[str, str]:
        picture, pictures = "{} x {}".format(*self.scale.picture), f"{self.scale.count} pictures"
        described = {
            "style": f"{picture} to {self.scale.style_size} px",
            "themes": pictures,
            "search": pictures,
            "collage": "{} to {} x {}".format(pictures, *self.scale.collage_size),
            "sketch-collage": f"{picture} from {self.scale.count} known pictures",
        }
        return feature, described.get(feature, picture)


def write_inputs(wanted: Sequence[Inputs], seed: int, scenes: int) -> None:
    """Each has a sketch with soft edges, two grainy paintings, and crops of `scenes` more paintings. All are JPEGs."""
    from botross.sketches.compose import compose_sketch

    random, painter = np.random.default_rng(seed), botross.Painter.from_pretrained()

    def draw() -> int:
        return int(random.integers(2**31))

    def painting() -> Image.Image:
        return painter.paint(compose_sketch(draw()), seed=draw(), mood=str(random.choice(painter.moods)), scale=1)

    paintings = [painting() for _ in range(scenes)]
    for inputs in wanted:
        size = inputs.scale.picture
        draw_labels(compose_sketch(draw())).resize(size).save(inputs.file("sketch"), quality=90)
        for role in ("photo", "style"):
            grain = Image.fromarray(random.integers(256, size=size[::-1], dtype=np.uint8)).convert("RGB")
            Image.blend(painting().resize(size), grain, 0.05).save(inputs.file(role), quality=90)
        inputs.collection.mkdir()
        write_crops(paintings, inputs.collection, inputs.scale.count, random)


def write_crops(pictures: Sequence[Image.Image], folder: Path, count: int, random: np.random.Generator) -> None:
    """`count` different JPEGs, each a part of one of `pictures` at that one's size."""
    for number in range(count):
        picture = pictures[number % len(pictures)]
        box = (random.uniform(0, 0.3, 4) + np.array([0, 0, 0.7, 0.7])) * (picture.size * 2)
        picture.resize(picture.size, Image.Resampling.NEAREST, tuple(box)).save(folder / f"{number}.jpg", quality=90)
