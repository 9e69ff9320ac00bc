"""How much the server takes from visitors, and how long it keeps it."""

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

QUEUE_SIZE = 64
FILE_LIFETIME = 30 * 60
"""Seconds that uploads and results stay on the server."""

MAX_FILE_BYTES = 50 * 2**20
MAX_UPLOAD_BYTES = 2**30
"""All the files of one upload. They stream to disk."""
MAX_REQUEST_BYTES = 2 * 2**20
"""Any other request, which Gradio would read into memory whatever its size."""


def limit_bodies(app: ASGIApp) -> ASGIApp:
    """Middleware that answers 413 to a request past its limit, without reading the rest."""
    uploads, others = (RequestBodyLimitMiddleware(app, limit) for limit in (MAX_UPLOAD_BYTES, MAX_REQUEST_BYTES))

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await (uploads if scope.get("path", "").endswith("/gradio_api/upload") else others)(scope, receive, send)

    return serve
