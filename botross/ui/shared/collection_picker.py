"""The controls that choose a collection, in Explore and in Collage. A visitor picks a kind and never names a path.

Handlers read the controls themselves, so the collection that they open is always the one that the page shows.
"""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import gradio as gr
from gradio.components import Component

from botross.core.errors import BotRossError
from botross.data.collection import Collection, NoPicturesError
from botross.data.fetch import data_folder, fetch_data, is_fetched
from botross.ui import self_painted
from botross.ui.server.jobs import progress
from botross.ui.server.limits import MAX_FILES
from botross.ui.server.uploads import is_on_server
from botross.ui.shared.messages import friendly
from botross.ui.shared.studio import QUIET, Studio, Trigger

DATASET = "This app's data set"
NAMES = {"real": "Bob Ross's paintings", "gallery": self_painted.LABEL, "uploads": "Your pictures"}


@dataclass(frozen=True)
class Picker:
    studio: Studio
    inputs: list[Component]
    """Give these to a handler as its last inputs, and pass their values to `open`."""
    changes: list[Trigger]
    """One of these fires whenever the collection may have changed."""

    def open(self, kind: str, uploads: list[str] | None = None, theme: Collection | None = None) -> Collection:
        if kind == "uploads":
            return uploaded_collection(uploads or [])
        if kind == "theme":
            if not theme or not (theme.folder or all(is_on_server(str(file)) for file in theme.files)):
                raise NoPicturesError("That theme is no longer here. Send it from Explore again.")
            return theme
        if kind == "dataset":
            return _dataset(os.environ["BOTROSS_DATASET"])
        if kind == "real":
            if not is_fetched():
                raise NoPicturesError("Fetch the paintings to see them here.")
            return Collection.from_folder(data_folder() / "paintings", NAMES["real"])
        return self_painted.self_painted(self.studio, progress)

    def given_or_default(self, uploads: list[str] | None) -> Collection:
        """For an endpoint: the caller's files, or the collection that the app offers first."""
        return self.open("uploads" if uploads else default_kind(), uploads)


def default_kind() -> str:
    return "dataset" if os.environ.get("BOTROSS_DATASET") else "real" if is_fetched() else "gallery"


def uploaded_collection(files: Sequence[str]) -> Collection:
    if not files:
        raise NoPicturesError("Add some pictures of your own to see them here.")
    if len(files) > MAX_FILES:
        raise BotRossError(f"That is {len(files):,} files, and the limit here is {MAX_FILES:,}.")
    return Collection.from_pictures(files, NAMES["uploads"])


def collection_picker(studio: Studio) -> Picker:
    """Draw the controls here."""
    kinds = gr.Radio(_kinds(), value=default_kind, label="Collection", container=False, elem_classes="collections")
    with gr.Row(visible=False, equal_height=True) as fetching:
        gr.Markdown("The 403 paintings are under copyright, so they are downloaded (85 MB) only when you ask.")
        fetch = gr.Button("Fetch the paintings", variant="primary", scale=0, min_width=190)
    files = gr.File(label=f"Up to {MAX_FILES:,} pictures", file_count="multiple", visible=False, height=150)
    theme, refreshes = gr.State(), gr.State(0)
    studio.fetches = fetches = studio.fetches or gr.State(0)

    def show_controls(kind: str) -> tuple[Any, Any]:
        return gr.update(visible=kind == "real" and not is_fetched()), gr.update(visible=kind == "uploads")

    def after_fetching(kind: str, count: int) -> tuple[Any, int]:
        return gr.update(visible=False), count + (kind == "real")

    quiet: dict[str, Any] = QUIET | {"concurrency_limit": None}
    kinds.change(show_controls, kinds, [fetching, files], trigger_mode="always_last", **quiet)
    fetch.click(_fetch_paintings, fetches, fetches, show_progress_on=kinds, api_visibility="private")
    fetches.change(after_fetching, [kinds, refreshes], [fetching, refreshes], **quiet)

    if offer := studio.theme_offer:
        tab = studio.current

        def take_theme(offered: Collection) -> tuple[Any, ...]:
            radio = gr.update(choices=[*_kinds(), (offered.label, "theme")], value="theme")
            return offered, radio, *show_controls("theme"), gr.Tabs(selected=tab)

        offer.trigger(take_theme, offer.theme, [theme, kinds, fetching, files, studio.strip], **quiet)
    return Picker(studio, [kinds, files, theme], [kinds.change, files.change, theme.change, refreshes.change])


@friendly
def _fetch_paintings(fetches: int) -> int:
    try:
        fetch_data(progress=lambda done, total: gr.Progress()((done, total), "Fetching"))
    except BotRossError as error:  # Its message is for whoever runs the app, and names commands and paths.
        logging.getLogger(__name__).warning("%s", error)
        raise BotRossError("The paintings could not all be downloaded. Press the button again to go on.") from error
    return fetches + 1


def _kinds() -> list[tuple[str, str]]:
    first = [(DATASET, "dataset")] if os.environ.get("BOTROSS_DATASET") else []
    return [*first, *((name, kind) for kind, name in NAMES.items())]


@cache
def _dataset(dataset: str) -> Collection:
    return replace(Collection.from_dataset(dataset), label=DATASET)  # Its own label may be a path on the server.
