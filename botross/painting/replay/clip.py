"""make_replay: a painting, and a clip in which it is painted stroke by stroke from back to front."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from botross.core.animation import VIDEO_CODECS, save_animation
from botross.core.brushes import Labels
from botross.core.images import ImageSource, shrink
from botross.painting.colours.palettes import Palette
from botross.painting.options import PaintOptions
from botross.painting.painter import Painter
from botross.painting.replay.blending import with_wash
from botross.painting.replay.coats import Layer, plan_coats
from botross.painting.replay.frames import paint_frames
from botross.painting.replay.stages import WATER, plan_stages, sketch_after

FRAMES = 221
"""An odd number, so that taking every second frame keeps the last."""
FRAME_MS = 40
LAST_FRAME_MS = 1600
MAX_CLIP_SIDE = 1920


@dataclass(frozen=True, eq=False)
class Replay:
    """A painting with the stages that lead to it. Drawing and saving the frames needs no network."""

    painting: Image.Image
    layers: list[Layer]
    seed: int

    def frames(self, max_side: int = MAX_CLIP_SIDE) -> Iterator[Image.Image]:
        """From a blank canvas to `painting`, at 25 a second. They are no larger than the painting at scale 2."""
        last = shrink(self.painting, min(max_side, 2 * max(self.layers[0].shapes.shape)))
        return paint_frames(plan_coats(self.layers, np.asarray(last)), FRAMES, np.random.default_rng(self.seed))

    def save(self, path: str | os.PathLike[str], *, max_side: int = MAX_CLIP_SIDE) -> None:
        """Write about ten seconds as .mp4 or .webm, or as .gif or .webp with every second frame."""
        step = 1 if Path(path).suffix.lower() in VIDEO_CODECS else 2
        frames = (frame for number, frame in enumerate(self.frames(max_side)) if number % step == 0)
        save_animation(frames, Path(path), frame_ms=step * FRAME_MS, last_frame_ms=LAST_FRAME_MS)


def make_replay(
    painter: Painter,
    sketch: ImageSource | Labels,
    palette: Palette | None = None,
    *,
    seed: int = PaintOptions.seed,
    mood: str | ImageSource = PaintOptions.mood,
    colours: Mapping[str, str] | None = None,
    scale: int = PaintOptions.scale,
) -> Replay:
    """The replay that ends on `painter.paint` with the same arguments. A `palette` replaces `mood` and `colours`.

    To learn what lies behind each thing, the painter paints the sketch once for each stage, without the later ones.
    """
    seed, labels = PaintOptions(seed=seed, scale=scale).seed, painter.read(sketch)
    if palette is None:
        palette = painter.choose_palette(labels, mood=mood, seed=seed, colours=colours)
    picture = painter.render(labels, palette, seed=seed)
    layers = _paint_layers(painter, labels, picture, palette, seed)
    return Replay(painter.at_scale(picture, labels, scale, seed=seed), layers, seed)


def _paint_layers(painter: Painter, labels: Labels, picture: Image.Image, palette: Palette, seed: int) -> list[Layer]:
    """A layer for each stage. The last one's render is `picture`, the painting at scale 1."""
    whole = np.asarray(Image.fromarray(labels.astype(np.uint8)).resize(picture.size, Image.Resampling.NEAREST))
    stages, ids = plan_stages(whole, painter.brushes), {brush.name: brush.id for brush in painter.brushes}
    layers = []
    for count, stage in enumerate(stages, 1):
        partial, depth = sketch_after(whole, stages, count, painter.brushes)
        last = count == len(stages)
        render = np.asarray(picture if last else painter.render(partial, palette, seed=seed).resize(picture.size))
        for brush in (ids[name] for name in stage.washes if name in ids):
            render = with_wash(render, partial == brush, np.asarray(picture), whole == brush)
        shapes = np.select([partial == ids[name] for name in stage.brushes], range(1, len(stage.brushes) + 1))
        water = np.isin(partial, [ids[name] for name in WATER.brushes if name in ids and not stage.backdrop])
        layers.append(Layer(stage, render, shapes.astype(np.uint8), water, depth))
    return layers
