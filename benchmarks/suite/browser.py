"""Each feature in Chromium, from choosing the files to seeing the result. The memory is the server's."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import psutil
from playwright.sync_api import Browser, Locator, Page, sync_playwright

from benchmarks.stroke import MOMENTS, running_app
from benchmarks.suite.inputs import Inputs
from benchmarks.suite.meter import PATIENCE, Cell, Result, attempt, measure

Job = Callable[[], object]

COLLAGE = "['canvas', '.sources'].map(part => document.querySelector(`#collage-viewer ${part}`).outerHTML).join()"
"""It changes with the collage that is shown: it has the canvas's size and the sources."""


def cells(features: Sequence[str], wanted: Sequence[Inputs], warm_up: Inputs) -> Iterator[Cell]:
    variables = {"BOTROSS_DATASET": str(warm_up.collection), "GRADIO_TEMP_DIR": str(warm_up.folder / "uploads")}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, launched = _new_page(browser), time.perf_counter()
        with running_app(**variables) as address:
            (server,) = (child.pid for child in psutil.Process().children() if "botross" in child.cmdline())
            page.goto(address, wait_until="commit")
            for moment, selector in MOMENTS.items():
                arrive = partial(page.wait_for_selector, selector)
                yield attempt(("start", f"`botross app` to {moment}"), partial(measure, arrive, server, launched))
            page.close()

            def visit(feature: str, inputs: Inputs) -> Result:
                with _new_page(browser) as page:
                    page.goto(address)
                    page.wait_for_selector(".painting[data-stage=full]")
                    return measure(VISITS[feature](page, inputs), server)

            for feature in features:
                for inputs in wanted:
                    yield attempt(inputs.row(feature), partial(visit, feature, inputs))


def _new_page(browser: Browser) -> Page:
    page = browser.new_page(reduced_motion="reduce")  # a collage is then shown whole, without its build-up
    page.set_default_timeout(1000 * PATIENCE / 2)
    return page


def _upload_to_pad(role: str, page: Page, inputs: Inputs) -> Job:
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a picture").click()

    def job() -> None:
        chooser.value.set_files(inputs.file(role))
        page.wait_for_selector("[data-action=undo]:enabled")  # the new sketch is on the pad
        if role == "sketch":
            page.wait_for_selector(".painting[data-stage=full]")

    return job


def _style(page: Page, inputs: Inputs) -> Job:
    tab = _open(page, "Style")
    tab.get_by_text("More options").click()
    size = tab.get_by_label("number input for Size", exact=True)
    page.wait_for_timeout(1000)  # Gradio drops what is typed while a control is still being mounted
    size.fill(str(inputs.scale.style_size))
    size.blur()
    for role in ("photo", "style"):
        tab.locator(f"#style-{role} input[type=file]").wait_for(state="attached")

    def job() -> None:
        for role in ("photo", "style"):
            tab.locator(f"#style-{role} input[type=file]").set_input_files(inputs.file(role))
            tab.locator(f"#style-{role} img[src*='{inputs.file(role).stem}']").wait_for()
        page.wait_for_function("document.querySelector('#style-status progress').value < 1")  # an upload starts a run
        page.wait_for_function("document.querySelector('#style-status progress').value === 1", polling=100)

    return job


def _themes(page: Page, inputs: Inputs) -> Job:
    tab = _open(page, "Explore")
    tab.locator(".themes li").first.wait_for()
    upload = _collection_upload(tab, inputs)

    def job() -> None:
        upload()
        page.wait_for_function(
            "text => document.querySelector('.explorer')?.textContent.includes(text)",
            arg=f"{inputs.scale.count} pictures by",
        )

    return job


def _search(page: Page, inputs: Inputs) -> Job:
    _themes(page, inputs)()

    def job() -> None:
        page.locator("#explore-query input[type=file]").set_input_files(inputs.file("photo"))
        page.wait_for_function("document.querySelector('#explore-search figure')")

    return job


def _collage(page: Page, inputs: Inputs) -> Job:
    tab = _open(page, "Collage")
    tab.locator(".sources button").first.wait_for()
    tab.get_by_text("More options").click()
    size = tab.get_by_role("textbox", name="Size")
    size.fill("{}x{}".format(*inputs.scale.collage_size))
    _redraw(page, size.blur)
    return partial(_redraw, page, _collection_upload(tab, inputs))


def _sketch_collage(page: Page, inputs: Inputs) -> Job:
    tab = _open(page, "Collage")
    tab.locator(".sources button").first.wait_for()
    _redraw(page, partial(tab.locator("#collage-guide input[type=file]").set_input_files, inputs.file("sketch")))
    _redraw(page, _collection_upload(tab, inputs))  # labels the collection
    return partial(_redraw, page, tab.get_by_role("button", name="New collage").click)


def _redraw(page: Page, cause: Job) -> None:
    before = page.evaluate(COLLAGE)
    cause()
    page.wait_for_function(f"before => {COLLAGE} !== before", arg=before, polling=20)


def _open(page: Page, name: str) -> Locator:
    page.get_by_role("tab", name=name).click()
    return page.locator(f"#{name.lower()}")


def _collection_upload(tab: Locator, inputs: Inputs) -> Job:
    tab.get_by_text("Your pictures").click()
    box, files = tab.locator("input[type=file][multiple]"), sorted(inputs.collection.iterdir())
    box.wait_for(state="attached")
    return partial(box.set_input_files, files)


VISITS: dict[str, Callable[[Page, Inputs], Job]] = {
    "paint": partial(_upload_to_pad, "sketch"),
    "blobify": partial(_upload_to_pad, "photo"),
    "style": _style,
    "themes": _themes,
    "search": _search,
    "collage": _collage,
    "sketch-collage": _sketch_collage,
}
"""Each sets the page up, and returns the part that is timed."""
