"""The `paint`, `make_replay` and `blobify` endpoints."""

from pathlib import Path
from typing import Any

import gradio as gr
from PIL import Image

from botross.painting.options import PaintOptions
from botross.ui.server.jobs import job
from botross.ui.server.limits import PICTURE_QUEUE
from botross.ui.server.uploads import download_path, saved_picture
from botross.ui.shared.controls import control
from botross.ui.shared.studio import Studio

CLIP_FORMATS = ("mp4", "webm", "gif", "webp")


def add_endpoints(studio: Studio) -> None:
    @job
    def paint(
        sketch: str,
        seed: int = PaintOptions.seed,
        mood: str = PaintOptions.mood,
        mood_from: str | None = None,
        colours: dict[str, str] | None = None,
        scale: int = PaintOptions.scale,
    ) -> str:
        """Paint a sketch. `mood_from` is a picture whose mood to use; `colours` is like {"sky": "#ff8800"}."""
        painting = studio.painter.paint(sketch, **_look(seed, mood, mood_from, colours), scale=scale)
        return saved_picture(painting, "painting.png")

    @job
    def make_replay(
        sketch: str,
        seed: int = PaintOptions.seed,
        mood: str = PaintOptions.mood,
        mood_from: str | None = None,
        colours: dict[str, str] | None = None,
        scale: int = PaintOptions.scale,
        format: str = CLIP_FORMATS[0],
    ) -> str:
        """A clip of about ten seconds in which the sketch is painted. It ends on what `paint` gives."""
        from botross.painting.replay import clip

        replay = clip.make_replay(studio.painter, sketch, **_look(seed, mood, mood_from, colours), scale=scale)
        replay.save(path := download_path(f"painting.{format or CLIP_FORMATS[0]}"))
        return str(path)

    @job
    def blobify(picture: str) -> Image.Image:
        """Turn a photograph or a painting into a sketch in brush colours."""
        from botross.core import segmenter

        return segmenter.blobify(picture)

    with gr.Group(visible=False):
        file, result, call = gr.File(), gr.Image(format="png"), gr.Button()
        seed, mood, scale = (control(PaintOptions, name) for name in ("seed", "mood", "scale"))
        shared = [file, seed, mood, gr.File(), gr.JSON(), scale]
        clip_format, clip_file = gr.Radio(CLIP_FORMATS, value=CLIP_FORMATS[0]), gr.File()
    call.click(paint, shared, result, api_name="paint", concurrency_id=PICTURE_QUEUE)
    call.click(make_replay, [*shared, clip_format], clip_file, api_name="make_replay", concurrency_id=PICTURE_QUEUE)
    call.click(blobify, file, result, api_name="blobify", concurrency_id=PICTURE_QUEUE)


def _look(seed: int, mood: str, mood_from: str | None, colours: dict[str, str] | None) -> dict[str, Any]:
    return {"seed": seed, "mood": Path(mood_from) if mood_from else mood, "colours": colours}
