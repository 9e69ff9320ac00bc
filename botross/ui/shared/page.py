"""The styles and scripts that every tab relies on. Tabs' scripts reach them through `window.botross`."""

import json

from botross.core.images import SUFFIXES
from botross.ui.server.uploads import file_seconds
from botross.ui.shared.theme import asset

SCRIPTS = ("shared/connection.js", "shared/files.js", "shared/picture-input.js", "server/gradio_internals.js")


def page_head() -> str:
    settings = {"suffixes": sorted(SUFFIXES), "fileSeconds": file_seconds()}
    script = "\n".join([f"const SETTINGS = {json.dumps(settings)};", *map(asset, SCRIPTS)])
    # The styles go here because Gradio's `css=` would rewrite the selectors in media queries.
    return (
        f"<style>{asset('shared/app.css')}</style>"
        f"<script>(() => {{{script}\nwindow.botross = {{ API, persist, save, sleep, tell }};}})()</script>"
    )
