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
from botross.ui.server.guarded import GuardedBlocks
from botross.ui.server.limits import MAX_FILE_BYTES, MAX_SESSIONS, limit_requests
from botross.ui.server.uploads import delete_old_files, file_seconds, upload_folder
from botross.ui.shared.picture_input import PAGE_SCRIPT
from botross.ui.shared.studio import QUIET, Studio
from botross.ui.shared.theme import ASSETS, asset, make_theme

TABS = ("paint", "style", "explore", "collage")
NOTICE = "Bot Ross is a fan project, not affiliated with Bob Ross Inc."
SWITCH_SECONDS = 0.0005
"""A draft asks for Python's lock hundreds of times, and by default a busy thread keeps it for 5 ms each time."""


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
    tidying = threading.Thread(target=_keep_tidy, args=[app, file_seconds()], daemon=True)
    sys.setswitchinterval(SWITCH_SECONDS)
    _, address, _ = app.launch(
        server_name=host,
        server_port=port,
        prevent_thread_lock=True,
        theme=make_theme(),
        # css= would rewrite the selectors in media queries.
        head=f"<style>{asset('shared/app.css')}</style>{PAGE_SCRIPT}",
        favicon_path=ASSETS / "shared/logo.svg",
        footer_links=["api", "gradio"],
        max_file_size=MAX_FILE_BYTES,
        app_kwargs={"middleware": [Middleware(limit_requests)]},
        state_session_capacity=MAX_SESSIONS,
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
    )
    tidying.start()
    # No sooner: importing torch would hold up the launch, and fail Gradio's check of it.
    threading.Thread(target=_warm_up, args=[app.studio]).start()
    if block:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # end as on Ctrl+C, which deletes the uploads
        app.block_thread()
    return address


def _warm_up(studio: Studio) -> None:
    if "paint" in studio.tabs:
        painter = studio.painter
        from botross.core.winograd import speed_up

        speed_up(painter.generator)
    startup.settle()


def _keep_tidy(app: gr.Blocks, seconds: int) -> None:
    examples = set(upload_folder().iterdir())
    while True:
        time.sleep(min(60, seconds / 4))
        if not app.is_running:
            return
        delete_old_files(seconds, kept=examples)
        for names in app.temp_file_sets:  # Gradio's list of every file that it has seen
            names.clear()


def _footer(studio: Studio) -> str:
    # Of a folder, only the last part: visitors need not know the server's paths.
    model = studio.model or "bundled"
    model = Path(model).name if Path(model).is_dir() else model
    return f"<p>{NOTICE}<br>Model: {html.escape(model)} · Device: {studio.painter.device}</p>"
