"""make_collage: sample sources, cut them, choose pieces and paste them."""

import numpy as np
from PIL import Image

from botross.collage.guided_layout import arrange_like
from botross.collage.landscape_layout import arrange_landscape
from botross.collage.options import DEFAULTS, CollageOptions, Cut, Edges, Layout, PieceSize, Size
from botross.collage.pasting import paste
from botross.collage.random_layout import arrange_randomly
from botross.collage.result import Collage
from botross.collage.sources import Source, fit, grid_for, load_source, trim_cache
from botross.core.errors import BotRossError
from botross.core.images import ImageSource, load_image
from botross.data.collection import CollectionSource, Picture, Progress, UnreadablePictureError, open_collection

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

    `cut="colours", layout="random", edges="hard"` is the essay's method. With a `guide`, pieces are chosen to rebuild
    it, and `cut` and `layout` play no part. `size` is 900 x 675 unless given, or that area in the guide's shape.
    `progress(stage, done, total)` is called as each source is cut. Unreadable ones are listed in `skipped`.
    """
    guide = None if guide is None else load_image(guide, max_side=2048)
    size = CollageOptions(size or _default_size(guide), seed, cut, layout, piece_size, edges).size
    size = int(size[0]), int(size[1])
    grid, random = grid_for(size), np.random.default_rng(seed)
    collection = open_collection(collection)
    count = SOURCE_COUNTS[None if guide else cut]
    if layout == "landscape" and not guide:  # If it saw most of a small collection, every seed would choose alike.
        count = min(count, max(14, len(collection) // 3))
    count = min(count, len(collection))
    sources: list[Source] = []
    skipped = list(collection.skipped)
    for index in random.permutation(len(collection)):
        try:
            picture = collection.pictures[index]
            sources.append(load_source(picture, grid, None if guide else cut, piece_size, keep=collection.cacheable))
        except UnreadablePictureError as error:
            skipped.append(str(error))
            continue
        if progress:
            progress("Cutting", len(sources), count)
        if len(sources) == count:
            break
    trim_cache()
    if not sources:
        raise BotRossError(f"{collection.label}: none of its pictures can be read ({skipped[0]})")

    if guide:
        pieces = arrange_like(fit(Picture("guide", guide), grid), sources, piece_size, random)
    elif layout == "landscape":
        pieces = arrange_landscape(sources, piece_size, random)
    else:
        pieces = arrange_randomly(sources, random)
    pixels, piece_map = paste(pieces, size, edges, random)
    return Collage(Image.fromarray(pixels), pieces, piece_map, sorted(skipped))


def _default_size(guide: Image.Image | None) -> Size:
    if guide is None:
        return DEFAULTS.size
    area, aspect = DEFAULTS.size[0] * DEFAULTS.size[1], min(max(guide.width / guide.height, 1 / 16), 16)
    return round((area * aspect) ** 0.5), round((area / aspect) ** 0.5)
