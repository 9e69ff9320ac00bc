"""The Paint tab: a sketch pad of our own beside the live painting."""

import json
import secrets

import gradio as gr
import jinja2
from PIL import Image

from botross.core.brushes import draw_labels
from botross.core.images import data_url, load_image, shrink
from botross.painting.options import PaintOptions
from botross.sketches.blanks import empty_landscape, paints_landscapes
from botross.ui.paint.endpoints import add_endpoints
from botross.ui.paint.pad_messages import CANVAS, MAX_MARKS, SendRequest, pack_sketch
from botross.ui.paint.pad_server import PadServer
from botross.ui.self_painted import OPENING_PICTURE
from botross.ui.server.limits import MAX_FILE_BYTES
from botross.ui.shared.studio import Studio, intro
from botross.ui.shared.theme import asset

SHAPES = {"Classic": CANVAS, "Wide": (544, 272), "Square": (384, 384), "Tall": (336, 448)}
SCRIPTS = ("sketch.js", "drawing.js", "pad.js", "requests.js", "easel.js", "storage.js", "tab.js")
THUMBNAIL_SIDE = 160
HINTS = {
    "sky": "Rub things out",
    "mountain": "Draw a ridge line",
    "woods": "Draw a line of treetops",
    "pine": "Draw an upright line",
    "leafy": "Draw a lollipop",
    "tree": "Draw a lollipop",
    "sun": "Tap, or draw a circle",
    **dict.fromkeys(("cloud", "bush", "rock", "cabin", "lake"), "Tap, or draw an outline"),
    **dict.fromkeys(("grass", "snow", "sea"), "Draw where it begins"),
    **dict.fromkeys(("trunk", "path", "river", "waterfall", "fence"), "Draw a line"),
}
"""What the pad suggests when a brush is picked."""


def build(studio: Studio) -> None:
    server = PadServer(studio)
    studio.http_routes.append(server.route)
    intro("Pick a brush, draw a line, and watch it get painted.")
    pad = gr.HTML(
        html_template=_markup(server),
        js_on_load=_script(server),
        head=f"<style>{asset('paint/tab.css')}</style>",
        apply_default_css=False,
    )

    def outgoing(value: str) -> Image.Image:
        request = SendRequest.model_validate_json(value)
        if request.painted:
            return server.paint(request, PaintOptions.scale)
        return draw_labels(request.labels(server.brushes), server.brushes)

    def incoming(picture: Image.Image) -> str:
        # The token makes the value differ when the same picture is sent twice.
        return json.dumps({"arrived": server.read(picture), "token": secrets.token_hex()})

    studio.send_events(pad, [pad], outgoing)
    studio.receive(pad, incoming)
    add_endpoints(studio)


def _markup(server: PadServer) -> str:
    scenes = [
        (title, data_url(shrink(draw_labels(ids, server.brushes), THUMBNAIL_SIDE))) for title, ids in server.scenes
    ]
    markup = jinja2.Template(asset("paint/tab.html"), autoescape=True).render(
        brushes=server.brushes,
        scenes=scenes,
        shapes=SHAPES,
        moods=server.studio.painter.moods if server.studio.model else PaintOptions.declared("mood").choices,
        others=server.studio.others,
    )
    # Gradio evaluates the markup as a script's template string, and titles are other people's text.
    return asset("paint/icons.svg") + markup.translate({ord(sign): f"&#{ord(sign)};" for sign in "`${}\\"})


def _script(server: PadServer) -> str:
    hints = HINTS if paints_landscapes(server.brushes) else {}
    setup = {
        "brushes": [
            {"name": brush.name, "id": brush.id, "rgb": brush.rgb, "hint": hints.get(brush.name)}
            for brush in server.brushes
        ],
        "opening": pack_sketch(server.scenes[0][1]),
        "openingPicture": None if server.studio.model else data_url(load_image(OPENING_PICTURE)),
        "empty": pack_sketch(empty_landscape(CANVAS, server.brushes)),
        "maxFileBytes": MAX_FILE_BYTES,
        "maxMarks": MAX_MARKS,
        "sendEvents": server.studio.event_names,
    }
    return "\n".join([f"const setup = {json.dumps(setup)};", *(asset(f"paint/{name}") for name in SCRIPTS)])
