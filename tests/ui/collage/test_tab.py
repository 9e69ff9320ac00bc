import io
from pathlib import Path

import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

from botross import make_collage
from botross.ui.self_painted import GALLERY


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collage")
    for number in range(5):
        blocks = np.random.default_rng(number).integers(0, 256, (4, 3, 3), np.uint8)
        Image.fromarray(blocks).resize((120, 90), Image.Resampling.NEAREST).save(folder / f"<i>{number}.png")
    (folder / "empty.jpg").touch()
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def address(serve, files):
    """The app's own collection is these files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOTROSS_DATASET", str(files[0].parent))
        yield serve("collage")


def test_the_endpoint_matches_the_api_and_names_a_bad_option(address, files):
    client = Client(address, verbose=False)
    picture, animation, sources, skipped = client.predict(api_name="/make_collage")
    expected = make_collage(files[0].parent)
    assert Image.open(picture).tobytes() == expected.image.tobytes()
    assert Image.open(animation).n_frames > 1
    assert len(Path(sources).read_text().splitlines()) == 1 + len(expected.shares())
    assert skipped == ["empty.jpg: is empty"]

    options = {"seed": 2, "piece_size": "large", "layout": "random", "edges": "hard"}
    uploads = {"collection": [handle_file(file) for file in files[:2]], "guide": handle_file(files[3])}
    picture, *_ = client.predict(size="64x48", **options, **uploads, api_name="/make_collage")
    expected = make_collage(files[:2], size=(64, 48), guide=files[3], **options)
    assert Image.open(picture).tobytes() == expected.image.tobytes()
    with pytest.raises(AppError, match="from 1 to 4096"):
        client.predict(size="9000x9000", api_name="/make_collage")


def test_a_visitor_watches_it_build_traces_a_spot_and_downloads_it(address, files, open_page):
    page = open_page(address, phone=True)
    page.wait_for_selector("[data-state=building]")
    page.wait_for_selector("[data-state=done]")
    expected = make_collage(files[0].parent)
    expect(page.locator(".skipped li")).to_have_text("empty.jpg: is empty")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    canvas = page.locator("#collage-viewer canvas")
    scale = canvas.bounding_box()["width"] / expected.image.width
    names = [expected.source_at(x, y)[0].name for x, y in ((450, 60), (150, 600))]
    assert names[0] != names[1]
    for name, (x, y) in zip(names, ((450, 60), (150, 600)), strict=True):
        canvas.tap(position={"x": x * scale, "y": y * scale})
        expect(page.locator(".origin b")).to_have_text(name)
        expect(page.locator(".origin img[src]")).to_be_visible()
    canvas.tap(position={"x": 152 * scale, "y": 600 * scale})  # Another spot of the same source keeps the answer.
    expect(page.locator(".origin img[src]")).to_be_visible()
    page.locator(".origin").get_by_label("Close").click()
    expect(page.locator(".origin")).to_be_hidden()
    page.set_viewport_size({"width": 320, "height": 600})
    assert len({each.bounding_box()["height"] for each in page.locator("#collage-downloads button").all()}) == 1
    assert page.locator("#collage-downloads").bounding_box()["height"] < 40

    def downloaded():
        with page.expect_download() as download:
            page.locator("#collage .send-row").get_by_text("Picture").click()
        return Image.open(io.BytesIO(download.value.path().read_bytes()))

    assert downloaded().tobytes() == expected.image.tobytes()
    Image.open(next(GALLERY.glob("*.webp"))).resize((90, 120)).save(guide := io.BytesIO(), "PNG")
    upload = {"name": "guide.png", "mimeType": "image/png", "buffer": guide.getvalue()}
    page.locator("#collage-guide input[type=file]").set_input_files(upload)
    expect(canvas).to_have_attribute("height", "900")
    assert downloaded().size == (675, 900)
