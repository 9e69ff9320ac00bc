"""The Paint tab in Chromium, with the bundled painter."""

import base64
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

from botross import Painter
from botross.core.brushes import BRUSH_IDS, BRUSHES, draw_labels
from botross.core.images import load_image
from botross.data.examples import list_examples
from botross.painting.sketches.reading import read_sketch
from botross.ui.shared.picture_input import picture_input

SKY, PINE, CABIN, LAKE = map(BRUSH_IDS.get, ("sky", "pine", "cabin", "lake"))


def build_other(studio):
    picture = picture_input("Picture").box
    studio.receive(picture)
    studio.send_buttons(picture, picture)


@pytest.fixture
def address(serve, monkeypatch):
    """The second tab is a light one, so that visiting it starts no long job."""
    monkeypatch.setitem(sys.modules, "botross.ui.other.tab", SimpleNamespace(build=build_other))
    return serve("paint", "other")


def pixels(page, selector):
    url = page.locator(selector).evaluate("canvas => canvas.toDataURL()")
    return load_image(base64.b64decode(url.partition(",")[2]))


def sketch(page):
    return read_sketch(pixels(page, ".sketch"), BRUSHES)


def painting(page):
    expect(page.locator(".painting")).to_have_attribute("data-stage", "full")
    return np.array(pixels(page, ".painting"), float)


def alike(first, second):
    """The server's share of the cores varies, and with it the rounding of a few pixels."""
    return np.abs(np.array(first, float) - np.array(second)).mean() < 0.05


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def place(page, x, y):
    page.locator(".sketch").scroll_into_view_if_needed()
    box = page.locator(".sketch").bounding_box()
    return {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}


def stroke(page, start, end):
    page.mouse.move(**place(page, *start))
    page.mouse.down()
    page.mouse.move(**place(page, *end), steps=3)
    page.mouse.up()


def download(page, name):
    with page.expect_download() as event:
        press(page, name)
    return load_image(event.value.path())


def choose(page, name, file):
    with page.expect_file_chooser() as event:
        press(page, name)
    event.value.set_files(file)


def test_draw_change_brush_change_tab_undo_reload_and_download(address, open_page):
    page = open_page(address)
    opening, before = sketch(page), painting(page)
    assert before.std() > 10

    stroke(page, (0.1, 0.1), (0.15, 0.2))
    first = sketch(page)
    assert first[50, 56] == PINE
    change = np.abs(painting(page) - before).mean(axis=2)
    assert change[35:65, 45:65].mean() > 10
    assert change[:, 260:].mean() < 2  # In bf16, rounding alone moves the far pixels by about one level.

    press(page, "cabin")
    stroke(page, (0.8, 0.5), (0.9, 0.5))
    both = sketch(page)
    assert (both[50, 56], both[168, 380]) == (PINE, CABIN)
    page.keyboard.press("Control+z")
    assert np.array_equal(sketch(page), first)
    page.keyboard.press("Control+Shift+z")

    page.get_by_role("tab", name="Other").click()
    expect(page.locator(".sketch")).to_be_hidden()
    page.get_by_role("tab", name="Paint").click()
    assert np.array_equal(sketch(page), both)
    press(page, "Undo")
    press(page, "Undo")
    assert np.array_equal(sketch(page), opening)
    assert alike(painting(page), before)

    press(page, "Redo")
    shown = painting(page)
    page.reload()
    assert alike(painting(page), shown)
    assert download(page, "Download sketch").tobytes() == draw_labels(first).tobytes()
    enlarged = download(page, "Download painting")
    assert enlarged.size == Painter.from_pretrained().paint(first, scale=2).size
    assert np.abs(np.array(enlarged.resize((448, 336))) - shown).mean() < 8


def test_a_phone_shows_it_all_and_draws_by_touch(address, open_page):
    page = open_page(address, phone=True, dark=True)
    for selector in (".sketch", ".painting", ".brushes", ".tools"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    fingers = page.context.new_cdp_session(page)
    for _ in range(2):
        press(page, "Clear")
        assert (sketch(page) == SKY).all()
        for kind, points in [("Start", [(0.5, 0.9)]), ("Move", [(0.5, 0.5)]), ("Move", [(0.5, 0.1)]), ("End", [])]:
            touches = [place(page, *point) for point in points]
            fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
        assert (sketch(page)[40:300, 224] == PINE).all()
    assert page.evaluate("scrollY") == 0
    assert painting(page).shape == (336, 448, 3)


def test_fill_size_shapes_and_drawing_by_keyboard(address, open_page):
    page = open_page(address)
    press(page, "Clear")
    page.get_by_label("Brush size").fill("10")
    stroke(page, (0.001, 0.5), (0.999, 0.5))
    press(page, "lake")
    press(page, "Fill")
    page.mouse.click(**place(page, 0.5, 0.9))
    assert [(sketch(page)[:, 100] == brush).sum() for brush in (SKY, PINE, LAKE)] == [163, 10, 163]

    press(page, "cabin")
    page.locator(".sketch").focus()
    for key in ("b", "ArrowLeft", "Shift+ArrowUp", "Shift+ArrowUp"):
        page.keyboard.press(key)
    assert sketch(page)[290, 216] == CABIN

    for name, shape in [("Wide", (272, 544)), ("Tall", (448, 336))]:
        press(page, name)
        assert sketch(page).shape == shape
        assert painting(page).shape[:2] == pytest.approx(shape, rel=0.01)


def test_moods_colours_and_takes(address, open_page, tmp_path):
    page = open_page(address)
    labels = sketch(page)
    press(page, "Summer")
    summer = painting(page)
    press(page, "Night")
    assert painting(page).mean() < summer.mean() - 20
    press(page, "Undo")

    press(page, "sky")
    page.get_by_label("Colour of sky…").fill("#ff2000")
    reset = page.get_by_role("button", name="Reset the colour of sky")
    expect(reset).to_be_visible()
    red, _, blue = painting(page)[labels == SKY].mean(axis=0)
    assert red > blue + 60
    reset.click()
    expect(reset).to_be_hidden()
    assert alike(painting(page), summer)

    press(page, "Pick from four")
    press(page, "Take 3")
    assert np.abs(painting(page) - summer).mean() > 2

    Image.new("RGB", (60, 40), "#c04010").save(tmp_path / "rust.png")
    choose(page, "Mood of a picture…", tmp_path / "rust.png")
    expect(page.locator(".mood-picture")).to_be_visible()
    red, _, blue = painting(page).mean(axis=(0, 1))
    assert red > blue + 20
    assert np.array_equal(sketch(page), labels)


def test_ways_to_start(address, open_page, tmp_path):
    page = open_page(address)
    undo = page.get_by_role("button", name="Undo")
    opening = sketch(page)
    for name in ("Surprise me", list_examples("sketches")[1].title):
        press(page, name)
        expect(undo).to_be_enabled()
        assert (sketch(page) != opening).mean() > 0.1
        undo.click()

    photo = tmp_path / "<b>photo.jpg"
    Image.fromarray(painting(page).astype(np.uint8)).save(photo)
    choose(page, "Upload sketch", photo)
    expect(page.locator(".problem")).to_contain_text("looks like a photograph")
    assert np.array_equal(sketch(page), opening)
    choose(page, "Start from a photo", photo)
    expect(undo).to_be_enabled()
    assert (sketch(page) == opening).mean() > 0.3
    undo.click()

    draw_labels(opening[:, ::-1]).save(tmp_path / "mine.png")
    choose(page, "Upload sketch", tmp_path / "mine.png")
    expect(undo).to_be_enabled()
    assert np.array_equal(sketch(page), opening[:, ::-1])

    press(page, "Send to Other")
    expect(page.get_by_role("tab", name="Other")).to_have_attribute("aria-selected", "true")
    page.wait_for_function("[...document.querySelectorAll('#other img')].some(image => image.naturalWidth > 448)")
    press(page, "Send to Paint")
    expect(page.locator(".sketch")).to_be_visible()
    assert 0.3 < (sketch(page) == opening[:, ::-1]).mean() < 1


def test_the_endpoints_match_the_library(address, tmp_path):
    client, scene = Client(address, download_files=tmp_path), list_examples("sketches")[0].path
    painter = Painter.from_pretrained()
    assert painter.brushes == BRUSHES
    for options in ({}, {"seed": 4, "mood": "winter", "colours": {"sky": "pink", "path": "red"}, "scale": 1}):
        result = client.predict(handle_file(scene), **options, api_name="/paint")
        assert alike(load_image(result), painter.paint(scene, **options))
    assert SKY in read_sketch(client.predict(handle_file(result), api_name="/blobify"), BRUSHES)
    with pytest.raises(AppError, match="looks like a photograph"):
        client.predict(handle_file(result), api_name="/paint")
