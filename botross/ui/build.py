"""Puts the tabs together and serves them."""

import html
import os
import threading
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware

from botross.ui.limits import FILE_LIFETIME, MAX_FILE_BYTES, QUEUE_SIZE, limit_bodies
from botross.ui.studio import Studio
from botross.ui.theme import ASSETS, asset, make_theme

TABS = ("paint", "style", "explore", "collage")
NOTICE = "Bot Ross is a fan project, not affiliated with Bob Ross Inc."


def build_app(tabs: Sequence[str] = TABS, model: str | None = None) -> gr.Blocks:
    """The app with these tabs, each built by `botross.ui.<name>_tab`.

    `model`, or else BOTROSS_MODEL, names a painter to use instead of the bundled one.
    """
    studio = Studio(tabs, model or os.environ.get("BOTROSS_MODEL") or None)
    if studio.model:
        _ = studio.painter  # a model that cannot be had stops the launch
    with gr.Blocks(title="Bot Ross", analytics_enabled=False, delete_cache=(60, FILE_LIFETIME)) as app:
        gr.HTML(f"<header>{asset('logo.svg')}<h1>Bot Ross</h1></header>", elem_id="masthead", js_on_load=None)
        with gr.Tabs(elem_id="tabs") as strip:
            for name in tabs:
                with studio.tab(name, app):
                    import_module(f"botross.ui.{name}_tab").build(studio)
        studio.connect(strip)
        notice = gr.HTML(f"<p>{NOTICE}</p>", elem_id="notice", js_on_load=None)
        if "paint" in tabs:
            threading.Thread(target=lambda: studio.painter).start()  # loads while the server and the page start
            app.load(lambda: _footer(studio), None, notice, show_progress="hidden", api_visibility="private")
    return app.queue(max_size=QUEUE_SIZE)


def launch(app: gr.Blocks, *, host: str | None = None, port: int | None = None, block: bool = True) -> str:
    """Serve `app` and return its address. With no `host`, Gradio takes GRADIO_SERVER_NAME or else loopback."""
    _, address, _ = app.launch(
        server_name=host,
        server_port=port,
        prevent_thread_lock=not block,
        theme=make_theme(),
        head=f"<style>{asset('app.css')}</style>",  # css= would rewrite the selectors in media queries
        favicon_path=ASSETS / "logo.svg",
        footer_links=["api", "gradio"],
        max_file_size=MAX_FILE_BYTES,
        app_kwargs={"middleware": [Middleware(limit_bodies)]},
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
    )
    return address


def _footer(studio: Studio) -> str:
    # Of a folder, only the last part: visitors need not know the server's paths.
    model = studio.model or "bundled"
    model = Path(model).name if Path(model).is_dir() else model
    return f"<p>{NOTICE}<br>Model: {html.escape(model)} · Device: {studio.painter.device}</p>"
