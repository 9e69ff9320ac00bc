"""The Style tab."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.components import Component

from botross.core.errors import BotRossError
from botross.core.images import load_image
from botross.data.examples import Example
from botross.style.options import StyleOptions
from botross.ui.server.gradio_internals import refuse_if_full
from botross.ui.server.jobs import job
from botross.ui.server.limits import STYLE_QUEUE
from botross.ui.server.uploads import saved_picture
from botross.ui.shared.controls import control
from botross.ui.shared.messages import friendly
from botross.ui.shared.picture_input import picture_input
from botross.ui.shared.studio import QUIET, Studio, intro
from botross.ui.shared.theme import asset
from botross.ui.style.endpoints import add_endpoints
from botross.ui.style.examples import (
    ARRIVAL,
    ARRIVAL_PHOTO,
    ARRIVAL_STYLE,
    example_strip,
    offered_photos,
    offered_styles,
    open_example,
)
from botross.ui.style.running import OUT_OF_TIME, Runner, make_runner, warm_up

Values = dict[Component, Any]
"""What a handler gets from its inputs, and what it sends to its outputs."""


@dataclass
class _Visit:
    wanted: object = None
    """Stands for the one run that this visitor is waiting for. Any other of theirs ends at its next preview."""


def build(studio: Studio) -> None:
    run = make_runner()
    _Tab(studio, run).connect(studio)
    add_endpoints(run)


class _Tab:
    def __init__(self, studio: Studio, run: Runner) -> None:
        self.run, self.photos, self.styles = run, offered_photos(), offered_styles()
        intro("Any photo in the style of any painting. Tap a style to start, or upload your own pictures.")
        with gr.Row():
            with gr.Column(scale=3, min_width=280):
                self._lay_out_result()
            with gr.Column(scale=2, min_width=280):
                self._lay_out_choices()
                studio.send_buttons(self.download, self.result)
        self.visit, self.starts = gr.State(_Visit()), gr.State(0)

    def _lay_out_result(self) -> None:
        self.result = gr.ImageSlider(
            (str(ARRIVAL_PHOTO), str(ARRIVAL)),
            label="Before and after",
            show_label=False,
            interactive=False,
            buttons=["fullscreen"],
            slider_position=25,
            max_height=560,
            elem_id="style-result",
        )
        self.status = gr.HTML(
            _status("An example, made from the photo and the style on this page.", 0),
            head=f"<style>{asset('style/tab.css')}</style>",
            js_on_load=asset("style/handle.js"),
            elem_id="style-status",
        )
        with gr.Row(elem_classes="send-row"):
            self.go = gr.Button("Paint it", variant="primary", min_width=80)
            self.stop = gr.Button("Stop", interactive=False, min_width=60)
            self.download = gr.DownloadButton("Download", ARRIVAL, min_width=100)

    def _lay_out_choices(self) -> None:
        self.style_strip, self.photo_strip = example_strip("Styles", self.styles), example_strip("Photos", self.photos)
        with gr.Row(elem_classes="send-row"):
            self.photo, self.style = _picture("Photo", ARRIVAL_PHOTO), _picture("Style", ARRIVAL_STYLE)
        self.controls = {name: control(StyleOptions, name) for name in ("strength", "stroke_size", "keep_colours")}
        with gr.Accordion("More options", open=False):
            self.swap = gr.Button("Swap the photo and the style", size="sm")
            self.second = _picture("Second style", None)
            self.share = gr.Slider(0, 1, 0.5, step=0.05, label="Share of the second style")
            for name in ("regions", "size", "effort", "method", "seed"):
                self.controls[name] = control(StyleOptions, name)

    def connect(self, studio: Studio) -> None:
        """Counting `starts` up is what starts a run, so that the event which does so can first cancel the last one."""
        pictures: set[Any] = {self.photo, self.style, self.second}
        shown: list[Any] = [self.result, self.status, self.download, self.stop]
        painting = self.starts.change(
            self.paint,
            {*pictures, self.share, *self.controls.values(), self.visit},
            shown,
            concurrency_id=STYLE_QUEUE,
            trigger_mode="multiple",
            **QUIET,
        )
        painting.failure(self.report_failure, {self.visit, self.download}, shown, **QUIET)
        self.stop.click(self.end, {self.visit, self.download}, shown, cancels=painting, **QUIET)

        def start_on(trigger: Callable[..., Any], handler: Callable[..., Any], box: gr.Image | None = None) -> None:
            inputs, outputs = {*pictures, self.visit, self.starts}, [*shown, self.starts, *filter(None, [box])]
            trigger(friendly(handler), inputs, outputs, cancels=painting, concurrency_limit=4, **QUIET)

        start_on(self.go.click, self.start)
        start_on(self.style_strip.select, self.picker(self.styles, self.style), self.style)
        start_on(self.photo_strip.select, self.picker(self.photos, self.photo), self.photo)
        for box in pictures:
            start_on(box.upload, partial(self.take_upload, box))
        studio.receive(self.photo)
        start_on(studio.arrival, self.arrive)
        studio.arrival(warm_up, trigger_mode="once", **QUIET)
        pair = [self.photo, self.style]
        self.swap.click(None, pair, pair[::-1], js="(photo, style) => [photo, style]", **QUIET)

    def start(self, given: Values) -> Values:
        if not given[self.photo] or not given[self.style]:
            return self._prompt(given, f"Now choose a {'style' if given[self.photo] else 'photo'}, or upload one.")
        refuse_if_full(STYLE_QUEUE)
        given[self.visit].wanted = object()
        return {self.starts: given[self.starts] + 1, **self._show("Waiting for a turn…", None, None)}

    def picker(self, examples: list[Example], box: gr.Image) -> Callable[..., Values]:
        def pick(given: Values, event: gr.SelectData) -> Values:
            if event.index not in range(len(examples)):
                raise BotRossError("There is no such example.")
            choice: Values = {box: saved_picture(open_example(examples[event.index]), "example.png")}
            return choice | self.start(given | choice)

        return pick

    def take_upload(self, box: gr.Image, given: Values) -> Values:
        try:
            load_image(given[box] or b"", max_side=64)
        except BotRossError:  # the box has told the visitor why
            return self._prompt(given, "Choose another picture.")
        return self.start(given)

    def arrive(self, given: Values) -> Any:
        was_sent_here = given[self.photo] and Path(given[self.photo]).name != ARRIVAL_PHOTO.name
        return self.start(given) if was_sent_here else gr.skip()

    @job
    def paint(self, given: Values) -> Iterator[Any]:
        visit, wanted = given[self.visit], given[self.visit].wanted
        try:
            yield gr.skip()  # Gradio would empty the outputs of a run that yields nothing
            for update in self._updates(given) if wanted else ():
                if visit.wanted is not wanted:
                    return
                yield update
        finally:
            if visit.wanted is wanted:
                visit.wanted = None

    def end(self, given: Values) -> Values:
        given[self.visit].wanted = None
        if given[self.download]:
            return {
                self.status: _status("Stopped. The picture so far is kept.", 0),
                self.stop: gr.update(interactive=False),
            }
        return {self.result: None, **self._show("Stopped before there was a picture.", 0, None, running=False)}

    def report_failure(self, given: Values) -> Any:
        """Gradio also reports a failure when a run is cancelled in favour of the next."""
        return gr.skip() if given[self.visit].wanted else self.end(given)

    def _updates(self, given: Values) -> Iterator[Values]:
        from botross.style.network import download_notice
        from botross.style.transfer import Transfer

        styles, weights = [given[self.style]], None
        if given[self.second]:
            styles, weights = [*styles, given[self.second]], [1 - given[self.share], given[self.share]]
        options = StyleOptions(**{name: given[widget] for name, widget in self.controls.items()})
        transfer = Transfer(given[self.photo], styles, options, weights=weights)
        yield self._show(download_notice(options) or "Looking at the brushwork…", None, None)
        before, after, done = saved_picture(transfer.photo, "photo.jpg"), None, 0.0
        for done, picture in self.run(transfer):
            after = saved_picture(picture, "stylized.png" if done == 1 else "stylized.jpg")
            text = "Done. Drag the handle to compare." if done == 1 else f"Painting… {done:.0%}"
            yield {self.result: (before, after), **self._show(text, done, after, running=done < 1)}
        if done < 1:
            yield self._show(OUT_OF_TIME, done, after, running=False)

    def _prompt(self, given: Values, text: str) -> Values:
        given[self.visit].wanted = None
        return {self.status: _status(text, 0), self.stop: gr.update(interactive=False)}

    def _show(self, text: str, done: float | None, file: str | None, *, running: bool = True) -> Values:
        """Download offers only this run's `file`, and nothing before the first preview."""
        return {
            self.status: _status(text, done),
            self.download: gr.update(value=file, interactive=bool(file)),
            self.stop: gr.update(interactive=running),
        }


def _picture(label: str, value: Path | None) -> gr.Image:
    name = label.lower().replace(" ", "-")
    return picture_input(
        label, value=value, height=150, min_width=130, buttons=[], placeholder="Upload", elem_id=f"style-{name}"
    ).box


def _status(text: str, done: float | None) -> str:
    """A line of our own text under a bar, which pulses if `done` is None."""
    value = "" if done is None else f' value="{done:.3f}"'
    return f'<progress aria-label="Progress"{value}></progress><p role="status">{text}</p>'
