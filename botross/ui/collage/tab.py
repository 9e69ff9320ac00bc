"""The Collage tab and the `make_collage` endpoint."""

import json
import secrets
from dataclasses import dataclass
from typing import Any

import gradio as gr

from botross.collage import compose
from botross.collage.exploded import show_cut
from botross.collage.options import (
    DEFAULT_SIZE,
    DEFAULTS,
    CollageOptions,
    Cut,
    Edges,
    Layout,
    PieceSize,
    Size,
    parse_size,
)
from botross.collage.result import Collage
from botross.core.images import data_url
from botross.data.collection import Picture
from botross.ui.collage.view import describe
from botross.ui.server.jobs import job, progress
from botross.ui.server.limits import COLLAGE_QUEUE
from botross.ui.server.uploads import download_path
from botross.ui.shared.collection_picker import Choice, Picker, collection_picker, uploaded_collection
from botross.ui.shared.controls import control
from botross.ui.shared.messages import friendly
from botross.ui.shared.picture_input import picture_input
from botross.ui.shared.studio import QUIET, Studio, intro
from botross.ui.shared.theme import asset

DOWNLOADS = {"Picture": "collage.png", "Animation": "collage.gif", "Sources": "collage-sources.csv"}


@dataclass(frozen=True)
class _Shown:
    """The collage that a visitor is looking at, without its pixels."""

    request: tuple[Any, ...]
    sources: dict[str, Picture]
    size: Size
    cut: Cut
    piece_size: PieceSize


def build(studio: Studio) -> None:
    intro("A new picture torn from old paintings. Tap any spot to see where it came from.")
    with gr.Row():
        with gr.Column(scale=2, min_width=320):
            viewer = gr.HTML(
                html_template=asset("collage/viewer.html"),
                js_on_load=asset("collage/viewer.js"),
                head=f"<style>{asset('collage/viewer.css')}</style>",
                apply_default_css=False,
                elem_id="collage-viewer",
                collage=None,
                closeup=None,
            )
        with gr.Column(min_width=300):
            again = gr.Button("New collage", variant="primary")
            with gr.Row(elem_classes="send-row"):
                downloads = [
                    gr.DownloadButton(f"\N{DOWNWARDS ARROW} {label}", size="sm", min_width=90, interactive=False)
                    for label in DOWNLOADS
                ]
            picker = collection_picker(studio)
            edges, piece_size = (control(CollageOptions, name, info=None) for name in ("edges", "piece_size"))
            guide, guide_change = picture_input("Rebuild a picture (optional)", height=170, elem_id="collage-guide")
            with gr.Accordion("More options", open=False):
                cut, layout = control(CollageOptions, "cut"), control(CollageOptions, "layout")
                size_help = CollageOptions.declared("size").help
                size = gr.Textbox(label="Size", placeholder=DEFAULT_SIZE, info=size_help, max_lines=1)
                seed = control(CollageOptions, "seed")
            finished = gr.File(visible=False)
            studio.send_buttons(finished, viewer)
    studio.receive(guide)
    shown = gr.State()

    @job
    def make(before: _Shown | None, choice: Choice, *options: Any) -> Any:
        if before and before.request == (choice, *options):  # A picture from another tab fires two events.
            return gr.skip()
        collection, given = picker.open(choice), _arguments(*options)
        collage = compose.make_collage(collection, progress=progress, **given)
        sources, files = {piece.source.picture.name: piece.source.picture for piece in collage.pieces}, _saved(collage)
        return {
            viewer: gr.update(collage=json.dumps(describe(collage, collection))),
            shown: _Shown((choice, *options), sources, collage.image.size, given["cut"], given["piece_size"]),
            finished: files[0],
            **{each: gr.update(value=file, interactive=True) for each, file in zip(downloads, files, strict=True)},
        }

    @friendly
    def pull_apart(now: _Shown | None, event: gr.SelectData) -> Any:
        if not now or str(event.value) not in now.sources:
            return gr.skip()
        pieces = show_cut(now.sources[event.value], now.size, now.cut, now.piece_size)
        return gr.update(closeup={"name": event.value, "url": data_url(pieces), "token": secrets.token_hex(8)})

    quiet: dict[str, Any] = QUIET | {"trigger_mode": "always_last"}
    again.click(None, None, seed, js="() => Math.floor(Math.random() * 1e6)", **quiet)
    changes = [each.change for each in (picker.choice, cut, layout, piece_size, edges, seed)]
    gr.on(
        [studio.arrival, size.submit, size.blur, guide_change, *changes],
        make,
        [shown, picker.choice, size, seed, cut, layout, piece_size, edges, guide],
        [viewer, shown, finished, *downloads],
        concurrency_id=COLLAGE_QUEUE,
        show_progress_on=viewer,
        **quiet | {"show_progress": "minimal"},
    )
    viewer.select(pull_apart, shown, viewer, **quiet)
    _add_endpoint(picker)


def _arguments(
    size: str | None, seed: int | None, cut: Cut, layout: Layout, piece_size: PieceSize, edges: Edges, guide: str | None
) -> dict[str, Any]:
    sides = parse_size(size) if size and size.strip() else None
    seed = DEFAULTS.seed if seed is None else seed
    return dict(size=sides, seed=seed, cut=cut, layout=layout, piece_size=piece_size, edges=edges, guide=guide)  # noqa: C408


def _saved(collage: Collage) -> list[str]:
    picture, animation, sources = files = [str(download_path(name)) for name in DOWNLOADS.values()]
    collage.save(picture)
    collage.save_animation(animation)
    collage.save_sources(sources)
    return files


def _add_endpoint(picker: Picker) -> None:
    @job
    def make_collage(
        collection: list[str] | None = None,
        size: str | None = None,
        seed: int = DEFAULTS.seed,
        cut: Cut = DEFAULTS.cut,
        layout: Layout = DEFAULTS.layout,
        piece_size: PieceSize = DEFAULTS.piece_size,
        edges: Edges = DEFAULTS.edges,
        guide: str | None = None,
    ) -> tuple[Any, ...]:
        """Cut a collage from these files, or from the app's own collection. `size` is like "800x600".

        Returns the picture, the animation, the table of sources and the reasons why any files were skipped.
        """
        opened = uploaded_collection(collection) if collection else picker.open(Choice())
        given = _arguments(size, seed, cut, layout, piece_size, edges, guide)
        collage = compose.make_collage(opened, progress=progress, **given)
        return *_saved(collage), collage.skipped

    with gr.Group(visible=False):
        options = [control(CollageOptions, name) for name in ("seed", "cut", "layout", "piece_size", "edges")]
        inputs = [gr.File(file_count="multiple"), gr.Textbox(), *options, gr.File()]
        outputs = [gr.File(), gr.File(), gr.File(), gr.JSON()]
        gr.Button().click(make_collage, inputs, outputs, api_name="make_collage", concurrency_id=COLLAGE_QUEUE)
