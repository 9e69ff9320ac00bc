"""Waiting for what Playwright's own assertions cannot see."""

import time

_HAS_FETCHED = """(name) => performance.getEntriesByType("resource").some(
  (request) => request.name.endsWith(name) && request.initiatorType === "fetch" && request.responseStatus === 200)"""


def wait_until(page, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)


def wait_for_copies(page, *names):
    """Call it before files are made to expire. Real ones last for minutes, by when the page has long copied them."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    for name in names:
        page.wait_for_function(_HAS_FETCHED, arg=name)
