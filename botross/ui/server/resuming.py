"""Middleware that lets a request outlive its connection, so that the page can pick up the response after a cut.

The page gives such a request a random `X-Resume-Id`. The first request with that id is run to its end, and its response
is recorded. A repeat gets the recording from byte `X-Resume-From` on, so no job is started twice and no message is
missed. DELETE with the id says that the page has closed.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

GRACE_SECONDS = 30.0
"""How long a response waits for its reader to come back. After that its visitor counts as gone."""
MAX_RECORDINGS, MAX_RECORDED_BYTES = 1024, 2**27
"""Past either limit, recordings that nobody is reading are dropped early, oldest first."""


class _Recording:
    def __init__(self, app: ASGIApp, scope: Scope, request_body: bytes) -> None:
        self.start: Message | None = None
        self.body = bytearray()
        self.readers = 0
        self.expiry: asyncio.TimerHandle | None = None
        self._changed = asyncio.Event()
        self.task = asyncio.create_task(self._run(app, scope, request_body))
        self.task.add_done_callback(lambda _: self._changed.set())

    async def _run(self, app: ASGIApp, scope: Scope, request_body: bytes) -> None:
        incoming: asyncio.Queue[Message] = asyncio.Queue()
        incoming.put_nowait({"type": "http.request", "body": request_body})

        async def record(message: Message) -> None:
            self.start = self.start or message
            self.body += message.get("body", b"")
            self._changed.set()

        await app(scope, incoming.get, record)

    async def _wait(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    async def response(self, offset: int) -> Response:
        while not self.start and not self.task.done():
            await self._wait()
        if not self.start:
            return Response(status_code=500)
        if offset and offset >= len(self.body) and self.task.done():
            return Response(status_code=410)
        kind = Headers(raw=self.start["headers"]).get("content-type")
        return StreamingResponse(self._read(offset), self.start["status"], {"Cache-Control": "no-store"}, kind)

    async def _read(self, offset: int) -> AsyncIterator[bytes]:
        while offset < len(self.body) or not self.task.done():
            if chunk := bytes(self.body[offset:]):
                offset += len(chunk)
                yield chunk
            else:
                await self._wait()


class ResumeRequests:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._recordings: dict[str, _Recording] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "/queue/" not in scope["path"] or "x-resume-id" not in Headers(scope=scope):
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        key, offset, body = request.headers["x-resume-id"], 0, await request.body()
        with contextlib.suppress(ValueError):
            offset = max(0, int(request.headers.get("x-resume-from", "")))
        if request.method == "DELETE" or (offset and key not in self._recordings):
            self._drop(key)
            return await Response(status_code=410)(scope, receive, send)
        if key not in self._recordings:
            self._make_room()
            self._recordings[key] = _Recording(self.app, dict(scope), body)
        recording = self._recordings[key]
        recording.readers += 1
        if recording.expiry:
            recording.expiry.cancel()
        try:
            return await (await recording.response(offset))(scope, receive, send)
        finally:
            recording.readers -= 1
            if not recording.readers:
                recording.expiry = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._drop, key)

    def _drop(self, key: str) -> None:
        if recording := self._recordings.pop(key, None):
            recording.task.cancel()  # To Gradio this is a closed connection, so it ends the visitor's jobs.

    def _make_room(self) -> None:
        size = sum(len(recording.body) for recording in self._recordings.values())
        for key, recording in list(self._recordings.items()):
            if len(self._recordings) < MAX_RECORDINGS and size < MAX_RECORDED_BYTES:
                return
            if not recording.readers:
                size -= len(recording.body)
                self._drop(key)
