"""The controls that choose a collection, in Explore and in Collage. A visitor picks a kind and never names a path."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import gradio as gr

from botross.core.errors import BotRossError
from botross.data.collection import Collection
from botross.data.fetch import data_folder, fetch_data, is_fetched
from botross.ui import self_painted
from botross.ui.server.jobs import progress
from botross.ui.server.limits import MAX_FILES
from botross.ui.shared.messages import friendly
from botross.ui.shared.studio import QUIET, Studio

DATASET = "This app's data set"
NAMES = {"real": "Bob Ross's paintings", "gallery": self_painted.LABEL, "uploads": "Your pictures"}


@dataclass(frozen=True)
class Choice:
    """What a visitor has picked. It lives on the server."""

    kind: str | None = None
    """None is whichever the app offers first."""
    uploads: Collection | None = None
    theme: Collection | None = None


@dataclass(frozen=True)
class Picker:
    studio: Studio
    choice: gr.State
    """Holds a Choice: give it to handlers as an input. Its `change` fires when another collection is picked."""

    def open(self, choice: Choice) -> Collection:
        kind = choice.kind or default_kind()
        if visitors := {"uploads": choice.uploads, "theme": choice.theme}.get(kind):
            return visitors
        if kind == "dataset":
            return _dataset(os.environ["BOTROSS_DATASET"])
        if kind == "real":
            return Collection.from_folder(data_folder() / "paintings", NAMES["real"])
        return self_painted.self_painted(self.studio, progress)


def default_kind() -> str:
    return "dataset" if os.environ.get("BOTROSS_DATASET") else "real" if is_fetched() else "gallery"


def uploaded_collection(files: Sequence[str]) -> Collection:
    if len(files) > MAX_FILES:
        raise BotRossError(f"That is {len(files):,} files, and the limit here is {MAX_FILES:,}.")
    return Collection.from_pictures(files, NAMES["uploads"])


def collection_picker(studio: Studio) -> Picker:
    """Draw the controls here."""
    choice = gr.State(Choice())
    kinds = gr.Radio(_kinds(), value=default_kind, label="Collection", container=False, elem_classes="collections")
    with gr.Row(visible=False, equal_height=True) as fetching:
        gr.Markdown("The 403 paintings are under copyright, so they are downloaded (85 MB) only when you ask.")
        fetch = gr.Button("Fetch the paintings", variant="primary", scale=0, min_width=190)
    files = gr.File(label=f"Up to {MAX_FILES:,} pictures", file_count="multiple", visible=False, height=150)

    def pick(kind: str, chosen: Choice) -> tuple[Choice, Any, Any]:
        unfetched = kind == "real" and not is_fetched()
        waiting = unfetched or (kind == "uploads" and not chosen.uploads)
        picked = chosen if waiting else replace(chosen, kind=kind)
        return picked, gr.update(visible=unfetched), gr.update(visible=kind == "uploads")

    @friendly
    def fetch_paintings(chosen: Choice) -> tuple[Choice, Any]:
        fetch_data(progress=lambda done, total: gr.Progress()((done, total), "Fetching"))
        return replace(chosen, kind="real"), gr.update(visible=False)

    @friendly
    def take_uploads(uploads: list[str] | None, chosen: Choice) -> Choice:
        return replace(chosen, kind="uploads", uploads=uploaded_collection(uploads)) if uploads else chosen

    quiet: dict[str, Any] = QUIET | {"concurrency_limit": None}
    kinds.input(pick, [kinds, choice], [choice, fetching, files], **quiet)
    files.change(take_uploads, [files, choice], choice, **quiet)
    fetch.click(fetch_paintings, choice, [choice, fetching], show_progress_on=kinds, api_visibility="private")

    if offer := studio.theme_offer:
        tab = studio.current

        @friendly
        def take_theme(chosen: Choice, *values: Any) -> tuple[Any, ...]:
            theme = offer.get_theme(*values)
            radio = gr.update(choices=[*_kinds(), (theme.label, "theme")], value="theme")
            hidden = [gr.update(visible=False) for _ in range(2)]
            return replace(chosen, kind="theme", theme=theme), radio, *hidden, gr.Tabs(selected=tab)

        offer.trigger(take_theme, [choice, *offer.inputs], [choice, kinds, fetching, files, studio.strip], **quiet)
    return Picker(studio, choice)


def _kinds() -> list[tuple[str, str]]:
    first = [(DATASET, "dataset")] if os.environ.get("BOTROSS_DATASET") else []
    return [*first, *((name, kind) for kind, name in NAMES.items())]


@cache
def _dataset(dataset: str) -> Collection:
    return replace(Collection.from_dataset(dataset), label=DATASET)  # its own label may be a path on the server
