"""The slow work behind the Explore tab. It is kept for a while, for all who look at the same collection."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import gradio as gr
from gradio.components import Component

from botross.core.errors import BotRossError
from botross.core.images import data_url
from botross.data.collection import Collection, NoPicturesError
from botross.themes.analysis import Analysis, find_themes
from botross.themes.geometry import Floats
from botross.themes.options import ThemeOptions
from botross.themes.page.view import explorer_page
from botross.themes.search import StyleIndex, index_styles
from botross.themes.taste import taste_space
from botross.ui.server.jobs import job, progress
from botross.ui.server.limits import EXPLORE_QUEUE
from botross.ui.server.uploads import download_path, for_visitor
from botross.ui.shared.messages import friendly
from botross.ui.shared.studio import QUIET, Trigger

KEPT = 8
SHOWN = 6

QUICK: dict[str, Any] = QUIET | {"concurrency_limit": 4, "trigger_mode": "always_last"}
SLOW: dict[str, Any] = QUIET | {"show_progress": "full", "concurrency_id": EXPLORE_QUEUE}


@dataclass(frozen=True, eq=False)
class Study:
    """A collection and how to analyse it. Each result is worked out on first use, which must be inside a queued job."""

    collection: Collection
    options: ThemeOptions

    def has(self, result: str) -> bool:
        """Whether the property of this name is ready."""
        return result in vars(self)

    @cached_property
    def analysis(self) -> Analysis:
        return find_themes(self.collection, **vars(self.options), progress=progress)

    @cached_property
    def page(self) -> str:
        """As JSON, which Gradio passes on without looking through it."""
        try:
            return json.dumps(explorer_page(self.analysis))
        except NoPicturesError as error:
            return empty_page(error)

    @cached_property
    def styles(self) -> StyleIndex:
        return index_styles(self.analysis.collection, progress)

    @cached_property
    def taste_points(self) -> Floats:
        return taste_space(self.styles)


def study_of(collection: Collection, options: ThemeOptions) -> Study:
    """One of the KEPT latest studies, or a new one. No session holds a study, so memory stays bounded."""
    return _kept(collection, options, collection.key)


@lru_cache(KEPT)
def _kept(collection: Collection, options: ThemeOptions, version: str) -> Study:
    return Study(collection, options)


def answer_or_queue(
    triggers: Sequence[Trigger], handler: Callable[..., Any], inputs: Sequence[Component], outputs: Sequence[Component]
) -> None:
    """Wire `handler(may_work, *inputs)`, so that results that are ready do not wait behind other visitors' slow jobs.

    It is first called outside the queue, with `may_work` false. If it returns None, it is queued and called again.
    """
    queued = gr.State(0)

    @friendly
    def answer(jobs: int, *values: Any) -> Any:
        result = handler(False, *values)
        return {queued: jobs + 1} if result is None else result

    quick: Any = (answer, [queued, *inputs], [queued, *outputs])
    gr.on(triggers, *quick, **QUICK)
    worked = queued.change(
        job(lambda *values: handler(True, *values)), inputs, outputs, trigger_mode="always_last", **SLOW
    )
    worked.success(*quick, **QUICK)  # The visitor may have changed an input while it ran.


def empty_page(reason: BotRossError) -> str:
    return json.dumps({"empty": for_visitor(reason)})


def titles_of(collection: Collection) -> dict[str, str]:
    """What to call each picture, by its name."""
    episodes = collection.read_episodes()
    return {
        each.name: episodes[each.name].title if each.name in episodes else each.name for each in collection.pictures
    }


def picture_cards(collection: Collection, indices: Iterable[int]) -> list[dict[str, str]]:
    """The name, the title and a small copy of each of these pictures."""
    titles, pictures = titles_of(collection), [collection.pictures[index] for index in indices]
    return [{"name": each.name, "title": titles[each.name], "url": data_url(each.load(512))} for each in pictures]


def zipped(analysis: Analysis) -> str:
    with tempfile.TemporaryDirectory() as folder:
        analysis.save(folder)
        return shutil.make_archive(str(download_path("themes")), "zip", folder)
