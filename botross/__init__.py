"""Bot Ross: paint landscapes from blobs, transfer styles, find themes and cut collages."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from botross.collage.compose import make_collage as make_collage
    from botross.core.errors import BotRossError as BotRossError
    from botross.core.segmenter import blobify as blobify
    from botross.painting.painter import Painter as Painter
    from botross.painting.replay.clip import make_replay as make_replay
    from botross.style.distance import style_distance as style_distance
    from botross.style.transfer import stylize as stylize
    from botross.themes.analysis import find_themes as find_themes
    from botross.themes.ranking import rank_by_taste as rank_by_taste

# Imported on first use, so that a feature that needs no torch does not wait for it.
_HOMES = {
    "BotRossError": "core.errors",
    "Painter": "painting.painter",
    "blobify": "core.segmenter",
    "find_themes": "themes.analysis",
    "make_collage": "collage.compose",
    "make_replay": "painting.replay.clip",
    "rank_by_taste": "themes.ranking",
    "style_distance": "style.distance",
    "stylize": "style.transfer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'botross' has no attribute {name!r}")
    return getattr(import_module(f"botross.{_HOMES[name]}"), name)
