"""The Paint tab: a sketch pad of our own beside the live painting, and the `paint` and `blobify` endpoints."""

import asyncio
import json
import secrets
from pathlib import Path
from typing import Any

import gradio as gr
import jinja2
from PIL import Image

from botross.core.brushes import draw_labels
from botross.core.images import data_url, load_image, shrink
from botross.painting.options import PaintOptions
from botross.ui.paint.pad_messages import CANVAS, SendRequest, pack_sketch
from botross.ui.paint.pad_server import PadServer
from botross.ui.self_painted import OPENING_PICTURE
from botross.ui.server.jobs import job
from botross.ui.server.limits import MAX_FILE_BYTES, PICTURE_QUEUE
from botross.ui.shared.controls import control
from botross.ui.shared.studio import Studio, intro
from botross.ui.shared.theme import asset

SHAPES = {"Classic": CANVAS, "Wide": (544, 272), "Square": (384, 384), "Tall": (336, 448)}
SCRIPTS = ("paint/sketch.js", "paint/pad.js", "paint/easel.js", "paint/tab.js")
THUMBNAIL_SIDE = 160


def build(studio: Studio) -> None:
    server = PadServer(studio)

    async def answer(message: Any, request: gr.Request) -> dict[str, Any] | None:
        # The body has been read, so all that can still be received is that the visitor has hung up.
        reply, left = asyncio.create_task(server.answer(message)), asyncio.create_task(request.receive())
        done, unfinished = await asyncio.wait([reply, left], return_when=asyncio.FIRST_COMPLETED)
        for task in unfinished:
            task.cancel()
        return reply.result() if reply in done else None

    intro("Pick a brush, draw blobs, and watch them get painted.")
    pad = gr.HTML(
        html_template=_markup(server),
        js_on_load=_script(server),
        head=f"<style>{asset('paint/tab.css')}</style>",
        apply_default_css=False,
        server_functions=[answer],
    )

    def outgoing(value: str) -> Image.Image:
        request = SendRequest.model_validate_json(value)
        if request.painted:
            return server.enlarged(request)
        return draw_labels(request.sketch.labels(server.brushes), server.brushes)

    def incoming(picture: Image.Image) -> str:
        # The token makes the value differ when the same picture is sent twice.
        return json.dumps({"arrived": pack_sketch(server.sketch_of(picture)), "token": secrets.token_hex()})

    studio.send_events(pad, [pad], outgoing)
    studio.receive(pad, incoming)
    _add_endpoints(studio)


def _markup(server: PadServer) -> str:
    scenes = [
        (title, data_url(shrink(draw_labels(ids, server.brushes), THUMBNAIL_SIDE))) for title, ids in server.scenes
    ]
    template = jinja2.Template(asset("paint/tab.html"), autoescape=True)
    markup = template.render(brushes=server.brushes, scenes=scenes, shapes=SHAPES, others=server.studio.others)
    # Gradio evaluates the markup as a script's template string, and titles are other people's text.
    return asset("paint/icons.svg") + markup.translate({ord(sign): f"&#{ord(sign)};" for sign in "`${}\\"})


def _script(server: PadServer) -> str:
    setup = {
        "brushes": [{"name": brush.name, "id": brush.id, "rgb": brush.rgb} for brush in server.brushes],
        "opening": pack_sketch(server.scenes[0][1]),
        "openingPicture": None if server.studio.model else data_url(load_image(OPENING_PICTURE)),
        "maxFileBytes": MAX_FILE_BYTES,
        "sendEvents": server.studio.event_names,
    }
    return "\n".join([f"const setup = {json.dumps(setup)};", *map(asset, SCRIPTS)])


def _add_endpoints(studio: Studio) -> None:
    @job
    def paint(
        sketch: str,
        seed: int = PaintOptions.seed,
        mood: str = PaintOptions.mood,
        mood_from: str | None = None,
        colours: dict[str, str] | None = None,
        scale: int = PaintOptions.scale,
    ) -> Image.Image:
        """Paint a sketch. `mood_from` is a picture whose mood to use; `colours` is like {"sky": "#ff8800"}."""
        chosen = Path(mood_from) if mood_from else mood
        return studio.painter.paint(sketch, seed=seed, mood=chosen, colours=colours, scale=scale)

    @job
    def blobify(picture: str) -> Image.Image:
        """Turn a photograph or a painting into a sketch in brush colours."""
        from botross.core import segmenter

        return segmenter.blobify(picture)

    with gr.Group(visible=False):
        file, result, call = gr.File(), gr.Image(format="png"), gr.Button()
        seed, mood, scale = (control(PaintOptions, name) for name in ("seed", "mood", "scale"))
        inputs = [file, seed, mood, gr.File(), gr.JSON(), scale]
    call.click(paint, inputs, result, api_name="paint", concurrency_id=PICTURE_QUEUE)
    call.click(blobify, file, result, api_name="blobify", concurrency_id=PICTURE_QUEUE)
