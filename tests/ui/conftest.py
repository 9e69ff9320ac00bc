"""A real server and a real Chromium: `page = open_page(serve("paint"))`, or `Client(serve("paint"))`."""

import shutil
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from botross.ui.build import build_app, launch
from tests.ui.relay import Relay
from tests.ui.waiting import loading_scripts

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def serve():
    """`serve(*tabs)` gives the address of an app with those tabs, started once for each test module."""
    running = {}

    def start(*tabs):
        if tabs not in running:
            app = build_app(tabs)
            running[tabs] = app, launch(app, host="127.0.0.1", block=False)
        return running[tabs][1]

    yield start
    for app, _ in running.values():
        app.close()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def space():
    """`space(address)` gives the address of a page that frames the app, as huggingface.co frames a Space."""
    handler = partial(SimpleHTTPRequestHandler, directory=Path(__file__).parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.05]).start()
        yield lambda address: f"http://127.0.0.1:{server.server_port}/space.html?{address}"
        server.shutdown()


@pytest.fixture
def relay():
    """`relay(address)` stands between a page and the app. Open its `address`, then `cut()` and `restore()` it."""
    with ExitStack() as stack:
        yield lambda address: stack.enter_context(Relay(address))


@pytest.fixture
def open_page(browser, space):
    """`open_page(address, phone=False, dark=False)` is a new visitor. Script errors and outside requests fail.

    With `framed=True` the app is shown as on a Space, and the result is its frame, whose `page` is the outer page.
    `script` runs before the page's own.
    """
    contexts, faults = [], []

    def note_outside(request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname != "127.0.0.1":
            faults.append(request.url)

    def visit(address, *, phone=False, dark=False, framed=False, script=";"):
        width, height = (390, 664 if framed else 844) if phone else (1280, 800)
        context = browser.new_context(
            viewport={"width": width, "height": height},
            has_touch=phone,
            is_mobile=phone,
            color_scheme="dark" if dark else "light",
        )
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script("performance.setResourceTimingBufferSize(10_000)")  # `wait_for_copies` reads it
        context.add_init_script(script)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", note_outside)
        with loading_scripts(page):
            if framed:
                page.goto(space(address))
                page = page.wait_for_selector("iframe").content_frame()
            else:
                page.goto(address)
            page.get_by_role("tab").first.wait_for()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
