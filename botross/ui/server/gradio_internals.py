"""The only module that uses Gradio's private parts. Check it whenever Gradio is upgraded.

Gradio has no public way to check visitors' files, to bound each queue, or to tell a job that its visitor has left.
gradio_internals.js is its counterpart in the page.
"""

import asyncio
import os
from typing import Any

import gradio as gr
from gradio import queueing
from gradio.blocks import BlockFunction
from gradio.context import LocalContext
from gradio.route_utils import get_fn
from gradio.utils import set_task_name
from gradio_client.utils import is_file_obj, is_file_obj_with_meta, traverse
from starlette.exceptions import HTTPException

from botross.ui.server.limits import MAX_EVENTS, QUEUE_CAPACITY, BusyError
from botross.ui.server.uploads import is_on_server, upload_folder, uploaded_file
from botross.ui.shared.messages import shown_to_visitor


def _name_once_started(task: asyncio.Task[Any], *parts: Any) -> None:
    """Gradio cancels a job's task by name. Cancelled before its first step, it would hold its queue's slot for ever."""
    task.get_loop().call_soon(set_task_name, task, *parts)


queueing.set_task_name = _name_once_started  # type: ignore[assignment]


class GuardedBlocks(gr.Blocks):
    def __init__(self, **options: Any) -> None:
        upload_folder()  # before any component asks where that is
        # By default Gradio sums up every past event with pandas after each new one, for a page that we do not serve.
        os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(2**62))
        super().__init__(**options)
        self.queue(max_size=MAX_EVENTS, api_open=False)  # an open API lets callers bypass the queue
        admit = self._queue.push

        async def push(body: Any, request: Any, username: str | None) -> Any:
            if body.fn_index is not None and self.is_full(get_fn(self, None, body).concurrency_id):
                return False, str(BusyError()), "queue_full"
            if "x-check-files" in request.headers and (expired := _expired_files(body.data)):
                # FastAPI sends any detail as JSON, and gradio_internals.js then uploads these files again.
                raise HTTPException(410, expired)  # type: ignore[arg-type]
            return await admit(body, request, username)

        self._queue.push = push  # type: ignore[method-assign]

    def is_full(self, queue: str) -> bool:
        waiting = self._queue.event_queue_per_concurrency_id.get(queue)
        return queue in QUEUE_CAPACITY and waiting is not None and len(waiting.queue) >= QUEUE_CAPACITY[queue]

    def forget_files(self) -> None:
        """Empty Gradio's record of every file that it has served, which would grow without end."""
        for names in self.temp_file_sets:
            names.clear()

    async def preprocess_data(self, block_fn: BlockFunction, inputs: list[Any], *args: Any, **options: Any) -> Any:
        """Accept only uploaded files. Gradio itself would download any URL, and let a `gr.Image` name any path."""
        # A raw request that was written before an endpoint gained an option gets that option's default.
        inputs = [*inputs, *(getattr(block, "value", None) for block in block_fn.inputs[len(inputs) :])]
        with shown_to_visitor():
            for index, (block, value) in enumerate(zip(block_fn.inputs, inputs, strict=False)):
                if value is None and isinstance(block, gr.Number | gr.Slider):
                    inputs[index] = block.value  # An emptied number box means its default too.
                # In JSON, a key "path" alone does not mean a file: it is also the name of a brush.
                is_file = is_file_obj_with_meta if isinstance(block, gr.JSON) else is_file_obj
                traverse(value, lambda file: uploaded_file(file["path"]), is_file)
        return await super().preprocess_data(block_fn, inputs, *args, **options)


def _expired_files(inputs: list[Any]) -> list[str]:
    paths: list[str] = []
    traverse(inputs, lambda file: paths.append(file["path"]), is_file_obj_with_meta)
    return [path for path in paths if not is_on_server(path)]


def refuse_if_full(queue: str) -> None:
    """For a quick handler that is about to start a job in `queue`."""
    if isinstance(app := LocalContext.blocks.get(None), GuardedBlocks) and app.is_full(queue):
        raise BusyError


def current_job() -> str | None:
    """The id of the event that is being handled, or None once it is cancelled or its visitor has left."""
    app, job = LocalContext.blocks.get(None), LocalContext.event_id.get(None)
    event = app._queue.event_ids_to_events.get(job) if app and job else None
    if not (app and job and event and event.alive):
        return None
    # Gradio keeps a cancelled generator's event until its next `yield`. Only the task, named after it, knows sooner.
    cancelled = any(task.cancelling() and task.get_name().endswith(job) for task in app._queue._asyncio_tasks.copy())
    return None if cancelled else job
