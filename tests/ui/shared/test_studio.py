"""The shell, tried with two small tabs of its own."""

import sys
from pathlib import Path
from types import SimpleNamespace

import gradio as gr
import pytest
from PIL import Image
from playwright.sync_api import expect

from botross.core.errors import BotRossError
from botross.core.images import load_image
from botross.ui.build import TABS
from botross.ui.shared.messages import friendly
from botross.ui.shared.picture_input import picture_input


def build_first(studio):
    photo = picture_input("Photo", elem_id="photo").box
    studio.send_buttons(photo, photo)


def build_second(studio):
    inbox, log = picture_input("Inbox").box, gr.Textbox(label="Log")
    studio.receive(inbox)
    studio.arrival(lambda file, text: f"{text or ''}[{file and load_image(file).size}]", [inbox, log], log)


@pytest.fixture
def page(serve, open_page, monkeypatch):
    monkeypatch.setitem(sys.modules, "botross.ui.first.tab", SimpleNamespace(build=build_first))
    monkeypatch.setitem(sys.modules, "botross.ui.second.tab", SimpleNamespace(build=build_second))
    return open_page(serve("first", "second"))


def test_a_tab_works_on_the_first_look_and_on_each_picture_sent(page, tmp_path):
    page.get_by_role("tab", name="Second").click()
    expect(page.get_by_label("Log")).to_have_value("[None]")
    page.get_by_role("tab", name="First").click()
    Image.new("RGB", (40, 30), "red").save(tmp_path / "scan.tiff")
    page.locator("#photo input[type=file]").set_input_files(tmp_path / "scan.tiff")
    page.wait_for_function("document.querySelector('#photo img')?.naturalWidth === 40")
    page.get_by_role("button", name="Send to Second").click()
    expect(page.get_by_label("Log")).to_be_visible()
    expect(page.get_by_label("Log")).to_have_value("[None][(40, 30)]")


def test_a_picture_sent_to_a_tab_never_seen_arrives_once(page, tmp_path):
    Image.new("RGB", (40, 30), "red").save(tmp_path / "photo.png")
    page.locator("#photo input[type=file]").set_input_files(tmp_path / "photo.png")
    page.wait_for_function("document.querySelector('#photo img')?.naturalWidth === 40")
    page.get_by_role("button", name="Send to Second").click()
    expect(page.get_by_label("Log")).not_to_have_value("")
    page.wait_for_timeout(500)
    expect(page.get_by_label("Log")).to_have_value("[(40, 30)]")


def test_every_tab_stays_in_sight_on_narrow_phones(serve, open_page, monkeypatch):
    for name in TABS:
        monkeypatch.setitem(sys.modules, f"botross.ui.{name}.tab", SimpleNamespace(build=lambda studio: None))
    page = open_page(serve(*TABS), phone=True)
    for width in (320, 360, 390):
        page.set_viewport_size({"width": width, "height": 700})
        page.evaluate("document.fonts.ready.then(() => new Promise((done) => setTimeout(done, 200)))")
        tabs = page.get_by_role("tab")
        assert tabs.all_inner_texts() == ["Paint", "Style", "Explore", "Collage"]
        boxes = [each.bounding_box() for each in [page.locator("#masthead header"), *tabs.all()]]
        edges = [round(x) for box in boxes for x in (box["x"], box["x"] + box["width"])]
        assert [0, *edges, width] == sorted([0, *edges, width])


def test_a_bad_upload_is_named_and_dropped(page, tmp_path):
    for name in ("notes.png", "notes.txt"):
        (tmp_path / name).write_text("not a picture")
        page.locator("#photo input[type=file]").set_input_files(tmp_path / name)
        expect(page.locator(".toast-body")).to_contain_text(f"{name}: is not a readable picture")
        expect(page.locator(".toast-body")).not_to_contain_text("/")
        expect(page.locator("#photo img")).to_have_count(0)


def test_a_generators_error_reaches_the_visitor_as_text():
    @friendly
    def steps():
        yield 1
        raise BotRossError("<b>.png: is empty")

    with pytest.raises(gr.Error, match=r"&lt;b&gt;\.png: is empty"):
        list(steps())


@pytest.mark.parametrize(("name", "kind"), [("IMG.HEIC", "application/octet-stream"), ("IMG.jpg", "image/jpeg")])
def test_an_iphone_photo_is_shown_whatever_the_system_calls_it(page, name, kind):
    with page.expect_file_chooser() as chooser:
        page.locator("#photo").get_by_text("Click to Upload").click()
    assert ".heic" in chooser.value.element.get_attribute("accept")
    contents = (Path(__file__).parents[2] / "core" / "quarters.heic").read_bytes()
    chooser.value.set_files({"name": name, "mimeType": kind, "buffer": contents})
    expect(page.locator("#photo img")).to_have_js_property("naturalWidth", 64)
