"""The box that takes one picture from the visitor."""

from pathlib import Path
from typing import Any

import gradio as gr

from botross.core.images import load_image
from botross.ui.messages import friendly
from botross.ui.studio import MAX_SHOWN_SIDE, QUIET

_BROWSERS_CANNOT_SHOW = {".heic", ".heif", ".hif", ".tif", ".tiff"}


def picture_input(label: str, **options: Any) -> gr.Image:
    """A `gr.Image` whose handlers get the path of the file as uploaded (or None), to read with `load_image`.

    A file that cannot be read is named and dropped on upload. HEIC and TIFF, which most browsers cannot show,
    are swapped for what `load_image` makes of them.
    """
    picture = gr.Image(label=label, type="filepath", image_mode=None, format="png", sources=["upload"], **options)

    @friendly
    def check(upload: dict[str, Any]) -> Any:
        loaded = load_image(upload["path"], max_side=MAX_SHOWN_SIDE)
        return loaded if Path(upload["path"]).suffix.lower() in _BROWSERS_CANNOT_SHOW else gr.skip()

    # Gradio's own preprocessing would fail on a bad file first, and without a message.
    checked = picture.upload(check, picture, picture, preprocess=False, concurrency_id="uploads", **QUIET)
    checked.failure(lambda: None, None, picture, **QUIET)
    return picture
