"""What keeps a visitor's work in every tab, tried with a small tab of its own."""

import queue
import sys
import time
from types import SimpleNamespace

import gradio as gr
import pytest
from PIL import Image
from playwright.sync_api import expect

from botross.core.images import load_image
from botross.ui.server import resuming
from botross.ui.server.jobs import job, progress
from botross.ui.server.uploads import delete_old_files, saved_picture
from botross.ui.shared.picture_input import picture_input
from tests.ui.waiting import wait_for_copies, wait_until

words, runs = queue.Queue(), []


@job
def recite():
    """Shows the words that the test gives, up to a None."""
    runs.append("running")
    said = ""
    try:
        while True:
            while words.empty():
                progress("Listening", 2, 1000)
                time.sleep(0.01)
            if (word := words.get()) is None:
                return
            yield (said := said + word)
    finally:
        runs[-1] = "ended"


def build(studio):
    photo, log, download = picture_input("Photo").box, gr.Textbox(label="Log"), gr.DownloadButton("Download")
    gr.Button("Measure").click(lambda file: str(load_image(file).size), photo, log)
    gr.Button("Make").click(
        lambda: (saved_picture(Image.new("RGB", (7, 5)), "made.png"), "made"), None, [download, log]
    )
    reciting = gr.Button("Recite").click(recite, None, log)
    gr.Button("Stop").click(None, cancels=reciting)
    with gr.Tabs():
        gr.Tab("Seen")
        with gr.Tab("Unseen"):
            gr.Image(Image.new("RGB", (9, 3)), elem_id="opening")
    gr.HTML("<p style='height: 2000px'></p>")


@pytest.fixture
def address(serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "botross.ui.small.tab", SimpleNamespace(build=build))
    runs.clear()
    return serve("small")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_job_goes_on_through_a_cut_and_ends_if_its_visitor_stays_away(address, relay, open_page, monkeypatch):
    line = relay(address)
    page = open_page(line.address)
    log, banner = page.get_by_label("Log"), page.locator("#banner")
    expect(log).to_be_visible()
    expect(page.get_by_role("button", name="Recite")).to_be_visible()
    line.cut()
    press(page, "Recite")
    expect(banner).to_contain_text("No connection")
    line.restore()
    words.put("a")
    expect(log).to_have_value("a")
    expect(banner).to_be_hidden()

    line.cut()
    words.put("b")
    expect(banner).to_be_visible()
    line.restore()
    words.put("c")
    expect(log).to_have_value("abc")
    assert runs == ["running"]

    monkeypatch.setattr(resuming, "GRACE_SECONDS", 0)
    line.cut()
    wait_until(page, lambda: runs == ["ended"])
    line.restore()
    expect(page.locator(".toast-body")).to_contain_text("lost for too long")
    expect(log).to_have_value("abc")

    monkeypatch.setattr(resuming, "GRACE_SECONDS", 600)
    press(page, "Recite")
    words.put("d")
    expect(log).to_have_value("d")
    page.goto("about:blank")
    wait_until(page, lambda: runs == ["ended", "ended"])


def test_expired_files_still_work_and_a_job_stops_however_early(address, open_page, tmp_path):
    page = open_page(address)
    for size in [(20, 10), (40, 30)]:
        Image.new("RGB", size).save(tmp_path / "my 100% photo.png")
        with page.expect_file_chooser() as chooser:
            page.get_by_text("Click to Upload").click() if size == (20, 10) else press(page, "Upload")
        chooser.value.set_files(tmp_path / "my 100% photo.png")
        expect(page.locator(".picture-input img")).to_have_js_property("naturalWidth", size[0])
    press(page, "Make")
    expect(page.get_by_label("Log")).to_have_value("made")
    wait_for_copies(page, "made.png", "image.webp")

    delete_old_files(-1, kept=())  # As after a restart, the picture that the page opened with is gone too.
    page.get_by_role("tab", name="Unseen").click()
    expect(page.locator("#opening img")).to_have_js_property("naturalWidth", 9)
    press(page, "Measure")
    expect(page.get_by_label("Log")).to_have_value("(40, 30)")
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    page.get_by_text("Download", exact=True).dblclick()

    held = []
    page.route("**/queue/join*", lambda route: held.append(route), times=1)
    press(page, "Recite")
    wait_until(page, lambda: held)
    press(page, "Stop")
    response = held[0].fetch()
    wait_until(page, lambda: runs == ["running"])
    held[0].fulfill(response=response)
    wait_until(page, lambda: runs == ["ended"])
    assert [(each.suggested_filename, load_image(each.path()).size) for each in downloads] == [("made.png", (7, 5))]


def test_a_spaces_frame_is_as_tall_as_the_screen_and_scrolls_inside(address, open_page):
    frame = open_page(address, phone=True, framed=True)
    frame.wait_for_function("innerHeight === 664 - 50")
    frame.page.mouse.move(200, 400)
    frame.page.mouse.wheel(0, 5000)
    expect(frame.locator("#notice")).to_be_in_viewport()
    assert frame.page.evaluate("[scrollY, document.documentElement.scrollHeight]") == [0, 664]
