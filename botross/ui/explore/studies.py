"""What the parts of the Explore tab share. Slow work is kept, for all who look at the same collection."""

import html
import json
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from botross.core.errors import BotRossError
from botross.core.images import data_url
from botross.data.collection import Collection
from botross.themes.analysis import Analysis, find_themes
from botross.themes.options import ThemeOptions
from botross.themes.page.view import explorer_page
from botross.themes.search import StyleIndex, index_styles
from botross.ui.server.jobs import progress
from botross.ui.server.limits import EXPLORE_QUEUE
from botross.ui.server.uploads import download_path
from botross.ui.shared.studio import QUIET

KEPT = 8
SHOWN = 6

QUICK: dict[str, Any] = QUIET | {"concurrency_limit": 4}
SLOW: dict[str, Any] = QUIET | {"show_progress": "full", "concurrency_id": EXPLORE_QUEUE}


@dataclass(frozen=True)
class Study:
    """A collection and how to analyse it. It is all that a visitor's session holds, so memory stays bounded."""

    collection: Collection
    options: ThemeOptions
    version: str
    """The collection's key when it was opened."""

    @property
    def ready(self) -> bool:
        return "page" in _results(self)

    def analysis(self) -> Analysis:
        if "analysis" not in (results := _results(self)):
            results["analysis"] = find_themes(self.collection, **vars(self.options), progress=progress)
        return results["analysis"]

    def page(self) -> str:
        """As JSON, which Gradio passes on without looking through it."""
        if "page" not in (results := _results(self)):
            results["page"] = json.dumps(explorer_page(self.analysis()))
        return results["page"]

    def styles(self) -> StyleIndex:
        if "styles" not in (results := _results(self)):
            results["styles"] = index_styles(self.analysis().collection, progress)
        return results["styles"]


@lru_cache(KEPT)
def _results(study: Study) -> dict[str, Any]:
    return {}


def required(study: Study | None) -> Study:
    if study is None:
        raise BotRossError("Wait until the themes are shown.")
    return study


def as_shown(study: Study | None, view: dict[str, Any] | None) -> Analysis:
    """The analysis with the method, k and titles that the page reports."""
    analysis = required(study).analysis()
    return analysis.choose(view["method"], view["k"]).rename(dict(enumerate(view["titles"], 1))) if view else analysis


def picture_grid(heading: str, collection: Collection, indices: Iterable[int], pickable: bool = False) -> str:
    """Markup for these pictures with their titles, or as bare buttons."""
    episodes, cells = collection.read_episodes(), []
    for picture in (collection.pictures[index] for index in indices):
        title = html.escape(episodes[picture.name].title if picture.name in episodes else picture.name)
        image = f'<img src="{data_url(picture.load(512))}" alt="{title}">'
        cells.append(
            f"<button>{image}</button>" if pickable else f"<figure>{image}<figcaption>{title}</figcaption></figure>"
        )
    return f'<div class="picture-grid"><h4>{html.escape(heading)}</h4><div>{"".join(cells)}</div></div>'


def zipped(analysis: Analysis) -> str:
    with tempfile.TemporaryDirectory() as folder:
        analysis.save(folder)
        return shutil.make_archive(str(download_path("themes")), "zip", folder)
