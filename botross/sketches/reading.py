"""Reads a sketch in brush colours or a map of brush ids just as it is, with nothing completed or guessed."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from botross.core.brushes import Brush, Labels
from botross.core.errors import BotRossError
from botross.core.images import ImageSource, alpha_of, decode_image, name_of, shrink, to_rgb
from botross.sketches.blanks import BLANK, fill_blanks, spread
from botross.sketches.masks import Mask
from botross.sketches.pixels import Pixels, filtered, local_range, nearest_colours

MAX_SIDE = 1024

# Thresholds, in levels out of 255. The two most similar brushes are about 50 apart.
_EXACT, _NEAR = 4, 18  # The Euclidean distance from a brush's colour.
_UNIFORM, _FLAT = 2, 10  # The range of colours around a pixel.
_LINE_CONTRAST = 24  # How far a thin line stands out from both its sides.


class NotASketchError(BotRossError):
    """The file is a valid picture, but it is a photograph or a painting."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name}: looks like a photograph, not a sketch or a drawing; blobify it first")


class UnknownIdsError(BotRossError):
    """A grey picture has areas whose levels are no brush's id."""


def read_sketch(source: ImageSource, brushes: Sequence[Brush], *, name: str | None = None) -> Labels:
    """A picture in brush colours, or a grey or palette map of brush ids, as (height, width) brush ids.

    The result has the sketch's size, shrunk to `MAX_SIDE` if it is larger. White and transparent areas are filled.
    """
    name = name or name_of(source)
    marks, _ = read_marks(decode_image(source, min_side=MAX_SIDE, name=name), brushes, name)
    return fill_blanks(marks, brushes)


def read_marks(image: Image.Image, brushes: Sequence[Brush], name: str, *, strict: bool = False) -> tuple[Labels, bool]:
    """Each pixel's brush id, or `BLANK` where it is white or transparent, and whether the picture is a map of ids.

    An area in another colour counts as the nearest brush, or raises `NotASketchError` if `strict`.
    """
    image = shrink(image, MAX_SIDE, Image.Resampling.NEAREST)
    ids = _stored_ids(image, brushes)
    labels = _from_colours(_colours(image), brushes, name, strict) if ids is None else _from_ids(ids, brushes, name)
    if alpha := alpha_of(image):
        labels[np.asarray(alpha) < 128] = BLANK
    return labels, ids is not None


def _colours(image: Image.Image) -> Pixels:
    """(height, width, 3) in sRGB. Half-transparent paint is made opaque, or thin sky would be read as snow."""
    if image.has_transparency_data:
        image = image.convert("RGBA")
        image.putalpha(image.getchannel("A").point(lambda alpha: 255 * (alpha >= 128)))
    return np.asarray(to_rgb(image))


def _stored_ids(image: Image.Image, brushes: Sequence[Brush]) -> Labels | None:
    """The values of a label map, untouched by any colour profile; None for a picture in colour."""
    if image.mode.startswith("I") and np.asarray(image).max() <= 255:
        return np.asarray(image).astype(np.uint8)
    pixels = np.asarray(to_rgb(image) if image.mode.startswith("I") else image.convert("RGBA"))
    colours = pixels[..., :3].copy()
    if image.has_transparency_data and pixels.shape[2] == 4:
        colours[pixels[..., 3] < 128] = BLANK
    grey = (colours[..., 0] == colours[..., 1]).all() and (colours[..., 1] == colours[..., 2]).all()
    if image.mode == "P":
        # Labelling tools keep the ids as indices and show them in colours of their own.
        indexed = np.isin(np.asarray(image), [brush.id for brush in brushes]).all()
        if indexed and not grey and _exact_matches(colours, _sketch_colours(brushes)) is None:
            return np.array(image)
    return colours[..., 0].copy() if grey else None


def _from_ids(ids: Labels, brushes: Sequence[Brush], name: str) -> Labels:
    known = np.isin(ids, [BLANK, *(brush.id for brush in brushes)])
    if known.all():
        return ids
    # Resizing and JPEG leave unknown values only along edges. An unknown value that covers an area is a wrong id.
    flat, drawn = local_range(ids, 5) == 0, ids != BLANK
    if flat[drawn].mean() < 0.3 and len(np.unique(ids)) > 64:
        raise NotASketchError(name)
    areas = np.bincount(ids[flat & ~known], minlength=1)
    wrong = np.flatnonzero(areas > 0.002 * ids.size) if (flat & known & drawn).any() else np.unique(ids[~known])
    if len(wrong) > 12:
        raise NotASketchError(name)
    if len(wrong):
        valid = ", ".join(f"{brush.id} {brush.name}" for brush in sorted(brushes, key=lambda brush: brush.id))
        raise UnknownIdsError(f"{name}: is a grey map with unknown ids ({', '.join(map(str, wrong))}); use {valid}")
    return _watershed(np.dstack([ids] * 3), ids, flat & known)


def _from_colours(pixels: Pixels, brushes: Sequence[Brush], name: str, strict: bool) -> Labels:
    palette = _sketch_colours(brushes)
    ids = np.array([BLANK, *(brush.id for brush in brushes)], np.uint8)
    if (exact := _exact_matches(pixels, palette)) is not None:
        return ids[exact]
    nearest, distance = nearest_colours(pixels, palette)
    labels = ids[nearest]

    # The blend of two brushes is often a third brush's colour. So only flat areas and the centres of thin lines are
    # read by their colour, and the soft edges between them take the brush of a neighbour.
    window = max(3, max(labels.shape) // 80 | 1)
    variation = local_range(np.asarray(cv2.blur(pixels, (3, 3))), window)
    near, uniform = distance <= _NEAR, variation <= _UNIFORM
    drawn = (labels != BLANK) | ~near
    if drawn.mean() > 0.02 and (near | uniform)[drawn].mean() < 0.4:
        raise NotASketchError(name)
    if strict and not _in_brush_colours(distance[drawn], uniform[drawn]):
        raise NotASketchError(name)
    certain = uniform | (near & ((variation <= _FLAT) | _line_centres(pixels, 2 * window + 1)))

    def covers_enough(mask: Mask) -> Mask:
        return np.bincount(nearest[mask], minlength=len(palette)) >= window**2

    # Noise can look like a thin line, so a brush counts only if it covers enough pixels. If a blend of two other
    # brushes could give its colour, those pixels must also be uniform or match it exactly.
    present = covers_enough(certain & (uniform | (distance <= _EXACT)))
    certain &= (present | (covers_enough(certain) & ~_among_blends(palette, palette[present])))[nearest]
    return _watershed(pixels, labels, certain) if certain.any() else labels


def _in_brush_colours(distances: NDArray[np.float32], uniform: Mask) -> bool:
    """Whether nearly all uniform areas have a brush's colour or, where there are only lines, the lines' centres do."""
    if uniform.sum() > 0.3 * len(uniform):
        return bool((distances[uniform] <= _FLAT).mean() > 0.97)
    return not len(distances) or bool(np.percentile(distances, 20) <= _FLAT)


def _sketch_colours(brushes: Sequence[Brush]) -> Pixels:
    """White, then each brush's colour."""
    return np.array([(255, 255, 255), *(brush.rgb for brush in brushes)], np.uint8)


def _exact_matches(pixels: Pixels, palette: Pixels) -> NDArray[np.intp] | None:
    """Each pixel's index in `palette`, or None if any pixel is not in it."""
    weights = np.array([1 << 16, 1 << 8, 1], np.int32)
    codes, known = pixels @ weights, palette @ weights
    order = known.argsort()
    index = order[np.searchsorted(known, codes, sorter=order).clip(max=len(known) - 1)]
    return index if (known[index] == codes).all() else None


def _among_blends(colours: Pixels, ingredients: Pixels) -> Mask:
    """Which of `colours` could pass for a mixture of two of `ingredients`."""
    if not len(ingredients):
        return np.zeros(len(colours), bool)
    blends = np.linspace(ingredients[:, None], ingredients[None], 17).astype(np.uint8)
    return nearest_colours(colours[None], blends.reshape(-1, 3))[1][0] <= 2 * _NEAR


def _line_centres(pixels: Pixels, window: int) -> Mask:
    """The centres of lines narrower than `window`. Unlike a soft edge, a line differs from both its sides."""
    height = np.maximum(filtered(pixels, cv2.MORPH_TOPHAT, window), filtered(pixels, cv2.MORPH_BLACKHAT, window))
    return (height >= _LINE_CONTRAST) & (height >= 0.9 * filtered(height, cv2.MORPH_DILATE, window))


def _watershed(pixels: Pixels, labels: Labels, certain: Mask) -> Labels:
    """Grow the `certain` labels until they meet where the colour changes fastest."""
    # OpenCV gives the outermost pixels and the lines between regions no label.
    markers = np.pad(np.where(certain, labels.astype(np.int32) + 1, 0), 1)
    grown = cv2.watershed(np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "edge"), markers)[1:-1, 1:-1]
    return spread((grown - 1).astype(np.uint8), grown > 0)
