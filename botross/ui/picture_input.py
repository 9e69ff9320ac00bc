"""The box that takes one picture from the visitor."""

from typing import Any

import gradio as gr
from PIL import Image

from botross.core.images import SUFFIXES, load_image
from botross.ui.messages import friendly
from botross.ui.studio import MAX_SHOWN_SIDE, QUIET
from botross.ui.theme import asset

_BROWSERS_CANNOT_SHOW = {"HEIF", "TIFF"}

PAGE_SCRIPT = f"<script>{{const SUFFIXES = '{','.join(sorted(SUFFIXES))}';\n{asset('picture-input.js')}}}</script>"


def picture_input(label: str, **options: Any) -> gr.Image:
    """A `gr.Image` whose handlers get the path of the file as uploaded (or None), to read with `load_image`.

    A file that cannot be read is named and dropped on upload. HEIC and TIFF, which most browsers cannot show,
    are swapped for what `load_image` makes of them.
    """
    options |= {"type": "filepath", "image_mode": None, "format": "png", "sources": ["upload"]}
    picture = gr.Image(label=label, elem_classes="picture-input", **options)

    @friendly
    def check(upload: dict[str, Any]) -> Any:
        loaded = load_image(upload["path"], max_side=MAX_SHOWN_SIDE)
        with Image.open(upload["path"]) as stored:
            return loaded if stored.format in _BROWSERS_CANNOT_SHOW else gr.skip()

    # Gradio's own preprocessing would fail on a bad file first, and without a message.
    checked = picture.upload(check, picture, picture, preprocess=False, concurrency_id="uploads", **QUIET)
    checked.failure(lambda: None, None, picture, **QUIET)
    return picture
