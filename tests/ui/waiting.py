"""Waiting for what Playwright's own assertions cannot see."""

import time
from contextlib import contextmanager

_HAS_FETCHED = """(name) => performance.getEntriesByType("resource").some(
  (request) => request.name.endsWith(name) && request.initiatorType === "fetch" && request.responseStatus === 200)"""


def wait_until(page, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)


@contextmanager
def loading_scripts(page):
    """Ends once the scripts have arrived. Gradio fetches each control's late, and a cut before then loses it."""
    pending = set()
    page.on("request", lambda request: request.resource_type in ("script", "stylesheet") and pending.add(request))
    for end in ("requestfinished", "requestfailed"):
        page.on(end, lambda request: pending.discard(request))
    yield
    for _ in range(3):  # one script can ask for more
        page.wait_for_timeout(100)
        wait_until(page, lambda: not pending)


def wait_for_copies(page, *names):
    """Call it before files are made to expire. Real ones last for minutes, by when the page has long copied them."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    for name in names:
        page.wait_for_function(_HAS_FETCHED, arg=name)
