"""The Style tab and the `stylize` and `style_distance` endpoints."""

import time
from collections.abc import Callable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gradio as gr
from gradio.components import Component
from PIL import Image

from botross.core.errors import BotRossError
from botross.core.images import load_image
from botross.data.examples import Example
from botross.style.options import DEFAULTS, Method, StyleOptions
from botross.ui.server.gradio_internals import refuse_if_full
from botross.ui.server.jobs import job
from botross.ui.server.limits import PICTURE_QUEUE, STYLE_QUEUE
from botross.ui.server.uploads import saved_picture
from botross.ui.server.zerogpu import gpu_job
from botross.ui.shared.controls import control
from botross.ui.shared.messages import friendly
from botross.ui.shared.picture_input import picture_input
from botross.ui.shared.studio import MAX_SHOWN_SIDE, QUIET, Studio, intro
from botross.ui.shared.theme import ASSETS, asset
from botross.ui.style.examples import example_strip, offered_photos, offered_styles

if TYPE_CHECKING:  # it imports torch, which the page should not wait for
    from botross.style.transfer import Transfer

MAX_SECONDS = 300
"""Others wait behind a run, so it ends here with the picture so far."""
OUT_OF_TIME = f"The app stops a run after {MAX_SECONDS // 60} minutes; `botross stylize` has no such limit."
BEFORE, ARRIVAL = ASSETS / "style" / "before.jpg", ASSETS / "style" / "arrival.jpg"
"""One of our own paintings, restyled beforehand so that a visitor's arrival costs nothing."""

Previews = Iterator[tuple[float, Image.Image]]


def build(studio: Studio) -> None:
    photos, styles = offered_photos(), offered_styles()
    run = gpu_job(_previews, _load_network)
    intro("Any photo in the style of any painting. Tap a style to start, or bring your own pictures.")
    with gr.Row():
        with gr.Column(scale=3, min_width=320):
            result = gr.ImageSlider(
                (str(BEFORE), str(ARRIVAL)),
                label="Before and after",
                show_label=False,
                interactive=False,
                buttons=["fullscreen"],
                slider_position=25,
                max_height=560,
                elem_id="style-result",
            )
            status = gr.HTML(
                _status("An example: a Bot Ross painting in the style of The Starry Night.", 0),
                head=f"<style>{asset('style/tab.css')}</style>",
                js_on_load=None,
                elem_id="style-status",
            )
            with gr.Row(elem_classes="send-row"):
                go = gr.Button("Paint it", variant="primary", min_width=90)
                stop = gr.Button("Stop", min_width=70)
                download = gr.DownloadButton("Download", ARRIVAL, min_width=110)
        with gr.Column(scale=2, min_width=300):
            style_strip, photo_strip = example_strip("Styles", styles), example_strip("Photos", photos)
            with gr.Row(elem_classes="send-row"):
                photo = _picture("Photo", photos[0].path)
                style = _picture("Style", styles[0].path if styles else None)
            controls = {name: control(StyleOptions, name) for name in ("strength", "stroke_size", "keep_colours")}
            with gr.Accordion("More options", open=False):
                swap = gr.Button("Swap the photo and the style", size="sm")
                second = _picture("Second style", None)
                share = gr.Slider(0, 1, 0.5, step=0.05, label="Share of the second style")
                controls |= {name: control(StyleOptions, name) for name in ("size", "effort", "method", "seed")}
            studio.send_buttons(download, result)
    studio.receive(photo)
    runs = gr.State(0)

    def paint(given: dict[Component, Any]) -> Iterator[dict[Component, Any]]:
        from botross.style.network import download_notice
        from botross.style.transfer import Transfer

        if not given[photo] or not given[style]:
            raise BotRossError("Choose a photo and a style first.")
        blend = [given[style], given[second]] if given[second] else [given[style]]
        options = StyleOptions(**{name: given[control] for name, control in controls.items()})
        weights = [1 - given[share], given[share]] if given[second] else None
        transfer = Transfer(given[photo], blend, options, weights=weights)
        yield {status: _status(download_notice() or "Looking at the brushwork…", None)}
        before, done = saved_picture(transfer.photo, "photo.jpg"), 0.0
        for done, picture in run(transfer):
            after = saved_picture(picture, "stylized.png" if done == 1 else "stylized.jpg")
            text = "Done. Drag the handle to compare." if done == 1 else f"Painting… {done:.0%}"
            yield {result: (before, after), download: after, status: _status(text, done)}
        if done < 1:
            yield {status: _status(OUT_OF_TIME, done)}

    @job
    def attempt(given: dict[Component, Any]) -> Iterator[dict[Component, Any]]:
        try:
            yield from paint(given)
        except Exception:  # not the event's `failure`, which also fires when a run is cancelled
            yield {status: _status("That did not work.", 0)}
            raise

    inputs: set[Any] = {photo, style, second, share, *controls.values()}
    outputs = [result, download, status]
    painting = runs.change(attempt, inputs, outputs, concurrency_id=STYLE_QUEUE, trigger_mode="multiple", **QUIET)

    def arrive(path: str | None, count: int) -> Any:
        sent_here = path and Path(path).name != photos[0].path.name
        return _restart(count) if sent_here else gr.skip()

    anew: dict[str, Any] = QUIET | {"cancels": painting}
    go.click(_restart, runs, [runs, status], **anew)
    style_strip.select(_picker(styles), runs, [style, runs, status], **anew)
    photo_strip.select(_picker(photos), runs, [photo, runs, status], **anew)
    studio.arrival(arrive, [photo, runs], [runs, status], **anew)
    studio.arrival(_warm_up, trigger_mode="once", **QUIET)
    stop.click(lambda: _status("Stopped. The picture so far is kept.", 0), None, status, **anew)
    swap.click(None, [photo, style], [style, photo], js="(photo, style) => [photo, style]", **QUIET)
    _add_endpoints(run)


@friendly
def _restart(runs: int) -> tuple[int, str]:
    """Counting up is what starts a run, so that the event which does so can first cancel the last one."""
    refuse_if_full(STYLE_QUEUE)
    return runs + 1, _status("Waiting for a turn…", None)


def _picker(examples: list[Example]) -> Callable[..., Any]:
    def pick(runs: int, event: gr.SelectData) -> Any:
        if event.index not in range(len(examples)):
            return gr.skip()
        picture = load_image(examples[event.index].path, max_side=MAX_SHOWN_SIDE)
        return saved_picture(picture, "example.png"), *_restart(runs)

    return pick


def _previews(transfer: "Transfer", device: str | None = None) -> Previews:
    deadline = None
    for preview in transfer.previews(device):
        yield preview
        deadline = deadline or time.monotonic() + MAX_SECONDS  # a first download does not count
        if time.monotonic() >= deadline:
            return


def _load_network(device: str) -> None:
    from botross.style.network import load_network

    load_network(device)


def _warm_up() -> None:
    """While the visitor looks around. A mere look starts no download."""
    from botross.core.runtime import best_device
    from botross.style.network import download_notice

    if not download_notice():
        _load_network(best_device().type)


def _picture(label: str, value: Path | None) -> gr.Image:
    name = label.lower().replace(" ", "-")
    return picture_input(
        label, value=value, height=150, min_width=130, buttons=[], placeholder="Upload", elem_id=f"style-{name}"
    ).box


def _status(text: str, done: float | None) -> str:
    """A line of our own text under a bar, which pulses if `done` is None."""
    value = "" if done is None else f' value="{done:.3f}"'
    return f'<progress aria-label="Progress"{value}></progress><p>{text}</p>'


def _add_endpoints(run: Callable[..., Previews]) -> None:
    @job
    def stylize(
        photo: str,
        styles: list[str],
        size: int = DEFAULTS.size,
        strength: float = DEFAULTS.strength,
        stroke_size: float = DEFAULTS.stroke_size,
        keep_colours: bool = DEFAULTS.keep_colours,
        effort: float = DEFAULTS.effort,
        method: Method = DEFAULTS.method,
        seed: int = DEFAULTS.seed,
        weights: list[float] | None = None,
        mask: str | None = None,
    ) -> Iterator[Image.Image]:
        """Paint a photo in the style of one or more pictures. Streams previews; the last picture is the result."""
        from botross.style.transfer import Transfer

        if not photo:
            raise BotRossError("photo: give a picture")
        options = StyleOptions(size, strength, stroke_size, keep_colours, effort, method, seed)
        done = 0.0
        for done, picture in run(Transfer(photo, styles or [], options, weights=weights, mask=mask)):  # noqa: B007
            yield picture
        if done < 1:
            raise BotRossError(OUT_OF_TIME)

    @job
    def style_distance(a: str, b: str) -> float:
        """From 0 for two pictures in the same style to at most 1."""
        from botross.style import distance

        if not a or not b:
            raise BotRossError("a, b: give two pictures")
        return distance.style_distance(a, b)

    with gr.Group(visible=False):
        pair = [gr.File(), gr.File()]
        gr.Button().click(style_distance, pair, gr.Number(), api_name="style_distance", concurrency_id=PICTURE_QUEUE)
        inputs: list[Component] = [gr.File(), gr.File(file_count="multiple")]
        inputs += [*(control(StyleOptions, field.name) for field in fields(StyleOptions)), gr.JSON(), gr.File()]
        gr.Button().click(stylize, inputs, gr.Image(format="png"), api_name="stylize", concurrency_id=STYLE_QUEUE)
