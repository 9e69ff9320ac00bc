"""Bot Ross: paint landscapes from blobs, transfer styles, find themes and cut collages."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from botross.collage.compose import make_collage
    from botross.core.errors import BotRossError
    from botross.core.segmenter import blobify
    from botross.painting.painter import Painter
    from botross.style.distance import style_distance
    from botross.style.transfer import stylize
    from botross.themes.analysis import find_themes
    from botross.themes.ranking import rank_by_taste

__all__ = [
    "BotRossError",
    "Painter",
    "blobify",
    "find_themes",
    "make_collage",
    "rank_by_taste",
    "style_distance",
    "stylize",
]

# Imported on first use, so that a feature that needs no torch does not wait for it.
_HOMES = {
    "BotRossError": "core.errors",
    "Painter": "painting.painter",
    "blobify": "core.segmenter",
    "find_themes": "themes.analysis",
    "make_collage": "collage.compose",
    "rank_by_taste": "themes.ranking",
    "style_distance": "style.distance",
    "stylize": "style.transfer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'botross' has no attribute {name!r}")
    return getattr(import_module(f"botross.{_HOMES[name]}"), name)
