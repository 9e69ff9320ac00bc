"""From launch to a usable page, and from the end of a stroke to the new picture, in Chromium.

python -m benchmarks.stroke
"""

import os
import random
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import Page, sync_playwright

SERIES = {"while drawing": (20, (200, 1800)), "while the sharp picture is being made": (10, (2000, 2800))}
"""How many strokes, and the range of the pause before each, in milliseconds."""
MOMENTS = {
    "a pad to draw on": ".painting[data-stage]",
    "the opening picture, painted beforehand": ".painting[width]",
    "the first live painting": "[data-stage=full]",
}

# Timed inside the page, from the pointer's own timestamp to the frame after the canvas is drawn.
WATCH = """() => {
  const canvas = document.querySelector(".painting");
  addEventListener("pointerup", (event) => (window.times = { ended: event.timeStamp }), true);
  new MutationObserver(() => {
    const { stage } = canvas.dataset, times = window.times;
    if (times) requestAnimationFrame(() => (times[stage] ??= performance.now() - times.ended));
  }).observe(canvas, { attributeFilter: ["data-stage"] });
}"""


@contextmanager
def running_app(**variables: str) -> Iterator[str]:
    """`botross app` in a process of its own with these environment variables, once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-u", "-m", "botross", "app", "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | variables)
    try:
        assert server.stdout
        if not any(b"Running on" in line for line in server.stdout):
            raise RuntimeError("the app did not start")
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def time_stroke(page: Page, chance: random.Random, pause: tuple[int, int]) -> float:
    """Draw a wavering line for a third of a second, so that a preview may be in flight when it ends."""
    chance.choice(page.locator(".brushes button").all()).click()
    box = page.locator(".sketch").bounding_box()
    assert box
    x, y = box["x"] + chance.uniform(0.1, 0.6) * box["width"], box["y"] + chance.uniform(0.2, 0.8) * box["height"]
    page.wait_for_timeout(chance.uniform(*pause))
    page.mouse.move(x, y)
    page.mouse.down()
    for step in range(chance.randint(16, 24)):  # the browser takes one move a frame
        page.mouse.move(x + 8 * step, y + chance.uniform(-8, 8))
    page.mouse.up()
    return page.wait_for_function("times.full", polling=100).json_value()


def main() -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        launched = time.perf_counter()
        with running_app() as address:
            page.goto(address)
            for moment, selector in MOMENTS.items():
                page.wait_for_selector(selector, timeout=120_000)
                print(f"launch to {moment}: {time.perf_counter() - launched:.1f} s")
            page.evaluate(WATCH)
            chance = random.Random(0)
            for name, (count, pause) in SERIES.items():
                median, slow = np.percentile([time_stroke(page, chance, pause) for _ in range(count)], [50, 95])
                print(f"stroke end to picture {name}, {count} strokes: median {median:.0f} ms, 95% {slow:.0f} ms")


if __name__ == "__main__":
    main()
