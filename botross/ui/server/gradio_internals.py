"""A Gradio app that checks visitors' files, bounds each line of its queue, and tells a job that its visitor has left.

Gradio has no public way to do these, so this is the one module that reaches into it.
"""

from typing import Any

import gradio as gr
from gradio.blocks import BlockFunction
from gradio.context import LocalContext
from gradio.route_utils import get_fn
from gradio_client.utils import is_file_obj, is_file_obj_with_meta, traverse

from botross.ui.server.scheduler import BusyError
from botross.ui.server.uploads import upload_folder, uploaded_file
from botross.ui.shared.messages import shown_to_visitor

STYLE_LINE, EXPLORE_LINE, COLLAGE_LINE, PICTURE_LINE = "style", "explore", "collage", "pictures"
LINES = {STYLE_LINE: 4, EXPLORE_LINE: 16, COLLAGE_LINE: 16, PICTURE_LINE: 16}
"""Each `concurrency_id` for slow work, with how many jobs may wait behind the one that runs."""
QUEUE_SIZE = 128
"""Events of every kind. It is well above the lines' sum, so that full lines do not stop the page's small events."""


class GuardedBlocks(gr.Blocks):
    def __init__(self, **options: Any) -> None:
        upload_folder()  # before any component asks where that is
        super().__init__(**options)
        self.queue(max_size=QUEUE_SIZE, api_open=False)  # an open API lets callers pass the queue by
        admit = self._queue.push

        async def push(body: Any, request: Any, username: str | None) -> Any:
            if body.fn_index is not None and self.is_full(get_fn(self, None, body).concurrency_id):
                return False, str(BusyError()), "queue_full"
            return await admit(body, request, username)

        self._queue.push = push  # type: ignore[method-assign]

    def is_full(self, line: str) -> bool:
        waiting = self._queue.event_queue_per_concurrency_id.get(line)
        return line in LINES and waiting is not None and len(waiting.queue) >= LINES[line]

    async def preprocess_data(self, block_fn: BlockFunction, inputs: list[Any], *args: Any, **options: Any) -> Any:
        """Left alone, Gradio downloads any address whatever its size, and lets a `gr.Image` name any path."""
        with shown_to_visitor():
            for block, value in zip(block_fn.inputs, inputs, strict=False):
                is_file = is_file_obj_with_meta if isinstance(block, gr.JSON) else is_file_obj  # a brush is "path"
                traverse(value, lambda file: uploaded_file(file["path"]), is_file)
        return await super().preprocess_data(block_fn, inputs, *args, **options)


def refuse_if_full(line: str) -> None:
    """For a quick handler that is about to start a job in `line`."""
    if isinstance(app := LocalContext.blocks.get(None), GuardedBlocks) and app.is_full(line):
        raise BusyError


def current_job() -> str | None:
    """The id of the event that is being handled, or None once it is cancelled or its visitor has left."""
    app, job = LocalContext.blocks.get(None), LocalContext.event_id.get(None)
    event = app._queue.event_ids_to_events.get(job) if app and job else None
    return job if event and event.alive else None
