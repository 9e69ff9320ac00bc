"""A data set's classes: read from a table or found in its label maps, and turned into brushes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from botross.core.brushes import LEFT_OUT, Brush, Labels
from botross.core.errors import BotRossError
from botross.core.images import alpha_of
from botross.data.tables import Row, read_table, write_table
from botross.sketches.blanks import spread

TABLE = "classes.csv"
IGNORE = "ignore"
_NOISE = 24  # how far JPEG or resizing may move a colour, as a distance in levels out of 255
_LEAST_SHARE = 2e-4  # of the pixels, for a colour in noisy maps to be a class
_RIPPLE = 12  # how much JPEG makes each channel vary within a few pixels, away from edges
_MOST_NOISY = 48  # classes that can be told apart in noisy maps

Values = NDArray[np.int32]


class LabelClass(NamedTuple):
    """A line of a table of classes. `id` is its value in grey maps, and `colour` its value in colour maps."""

    name: str
    id: int | None = None
    colour: str | None = None


def read_classes(path: Path) -> list[LabelClass]:
    classes: list[LabelClass] = []
    for row in read_table(path, ["name"]):
        number = row.whole_number("id") if row.cells.get("id") else None
        each = LabelClass(row.cells["name"] or IGNORE, number, _colour(row))
        if each.id is None and each.colour is None:
            raise BotRossError(f"{row.place}: needs an id or a colour")
        if each.id in {other.id for other in classes} - {None}:
            raise BotRossError(f"{row.place}: the id {each.id} is listed twice")
        classes.append(each)
    return classes


def write_classes(path: Path, classes: Iterable[LabelClass]) -> None:
    write_table(path, LabelClass._fields, classes)


def classes_of(brushes: Iterable[Brush]) -> list[LabelClass]:
    return [LabelClass(brush.name, brush.id, brush.colour) for brush in brushes]


def find_classes(labels: Iterable[Image.Image]) -> list[LabelClass]:
    """A class for each id if most maps are grey, or else for each colour that covers an area somewhere."""
    ids: set[int] = set()
    areas: Counter[int] = Counter()
    grey_lead, noisy = 0, False
    for label in labels:
        values, stored = _colours(label), _ids(label)
        shown = values if stored is None or label.mode == "P" else stored
        inner = _is_inner(shown)
        is_noisy = len(np.unique(shown)) > 2 * len(np.unique(shown[inner])) + 8
        is_grey = shown is stored and not is_noisy
        noisy, grey_lead = noisy or is_noisy, grey_lead + (1 if is_grey else -1)
        ids.update(np.unique(shown).tolist() if is_grey else ())
        codes, counts = np.unique(values[_is_calm(label) if is_noisy else inner], return_counts=True)
        areas.update(dict(zip(codes.tolist(), counts.tolist(), strict=True)))
    if grey_lead > 0:  # 255 means "left out", but in a black and white mask it is the second class
        return [LabelClass(f"class {id}", id) for id in sorted(ids) if id != LEFT_OUT or ids == {0, LEFT_OUT}]
    colours = _commonest(areas) if noisy else list(areas)
    if noisy and len(colours) > _MOST_NOISY:
        raise BotRossError(
            "The label maps have so many shades that they look like photographs. "
            f"If they really are label maps, list their colours in {TABLE}"
        )
    return [LabelClass(f"class {number}", colour=f"#{code:06x}") for number, code in enumerate(sorted(colours))]


def brushes_for(classes: Sequence[LabelClass]) -> tuple[Brush, ...]:
    """A brush for each name. It keeps the first id and colour given for that name, if a sketch can hold them."""
    firsts = {each.name: each for each in reversed(classes) if each.name != IGNORE}
    names = list(dict.fromkeys(each.name for each in classes if each.name != IGNORE))
    if not 0 < len(names) < LEFT_OUT:
        raise BotRossError(f"The label maps have {len(names)} classes, but a painter takes from 1 to {LEFT_OUT - 1}")
    free_ids = (id for id in range(LEFT_OUT) if id not in {each.id for each in classes})
    taken = ["#ffffff"]  # which is blank canvas
    brushes = []
    for name, id, colour in map(firsts.__getitem__, names):
        if colour is None or colour in taken:
            colour = _most_unlike([*taken, *(each.colour for each in classes if each.colour)])
        taken.append(colour)
        brushes.append(Brush(name, next(free_ids) if id is None or id >= LEFT_OUT else id, colour))
    return tuple(brushes)


def read_label(label: Image.Image, classes: Sequence[LabelClass], brushes: Sequence[Brush], place: str) -> Labels:
    """`label` in the ids of the brushes that have its classes' names. What is ignored or transparent is left out."""
    targets = {brush.name: brush.id for brush in brushes} | {IGNORE: LEFT_OUT}
    by_id = {each.id: targets[each.name] for each in classes if each.id is not None}
    by_colour = {int(each.colour[1:], 16): targets[each.name] for each in reversed(classes) if each.colour}
    colours, ids, alpha = _colours(label), _ids(label), alpha_of(label)
    opaque = np.asarray(alpha) >= 128 if alpha else np.ones(colours.shape, bool)
    in_colour = label.mode in ("P", "RGB", "RGBA") and np.isin(colours[opaque], [*by_colour]).all()
    if ids is not None and by_id and not in_colour:
        by_id.setdefault(LEFT_OUT, LEFT_OUT)
        if unknown := sorted(set(np.unique(ids[opaque]).tolist()) - by_id.keys()):
            raise BotRossError(f"{place}: has ids that are no class's: {unknown}")
        labels = np.zeros(max(by_id) + 1, np.uint8)
        labels[[*by_id]] = [*by_id.values()]
        return np.where(opaque, labels.take(ids, mode="clip"), np.uint8(LEFT_OUT))
    if not by_colour:
        raise BotRossError(f"{place}: is in colour, but the table of classes gives no colours")
    nearest, near = match_colours(label, [*by_colour], place)
    sure = near if in_colour else _is_inner(nearest)  # the blend along an edge may look like a third class
    if not sure.any():
        raise BotRossError(f"{place}: has no area in the colour of any class")
    return np.where(opaque, spread(np.array([*by_colour.values()], np.uint8)[nearest], sure), np.uint8(LEFT_OUT))


def match_colours(label: Image.Image, known: Sequence[int], place: str) -> tuple[Values, NDArray[np.bool_]]:
    """Each pixel's position in `known`, a list of 0xRRGGBB, and whether it is near enough. A foreign area raises."""
    codes, where = np.unique(_colours(label), return_inverse=True)
    distances = _distances(codes, known)
    near = distances.min(1)[where] <= _NOISE
    # The rim is no evidence: in a side-by-side JPEG, the picture's colours bleed across it.
    foreign = cv2.erode((~near).view(np.uint8), np.ones((5, 5), np.uint8), borderValue=0).view(bool)
    if alpha := alpha_of(label):
        foreign &= np.asarray(alpha) >= 128
    if foreign.mean() > 0.002:
        named = ", ".join(f"#{code:06x}" for code in sorted(_commonest(Counter(codes[where[foreign]].tolist()))[:12]))
        raise BotRossError(f"{place}: has colours that are no class's: {named}")
    return distances.argmin(1).astype(np.int32)[where], near


def _colour(row: Row) -> str | None:
    column = "color" if "color" in row.cells else "colour"
    try:
        return f"#{bytes(ImageColor.getrgb(row.cells[column])[:3]).hex()}" if row.cells.get(column) else None
    except ValueError:
        raise row.error(column, "a colour like #ff8800, rgb(255, 136, 0) or orange") from None


def _colours(label: Image.Image) -> Values:
    """Each pixel as 0xRRGGBB. A colour profile is not applied, because the colours stand for classes."""
    return np.asarray(label.convert("RGBA"))[..., :3] @ np.array([1 << 16, 1 << 8, 1], np.int32)


def _ids(label: Image.Image) -> Values | None:
    """The levels of a grey map or the indices of a palette; None for a map in colour."""
    if label.mode in ("L", "P") or label.mode.startswith("I"):
        return np.asarray(label).astype(np.int32)
    levels = (colours := _colours(label)) & 255
    return levels if np.array_equal(levels * 0x10101, colours) else None


def _is_inner(values: Values) -> NDArray[np.bool_]:
    """Where 3 x 3 pixels hold one value."""
    return cv2.morphologyEx(values.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0


def _is_calm(label: Image.Image) -> NDArray[np.bool_]:
    """Where 5 x 5 pixels hold about one colour. In a JPEG, a small region has no place that is exactly flat."""
    ranges = cv2.morphologyEx(np.array(label.convert("RGB")), cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return np.asarray(ranges.max(2) <= _RIPPLE)


def _distances(codes: Sequence[int] | Values, others: Sequence[int]) -> NDArray[np.float64]:
    a, b = (np.asarray(each)[:, None] >> [16, 8, 0] & 255 for each in (codes, others))
    return np.sqrt(np.square(a).sum(1)[:, None] + np.square(b).sum(1) - 2 * a @ b.T)


def _commonest(areas: Counter[int]) -> list[int]:
    """The commonest colour of each group of like ones."""
    codes, counts = np.array(areas.most_common(), np.int32).reshape(-1, 2).T
    found: list[int] = []
    least = _LEAST_SHARE * counts.sum()
    while len(codes) and len(found) < LEFT_OUT:
        like = _distances(codes, [codes[0]])[:, 0] <= _NOISE
        if counts[like].sum() >= least:
            found.append(int(codes[0]))
        codes, counts = codes[~like], counts[~like]
    return found


def _most_unlike(colours: Sequence[str]) -> str:
    """A colour for a new brush. It is never grey, because a grey sketch is read as a map of ids."""
    levels = [rgb for rgb in product(range(30, 256, 35), repeat=3) if max(rgb) - min(rgb) > 60]
    codes = [int.from_bytes(rgb) for rgb in levels]
    return f"#{codes[_distances(codes, [int(colour[1:], 16) for colour in colours]).min(1).argmax()]:06x}"
