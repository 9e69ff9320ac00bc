"""The box that takes one picture from the visitor."""

from pathlib import Path
from typing import Any, NamedTuple

import gradio as gr
from PIL import Image

from botross.core.errors import BotRossError
from botross.core.images import load_image
from botross.ui.server.uploads import saved_picture
from botross.ui.shared.messages import toast_text
from botross.ui.shared.studio import MAX_SHOWN_SIDE, QUIET, Trigger

_BROWSERS_CANNOT_SHOW = {"HEIF", "TIFF"}


class PictureInput(NamedTuple):
    box: gr.Image
    """Handlers get the path of its file as uploaded (or None), to read with `load_image`."""
    change: Trigger
    """Fires once it holds another readable picture, or none. The box's own `change` fires for a bad file too."""


def picture_input(label: str, *, min_width: int = 160, **options: Any) -> PictureInput:
    """A file that cannot be read is named and dropped. HEIC and TIFF are swapped for what browsers can show."""
    options |= {"type": "filepath", "image_mode": None, "format": "png", "sources": ["upload"]}
    with gr.Column(min_width=min_width, elem_classes="picture-input"):
        box, accepted = gr.Image(label=label, min_width=min_width, **options), gr.State()
        gr.Button("Upload", size="sm", elem_classes="replace")  # It shows while the box is full.

    def check(file: dict[str, Any] | None) -> dict[Any, Any]:
        if not file:
            return {accepted: None}
        try:
            picture = load_image(file["path"], max_side=MAX_SHOWN_SIDE)
        except BotRossError as error:
            gr.Warning(toast_text(error))
            return {box: None}
        with Image.open(file["path"]) as stored:
            if stored.format not in _BROWSERS_CANNOT_SHOW:
                return {accepted: file["path"]}
        return {box: saved_picture(picture, f"{Path(file['path']).stem}.png")}

    # Gradio's own preprocessing would fail on a bad file first, and without a message.
    box.change(check, box, [box, accepted], preprocess=False, concurrency_id="uploads", **QUIET)
    return PictureInput(box, accepted.change)
