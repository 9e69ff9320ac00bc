"""The `stylize` and `style_distance` endpoints."""

from collections.abc import Iterator

import gradio as gr
from gradio.components import Component
from PIL import Image

from botross.core.errors import BotRossError
from botross.style.options import DEFAULTS, Method, StyleOptions
from botross.ui.server.jobs import job
from botross.ui.server.limits import PICTURE_QUEUE, STYLE_QUEUE
from botross.ui.shared.controls import control
from botross.ui.style.running import OUT_OF_TIME, Runner


def add_endpoints(run: Runner) -> None:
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
        regions: bool = DEFAULTS.regions,
    ) -> Iterator[Image.Image]:
        """Paint a photo in the style of one or more pictures. Streams previews; the last picture is the result."""
        from botross.style.transfer import Transfer

        if not photo:
            raise BotRossError("photo: give a picture")
        options = StyleOptions(size, strength, stroke_size, keep_colours, effort, method, seed, regions)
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
        for name in ("size", "strength", "stroke_size", "keep_colours", "effort", "method", "seed"):
            inputs.append(control(StyleOptions, name))
        inputs += [gr.JSON(), gr.File(), control(StyleOptions, "regions")]
        gr.Button().click(stylize, inputs, gr.Image(format="png"), api_name="stylize", concurrency_id=STYLE_QUEUE)
