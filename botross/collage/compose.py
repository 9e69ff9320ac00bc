"""make_collage: sample sources, cut them, choose pieces and paste them."""

import numpy as np
from PIL import Image

from botross.collage.guided_layout import arrange_like
from botross.collage.inventory import take_inventory
from botross.collage.landscape_layout import arrange_landscape
from botross.collage.options import DEFAULTS, CollageOptions, Cut, Edges, Layout, PieceSize, Size
from botross.collage.pasting import paste
from botross.collage.random_layout import arrange_randomly
from botross.collage.result import Collage
from botross.collage.sketch_layout import arrange_sketch
from botross.collage.sources import Source, fit, grid_for, load_source, trim_cache
from botross.core.brushes import BRUSHES, Labels
from botross.core.images import ImageSource, load_image
from botross.data.collection import (
    Collection,
    CollectionSource,
    NoPicturesError,
    Picture,
    Progress,
    UnreadablePictureError,
    open_collection,
)
from botross.sketches.interpreting import interpret_sketch
from botross.sketches.reading import NotASketchError, UnknownIdsError

SOURCE_COUNTS: dict[Cut | None, int] = {"shapes": 36, "colours": 40, "figures": 24, None: 64}
"""How many pictures one collage samples for each cut, or for a guide (None). The others are never opened."""


def make_collage(
    collection: CollectionSource,
    *,
    size: Size | None = None,
    seed: int = DEFAULTS.seed,
    cut: Cut = DEFAULTS.cut,
    layout: Layout = DEFAULTS.layout,
    piece_size: PieceSize = DEFAULTS.piece_size,
    edges: Edges = DEFAULTS.edges,
    guide: ImageSource | None = None,
    progress: Progress | None = None,
) -> Collage:
    """Paste a new picture together from pieces of those in `collection`: a folder, a list or `hf:OWNER/NAME`.

    `cut="colours", layout="random", edges="hard"` is the essay's method. A `guide` that is a sketch is filled by
    meaning, with a real mountain where one was drawn. Any other guide, or any with `layout="random"`, is rebuilt
    from pieces of like colour. `size` is 900 x 675 unless given, or that area in the guide's shape.
    `progress(stage, done, total)` is called as each source is cut. Unreadable ones are listed in `skipped`.
    """
    sketch = _as_sketch(guide) if guide is not None and layout == "landscape" else None
    guide = None if guide is None else load_image(guide, max_side=2048)
    options = CollageOptions(size or _default_size(guide), seed, cut, layout, piece_size, edges)
    size, random = (int(options.size[0]), int(options.size[1])), np.random.default_rng(options.seed)
    collection = open_collection(collection)
    missing: list[str] = []
    if sketch is not None:
        inventory = take_inventory(collection, progress)
        skipped = inventory.skipped
        pieces, missing = arrange_sketch(sketch, size, inventory, piece_size, random)
    else:
        sources, skipped = _sample_sources(collection, options, grid_for(size), bool(guide), random, progress)
        if guide:
            pieces = arrange_like(fit(Picture("guide", guide), grid_for(size)), sources, piece_size, random)
        elif layout == "landscape":
            pieces = arrange_landscape(sources, piece_size, random)
        else:
            pieces = arrange_randomly(sources, random)
    pixels, piece_map = paste(pieces, size, edges, random, fine=sketch is not None)
    notes = tuple(f"The sources have nothing like the sketch's {brush}, so it is left out." for brush in missing)
    return Collage(Image.fromarray(pixels), pieces, piece_map, sorted(skipped), sketch is not None, notes)


def _as_sketch(guide: ImageSource) -> Labels | None:
    """The guide's label map, or None if it is a photograph or a painting."""
    try:
        return interpret_sketch(guide, BRUSHES).labels
    except (NotASketchError, UnknownIdsError):
        return None


def _sample_sources(
    collection: Collection,
    options: CollageOptions,
    grid: Size,
    guided: bool,
    random: np.random.Generator,
    progress: Progress | None,
) -> tuple[list[Source], list[str]]:
    """A random few of the pictures, cut unless the collage is `guided`; and why any were skipped."""
    cut = None if guided else options.cut
    count = min(SOURCE_COUNTS[cut], len(collection))
    if options.layout == "landscape" and not guided:  # Given most of a small collection, all seeds would choose alike.
        count = min(count, max(14, len(collection) // 3))
    sources: list[Source] = []
    skipped = list(collection.skipped)
    for index in random.permutation(len(collection)):
        try:
            picture = collection.pictures[index]
            sources.append(load_source(picture, grid, cut, options.piece_size, keep=collection.cacheable))
        except UnreadablePictureError as error:
            skipped.append(str(error))
            continue
        if progress:
            progress("Cutting", len(sources), count)
        if len(sources) == count:
            break
    trim_cache()
    if not sources:
        raise NoPicturesError(f"{collection.label}: none of its pictures can be read ({skipped[-1]})")
    return sources, skipped


def _default_size(guide: Image.Image | None) -> Size:
    if guide is None:
        return DEFAULTS.size
    area, aspect = DEFAULTS.size[0] * DEFAULTS.size[1], min(max(guide.width / guide.height, 1 / 16), 16)
    return round((area * aspect) ** 0.5), round((area / aspect) ** 0.5)
