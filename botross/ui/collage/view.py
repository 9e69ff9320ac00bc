"""What the page needs to replay a collage and trace any spot to its source, without asking the server again."""

from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

from botross.collage.exploded import show_used
from botross.collage.options import Cut, PieceSize
from botross.collage.result import Collage
from botross.core.images import data_url, shrink, size_at
from botross.data.collection import Collection

SHOWN_SIDE = 1400
MAP_SIDE = 900
THUMBNAIL = (96, 72)


def describe(collage: Collage, collection: Collection, cut: Cut, piece_size: PieceSize) -> dict[str, Any]:
    picture = shrink(collage.image, SHOWN_SIDE, Image.Resampling.BICUBIC)
    width, height = size_at(picture.size, min(MAP_SIDE, max(picture.size)))
    shown = cv2.resize(collage.piece_map, (width, height), interpolation=cv2.INTER_NEAREST_EXACT).ravel()
    starts = np.flatnonzero(np.diff(shown.astype(int), prepend=-1))
    episodes, shares = collection.read_episodes(), collage.shares()
    sources = {piece.source.picture.name: piece.source for piece in collage.pieces}
    return {
        "picture": data_url(picture),
        "width": width,
        "height": height,
        "runs": np.column_stack([shown[starts], np.diff(starts, append=shown.size)]).ravel().tolist(),
        "pieces": [piece.source.picture.name for piece in collage.pieces],
        "sources": [
            {
                "name": name,
                "title": f"{episodes[name].title} ({name})" if name in episodes else name,
                "share": share,
                "thumbnail": data_url(ImageOps.fit(Image.fromarray(sources[name].pixels), THUMBNAIL)),
                "used": data_url(show_used(collage, name), quality=80) if collage.from_sketch else None,
            }
            for name, share in shares.items()
        ],
        "skipped": collage.skipped,
        "notes": collage.notes,
        "options": {"size": collage.image.size, "cut": cut, "piece_size": piece_size},
    }
