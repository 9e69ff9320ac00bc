"""The Collage tab and the `make_collage` endpoint."""

import json
import secrets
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
    parse_size,
)
from botross.collage.result import Collage
from botross.core.images import data_url
from botross.data.collection import NoPicturesError
from botross.ui.collage.view import describe
from botross.ui.server.jobs import job, progress
from botross.ui.server.limits import COLLAGE_QUEUE
from botross.ui.server.uploads import download_path, for_visitor
from botross.ui.shared.collection_picker import Picker, collection_picker
from botross.ui.shared.controls import control
from botross.ui.shared.messages import friendly
from botross.ui.shared.picture_input import picture_input
from botross.ui.shared.studio import QUIET, Studio, intro
from botross.ui.shared.theme import asset

DOWNLOADS = {"Picture": "collage.png", "Animation": "collage.gif", "Sources": "collage-sources.csv"}


def build(studio: Studio) -> None:
    intro("A new picture torn from old paintings. Tap any spot to see where it came from.")
    with gr.Row():
        with gr.Column(scale=2, min_width=300):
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
            with gr.Row(elem_classes="send-row", elem_id="collage-downloads"):
                downloads = [
                    gr.DownloadButton(f"\N{DOWNWARDS ARROW} {label}", size="sm", min_width=80, interactive=False)
                    for label in DOWNLOADS
                ]
            picker = collection_picker(studio)
            edges, piece_size = (control(CollageOptions, name, info=None) for name in ("edges", "piece_size"))
            guide, guide_change = picture_input(
                "A sketch or picture to rebuild (optional)", height=170, elem_id="collage-guide"
            )
            with gr.Accordion("More options", open=False):
                cut, layout = control(CollageOptions, "cut"), control(CollageOptions, "layout")
                size_help = CollageOptions.declared("size").help
                size = gr.Textbox(label="Size", placeholder=DEFAULT_SIZE, info=size_help, max_lines=1)
                seed = control(CollageOptions, "seed")
            finished = gr.File(visible=False)
            studio.send_buttons(finished, viewer)
    studio.receive(guide)
    options, last_request = [size, seed, cut, layout, piece_size, edges, guide], gr.State()

    def offer(files: list[str] | list[None]) -> dict[Any, Any]:
        updates = (gr.update(value=file, interactive=bool(file)) for file in files)
        return {finished: files[0], **dict(zip(downloads, updates, strict=True))}

    @job
    def make(before: object, *values: Any) -> Any:
        given = _arguments(*values[: len(options)])
        try:
            collection = picker.open(*values[len(options) :])
            if (request := (collection.key, given)) == before:  # One change can fire several events.
                return gr.skip()
            collage = compose.make_collage(collection, progress=progress, **given)
        except NoPicturesError as error:
            empty = json.dumps({"empty": for_visitor(error)})
            return {viewer: gr.update(collage=empty), last_request: None, **offer([None] * len(downloads))}
        page = describe(collage, collection, given["cut"], given["piece_size"])
        return {viewer: gr.update(collage=json.dumps(page)), last_request: request, **offer(_saved(collage))}

    @friendly
    def pull_apart(asked: dict[str, Any], *choice: Any) -> Any:
        """`asked` has the source's name, and the size, cut and piece size of the collage on show."""
        picture = next((each for each in picker.open(*choice).pictures if each.name == asked["name"]), None)
        if not picture:
            return gr.skip()
        shown = CollageOptions(size=tuple(asked["size"]), cut=asked["cut"], piece_size=asked["piece_size"])
        pieces = show_cut(picture, shown.size, shown.cut, shown.piece_size)
        return gr.update(closeup={"name": picture.name, "url": data_url(pieces), "token": secrets.token_hex(8)})

    quiet: dict[str, Any] = QUIET | {"trigger_mode": "always_last"}
    again.click(None, None, seed, js="() => Math.floor(Math.random() * 1e6)", **quiet)
    changes = [each.change for each in (cut, layout, piece_size, edges, seed)]
    gr.on(
        [studio.arrival, size.submit, size.blur, guide_change, *changes, *picker.changes],
        make,
        [last_request, *options, *picker.inputs],
        [viewer, last_request, finished, *downloads],
        concurrency_id=COLLAGE_QUEUE,
        show_progress_on=viewer,
        **quiet | {"show_progress": "minimal"},
    )
    viewer.select(pull_apart, [viewer, *picker.inputs], viewer, **quiet)
    _add_endpoint(picker)


def _arguments(
    size: str | None, seed: int, cut: Cut, layout: Layout, piece_size: PieceSize, edges: Edges, guide: str | None
) -> dict[str, Any]:
    sides = parse_size(size) if size and size.strip() else None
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
        opened = picker.given_or_default(collection)
        given = _arguments(size, seed, cut, layout, piece_size, edges, guide)
        collage = compose.make_collage(opened, progress=progress, **given)
        return *_saved(collage), collage.skipped

    with gr.Group(visible=False):
        options = [control(CollageOptions, name) for name in ("seed", "cut", "layout", "piece_size", "edges")]
        inputs = [gr.File(file_count="multiple"), gr.Textbox(), *options, gr.File()]
        outputs = [gr.File(), gr.File(), gr.File(), gr.JSON()]
        gr.Button().click(make_collage, inputs, outputs, api_name="make_collage", concurrency_id=COLLAGE_QUEUE)
