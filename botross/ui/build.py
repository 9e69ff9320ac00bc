"""Puts the tabs together and serves them."""

import html
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware

from botross.core import startup
from botross.ui.server.gradio_internals import GuardedBlocks
from botross.ui.server.limits import MAX_FILE_BYTES, MAX_SESSIONS, limit_requests
from botross.ui.server.resuming import ResumeRequests
from botross.ui.server.uploads import delete_old_files, file_seconds, upload_folder
from botross.ui.shared.page import page_head
from botross.ui.shared.studio import QUIET, Studio
from botross.ui.shared.theme import ASSETS, asset, make_theme

TABS = ("paint", "style", "explore", "collage")
NOTICE = "Bot Ross is a fan project, not affiliated with Bob Ross Inc."
SWITCH_SECONDS = 0.0005
"""Painting takes the GIL hundreds of times, and by default each time waits up to 5 ms for a busy thread."""


class App(GuardedBlocks):
    studio: Studio


def build_app(tabs: Sequence[str] = TABS, model: str | None = None) -> App:
    """The app with these tabs, each built by `botross.ui.<name>.tab`.

    `model`, or else BOTROSS_MODEL, names a painter to use instead of the bundled one.
    """
    model = model or os.environ.get("BOTROSS_MODEL") or None
    with App(title="Bot Ross", analytics_enabled=False) as app:
        studio = app.studio = Studio(tabs, model)
        if model:
            _ = studio.painter  # a model that cannot be had stops the launch
        gr.HTML(f"<header>{asset('shared/logo.svg')}<h1>Bot Ross</h1></header>", elem_id="masthead", js_on_load=None)
        with studio.strip.render():
            for name in tabs:
                with studio.tab(name, app):
                    import_module(f"botross.ui.{name}.tab").build(studio)
        studio.connect()
        notice = gr.HTML(f"<p>{NOTICE}</p>", elem_id="notice", js_on_load=None)
        if "paint" in tabs:
            app.load(lambda: _footer(studio), None, notice, **QUIET)
    return app


def launch(app: App, *, host: str | None = None, port: int | None = None, block: bool = True) -> str:
    """Serve `app` and return its address. With no `host`, Gradio takes GRADIO_SERVER_NAME or else loopback."""
    tidying = threading.Thread(target=_delete_expired_files, args=[app, file_seconds()], daemon=True)
    sys.setswitchinterval(SWITCH_SECONDS)
    _, address, _ = app.launch(
        server_name=host,
        server_port=port,
        prevent_thread_lock=True,
        theme=make_theme(),
        head=page_head(),
        favicon_path=ASSETS / "shared/logo.svg",
        footer_links=["api", "gradio"],
        max_file_size=MAX_FILE_BYTES,
        app_kwargs={
            "middleware": [Middleware(limit_requests), Middleware(ResumeRequests)],
            "routes": app.studio.http_routes,
        },
        state_session_capacity=MAX_SESSIONS,
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
    )
    tidying.start()
    # Importing torch any earlier would delay the server so much that Gradio's check of the launch fails.
    threading.Thread(target=_warm_up, args=[app.studio]).start()
    if block:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # end as on Ctrl+C, which deletes the uploads
        app.block_thread()
    return address


def _warm_up(studio: Studio) -> None:
    if "paint" in studio.tabs:
        _ = studio.painter
    startup.settle()


def _delete_expired_files(app: App, seconds: int) -> None:
    examples = set(upload_folder().iterdir())
    while True:
        time.sleep(min(60, seconds / 4))
        if not app.is_running:
            return
        delete_old_files(seconds, kept=examples)
        app.forget_files()


def _footer(studio: Studio) -> str:
    # Of a folder, only the last part: visitors need not know the server's paths.
    model = studio.model or "bundled"
    model = Path(model).name if Path(model).is_dir() else model
    return f"<p>{NOTICE}<br>Model: {html.escape(model)} · Device: {studio.painter.device}</p>"
