"""Draws recorded strokes on the real pad in Chromium, and saves the paintings.

python -m benchmarks.doodles STROKES_FOLDER OUT

Each JSON file in the folder is one drawing: a list of `{"brush": name, "width": pixels, "points": [[x, y], ...]}` on a
448 x 336 canvas. Each is drawn by a new visitor, on a cleared pad, with no pause between strokes. OUT gets the
downloaded paintings, `OUT/pad` what the pad understood, and `OUT/live` the pictures that were on show.
"""

import base64
import json
import shutil
from pathlib import Path
from typing import Annotated, Any

import typer
from playwright.sync_api import Page, sync_playwright

from benchmarks.stroke import running_app
from botross.ui.paint.pad_messages import CANVAS


def draw(page: Page, strokes: list[dict[str, Any]]) -> None:
    page.get_by_role("button", name="Clear").click()
    box, held = page.locator(".sketch").bounding_box(), None
    assert box
    for stroke in strokes:
        if held != (held := (stroke["brush"], stroke["width"])):
            page.get_by_role("button", name=stroke["brush"], exact=True).click()
            page.get_by_label("Brush size").fill(str(round(stroke["width"])))
        for number, (x, y) in enumerate(stroke["points"]):
            if not number:  # A stroke must begin on the canvas, and inside its rounded corners.
                x, y = min(max(x, 3), CANVAS[0] - 3), min(max(y, 3), CANVAS[1] - 3)
            page.mouse.move(box["x"] + x * box["width"] / CANVAS[0], box["y"] + y * box["height"] / CANVAS[1])
            if not number:
                page.mouse.down()
        page.mouse.up()
    page.wait_for_selector(".painting[data-stage=full]")


def save_canvas(page: Page, selector: str, file: Path) -> None:
    url = page.locator(selector).evaluate("canvas => canvas.toDataURL()")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(base64.b64decode(url.partition(",")[2]))


def main(
    folder: Path, out: Path, download: Annotated[bool, typer.Option(help="Also download each painting.")] = True
) -> None:
    with sync_playwright() as playwright, running_app() as address:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        page.add_init_script("localStorage.clear()")
        for file in sorted(folder.glob("*.json")):
            page.goto(address)
            page.wait_for_selector(".painting[data-stage=full]")
            draw(page, json.loads(file.read_text()))
            name = f"{file.stem}.png"
            save_canvas(page, ".sketch", out / "pad" / name)
            save_canvas(page, ".painting", out / "live" / name)
            if download:
                with page.expect_download() as event:
                    page.get_by_role("button", name="Download painting").click()
                event.value.save_as(out / name)
            print(name)


if __name__ == "__main__":
    typer.run(main)
