"""Puts the tabs together and serves them."""

from collections.abc import Sequence
from importlib import import_module

import gradio as gr

from botross.ui.studio import MAX_UPLOAD_BYTES, Studio
from botross.ui.theme import ASSETS, asset, make_theme

TABS: tuple[str, ...] = ()
QUEUE_SIZE = 64
FILE_LIFETIME = 30 * 60
"""Seconds that uploads and results stay on the server."""


def build_app(tabs: Sequence[str] = TABS, model: str | None = None) -> gr.Blocks:
    """The app with these tabs, each built by `botross.ui.<name>_tab`. `model` replaces the bundled painter."""
    studio = Studio(tabs, model)
    with gr.Blocks(title="Bot Ross", analytics_enabled=False, delete_cache=(60, FILE_LIFETIME)) as app:
        gr.HTML(f"<header>{asset('logo.svg')}<h1>Bot Ross</h1></header>", elem_id="masthead", js_on_load=None)
        with gr.Tabs(elem_id="tabs") as strip:
            for name in tabs:
                with studio.tab(name, app):
                    import_module(f"botross.ui.{name}_tab").build(studio)
        studio.connect(strip)
        gr.Markdown("Bot Ross is a fan project, not affiliated with Bob Ross Inc.", elem_id="notice")
    return app.queue(max_size=QUEUE_SIZE)


def launch(app: gr.Blocks, *, host: str | None = None, port: int | None = None, block: bool = True) -> str:
    """Serve `app` and return its address. With no `host`, Gradio takes GRADIO_SERVER_NAME or else loopback."""
    _, address, _ = app.launch(
        server_name=host,
        server_port=port,
        prevent_thread_lock=not block,
        theme=make_theme(),
        css=asset("app.css"),
        favicon_path=ASSETS / "logo.svg",
        footer_links=["api", "settings"],
        max_file_size=MAX_UPLOAD_BYTES,
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
    )
    return address
