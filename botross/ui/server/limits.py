"""How much the server takes from visitors, and the middleware that turns the rest away unread."""

import shutil

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from botross.core.errors import BotRossError
from botross.ui.server.uploads import upload_folder

MAX_FILE_BYTES = 50 * 2**20
MAX_UPLOAD_BYTES = 2**30
"""All the files of one upload. They stream to disk."""
MAX_REQUEST_BYTES = 2 * 2**20
"""Any request but an upload. Gradio would read it into memory whatever its size."""
MIN_FREE_BYTES = 2**28
"""No upload is taken once the disk is this close to full."""
MAX_FILES = 1_000
"""In one collection. Gradio takes as many in one upload."""
MAX_RATERS, MAX_RATINGS_BYTES = 100, 2 * 2**20
"""Tables of ratings in one call, and their size together: some 50,000 choices."""
MAX_PICKS = 2_000
"""In one visitor's taste test. The page sends them all with each new pick."""
MAX_SESSIONS = 256
"""Gradio keeps what each page last showed, even after it is closed. Past this many it forgets the longest idle."""

STYLE_QUEUE, EXPLORE_QUEUE, COLLAGE_QUEUE, PICTURE_QUEUE = "style", "explore", "collage", "pictures"
QUEUE_CAPACITY = {STYLE_QUEUE: 4, EXPLORE_QUEUE: 16, COLLAGE_QUEUE: 16, PICTURE_QUEUE: 16}
"""For each `concurrency_id` of slow work, how many jobs may wait behind the one that runs."""
MAX_EVENTS = 128
"""Waiting events of every kind. It is well above the capacities' sum, so that full queues do not block quick events."""

# Routes that every Gradio app has and this one does not use. They fetch addresses, write files or run ffmpeg.
_CLOSED = ("/gradio_api/file=http", "/gradio_api/proxy=", "/gradio_api/deep_link", "/gradio_api/process_recording")


class BusyError(BotRossError):
    def __init__(self) -> None:
        super().__init__("The app is busy. Try again in a moment.")


def limit_requests(app: ASGIApp) -> ASGIApp:
    uploads, others = (RequestBodyLimitMiddleware(app, limit) for limit in (MAX_UPLOAD_BYTES, MAX_REQUEST_BYTES))

    def route(path: str) -> ASGIApp:
        if any(closed in path for closed in _CLOSED):
            return PlainTextResponse("Not found.", 404)
        if not path.endswith("/gradio_api/upload"):
            return others
        if shutil.disk_usage(upload_folder()).free < MIN_FREE_BYTES:
            return PlainTextResponse("The server has no room for uploads. Try again later.", 503)
        return uploads

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await route(scope.get("path", ""))(scope, receive, send)

    return serve
