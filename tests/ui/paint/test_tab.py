"""The Paint tab in Chromium, with the bundled painter."""

import base64
import json
import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from botross import Painter
from botross.core.brushes import BRUSH_IDS, BRUSHES, draw_labels
from botross.core.images import load_image
from botross.data.examples import list_examples
from botross.sketches.blanks import empty_landscape
from botross.sketches.reading import read_sketch
from botross.ui.paint.pad_messages import pack_sketch
from botross.ui.paint.pad_server import LONG_LINE, SHORT_LINE
from botross.ui.self_painted import OPENING_PICTURE
from botross.ui.server.scheduler import Scheduler
from botross.ui.shared.picture_input import picture_input
from botross.ui.shared.studio import Studio
from tests.ui.waiting import wait_until

SKY, GRASS, MOUNTAIN, PINE, CABIN, LAKE = map(BRUSH_IDS.get, ("sky", "grass", "mountain", "pine", "cabin", "lake"))
RELEASED_IDS = (3, 201, 17, 205, 203, 204, 206, 5, 18, 10, 14, 53, 202, 26, 22, 61, 114, 27)
"""The brushes of version 0.1.0, by which it stored the visitor's work."""
SHARE_SHEET = "shared = []; navigator.canShare = () => true; navigator.share = async (it) => shared.push(...it.files)"
"""Chromium has none on Linux."""
SEEDED_RANDOM = "{ let state = 12345; Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647 }"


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
    """What the pad shows once the server has answered."""
    expect(page.locator(".painting")).to_have_attribute("data-stage", "full")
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


def stroke(page, start, *points):
    page.mouse.move(**place(page, *start))
    page.mouse.down()
    for point in points:
        page.mouse.move(**place(page, *point))
    page.mouse.up()


def download(page, name):
    with page.expect_download() as event:
        press(page, name)
    return load_image(event.value.path())


def choose(page, name, file):
    with getattr(page, "page", page).expect_file_chooser() as event:  # A frame's events are its page's.
        press(page, name)
    event.value.set_files(file)


def test_draw_change_brush_change_tab_undo_reload_and_download(address, open_page):
    page = open_page(address)
    opening, before = sketch(page), painting(page)
    assert before.std() > 10

    press(page, "Exact")
    stroke(page, (0.1, 0.1), (0.15, 0.2))
    first = sketch(page)
    assert first[50, 56] == PINE
    assert (first != opening).sum() < 1000
    change = np.abs(painting(page) - before).mean(axis=2)
    assert change[40:60, 50:60].mean() > 10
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
    expect(page.locator(".sharp")).to_have_js_property("naturalWidth", 4 * 448)
    enlarged = download(page, "Download painting")
    assert enlarged.size == (4 * 448, 4 * 336)
    assert np.abs(np.array(enlarged.resize((448, 336))) - shown).mean() < 8


def test_strokes_become_things_and_none_is_lost_with_the_connection(address, relay, open_page):
    line = relay(address)
    page = open_page(line.address)
    press(page, "Clear")
    assert np.array_equal(sketch(page), empty_landscape((448, 336), BRUSHES))
    press(page, "mountain")
    stroke(page, (0.1, 0.55), (0.4, 0.15), (0.7, 0.55))
    mountain = sketch(page)
    assert mountain[140, 180] == MOUNTAIN

    line.cut()
    press(page, "cabin")
    stroke(page, (0.7, 0.7), (0.7, 0.9), (0.9, 0.9), (0.9, 0.7))
    stroke(page, (0.68, 0.72), (0.8, 0.58), (0.92, 0.72))
    press(page, "Night")
    expect(page.locator("#banner")).to_contain_text("No connection")
    line.restore()
    assert (sketch(page)[140, 180], sketch(page)[260, 358]) == (MOUNTAIN, CABIN)
    expect(page.locator("#banner")).to_be_hidden()
    for _ in range(3):
        press(page, "Undo")
    assert np.array_equal(sketch(page), mountain)

    press(page, "Exact")
    stroke(page, (0.001, 0.85), (0.999, 0.85))
    press(page, "lake")
    press(page, "Fill")
    page.mouse.click(**place(page, 0.5, 0.97))
    assert sketch(page)[[260, 286, 320], 100].tolist() == [GRASS, CABIN, LAKE]

    filled = sketch(page)
    press(page, "pine")
    page.locator(".sketch").focus()
    for key in ("e", "ArrowLeft", "Shift+ArrowUp"):
        page.keyboard.press(key)
    page.keyboard.down("Shift")
    for _ in range(3):
        page.keyboard.press("ArrowUp")
    page.keyboard.up("Shift")
    assert sketch(page)[296, 216] == PINE
    press(page, "Undo")
    press(page, "Undo")
    assert np.array_equal(sketch(page), filled)

    for name, shape in [("Wide", (272, 544)), ("Tall", (448, 336))]:
        press(page, name)
        assert sketch(page).shape == shape
        assert painting(page).shape[:2] == pytest.approx(shape, rel=0.01)


def test_a_failed_first_request_and_a_hung_server_are_shown_and_tried_again(address, open_page):
    page = open_page(address)
    page.clock.install()
    for action in ("paint", "moods"):
        page.route(f"**/pad/{action}", lambda route: route.abort(), times=1)
    page.reload()
    expect(page.locator("[data-value=night] .dot")).to_have_css("background-image", re.compile("gradient"))
    before, status, banner = painting(page), page.locator(".status"), page.locator("#banner")

    def hang_after(name):
        page.route("**/pad/paint", lambda route: None, times=1)
        with page.expect_request("**/pad/paint"):
            press(page, name)
        expect(status).to_contain_text("Painting")

    hang_after("Pick from four")
    page.clock.fast_forward(16_000)
    expect(page.get_by_label("Take 4")).to_have_css("background-image", re.compile("url"))

    hang_after("Night")
    with page.expect_download() as saved:
        press(page, "Download painting")
        page.route("**/pad/paint", lambda route: route.abort())
        page.clock.fast_forward(16_000)
        expect(banner).to_contain_text("No connection")
        page.clock.fast_forward(60_000)
        assert banner.is_visible()
        page.unroute("**/pad/paint")
    assert painting(page).mean() < before.mean() - 20
    assert np.abs(np.array(load_image(saved.value.path()).resize((448, 336))) - painting(page)).mean() < 8
    expect(banner).to_be_hidden()


@pytest.mark.parametrize("waiting", [SHORT_LINE, LONG_LINE])
def test_a_crowded_server_sends_a_draft_and_then_the_full_picture(address, open_page, monkeypatch, waiting):
    page, held = open_page(address), []
    press(page, "Night")
    full = painting(page)
    press(page, "Undo")
    painting(page)
    monkeypatch.setattr(Scheduler, "count_waiting", lambda *_: waiting)
    page.route("**/pad/full", lambda route: held.append(route), times=1)
    press(page, "Redo")
    wait_until(page, lambda: held)
    expect(page.locator(".painting")).to_have_attribute("data-stage", "draft")
    assert 1 < np.abs(pixels(page, ".painting") - full).mean() < 35
    held[0].fulfill(status=429)
    assert alike(painting(page), full)


def test_a_phone_in_a_spaces_frame_shows_it_all_and_draws_by_touch(address, open_page, tmp_path):
    frame = open_page(address, phone=True, dark=True, framed=True)
    frame.wait_for_function("innerHeight === 664 - 50")
    for selector in (".sketch", ".painting", ".brushes"):
        expect(frame.locator(selector)).to_be_in_viewport(ratio=0.99)
    press(frame, "Clear")
    empty, fingers = sketch(frame), frame.page.context.new_cdp_session(frame.page)

    def touch(*steps):
        for kind, *points in (*steps, ["End"]):
            touches = [place(frame, *point) | {"id": finger} for finger, point in enumerate(points)]
            fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})

    touch(("Start", (0.5, 0.9)), ("Move", (0.5, 0.5)), ("Move", (0.5, 0.1)))
    assert (sketch(frame)[60:260, 224] == PINE).all()
    assert (sketch(frame)[220] == PINE).sum() > 40
    press(frame, "Undo")
    touch(("Start", (0.3, 0.5)), ("Start", (0.3, 0.5), (0.7, 0.5)), ("Move", (0.32, 0.5), (0.68, 0.5)))
    assert np.array_equal(sketch(frame), empty)

    frame.get_by_role("button", name="Tall").scroll_into_view_if_needed()
    expect(frame.locator(".painting")).to_be_in_viewport(ratio=0.99)
    assert frame.locator(".painting-holder").bounding_box()["width"] == 390, "it hides what scrolls under it"
    Image.open(OPENING_PICTURE).resize((300, 400)).save(tmp_path / "portrait.jpg")
    choose(frame, "Upload a picture", tmp_path / "portrait.jpg")
    expect(frame.locator(".hint")).to_contain_text("This is a guess")
    for selector in (".sketch", ".painting"):
        expect(frame.locator(selector)).to_be_in_viewport(ratio=0.99)
    assert frame.locator(".sketch").bounding_box()["width"] > 240
    frame.page.set_viewport_size({"width": 320, "height": 664})
    overflowing = "button => button.scrollWidth > button.clientWidth || button.getBoundingClientRect().right > 320"
    assert not frame.locator(".side button:visible").evaluate_all(f"all => all.filter({overflowing}).length")


def test_a_released_versions_work_opens_and_an_idle_page_overwrites_nothing(address, open_page):
    labels = np.full((336, 464), SKY, np.uint8)
    labels[200:] = LAKE
    palette = [[[0.1, 0.1, 0.1], [0.2, 0.2, 0.2]]] * len(RELEASED_IDS)
    look = {"seed": 5, "mood": "winter", "picture": None, "colours": {"sky": "#ff2000"}, "palette": palette}
    key = "-".join(map(str, ["botross-paint", *RELEASED_IDS]))
    idle = open_page(address)
    painting(idle)
    idle.evaluate(
        "item => localStorage.setItem(...item)", [key, json.dumps({"sketch": pack_sketch(labels), "look": look})]
    )
    idle.reload()
    assert np.array_equal(sketch(idle), labels)
    assert painting(idle)[220:].mean() < 70
    assert painting(idle)[:150, :, 0].mean() > 180
    assert download(idle, "Download sketch").size == (464, 336)

    busy = idle.context.new_page()
    busy.goto(address)
    stroke(busy, (0.5, 0.2), (0.5, 0.7))
    drawn = sketch(busy)
    busy.close()
    idle.reload()
    assert np.array_equal(sketch(idle), drawn)
    assert PINE in drawn


def test_moods_colours_and_takes(address, open_page, tmp_path):
    page = open_page(address, script=SEEDED_RANDOM)
    press(page, "Clear")
    first = painting(page)
    press(page, "Clear")
    assert not alike(painting(page), first)
    press(page, "snow")
    stroke(page, (0.05, 0.7), (0.95, 0.7))  # The colours hold still, though Auto would now choose others.
    labels, before = sketch(page), painting(page)
    press(page, "Night")
    assert painting(page).mean() < before.mean() - 20
    press(page, "Clear")
    night = painting(page)
    press(page, "Clear")
    assert alike(painting(page), night)
    for _ in range(3):
        press(page, "Undo")

    press(page, "sky")
    page.get_by_label("Colour of sky…").fill("#ff2000")
    reset = page.get_by_role("button", name="Reset the colour of sky")
    expect(reset).to_be_visible()
    red, _, blue = painting(page)[labels == SKY].mean(axis=0)
    assert red > blue + 60
    reset.click()
    expect(reset).to_be_hidden()
    assert alike(painting(page), before)

    press(page, "Pick from four")
    press(page, "Take 3")
    assert np.abs(painting(page) - before).mean() > 2

    Image.new("RGB", (60, 40), "#c04010").save(tmp_path / "rust.png")
    choose(page, "Mood of a picture…", tmp_path / "rust.png")
    expect(page.locator(".mood-picture")).to_be_visible()
    red, _, blue = painting(page).mean(axis=(0, 1))
    assert red > blue + 20
    assert np.array_equal(sketch(page), labels)


def test_ways_to_start(address, open_page, tmp_path):
    page = open_page(address)
    undo, hint = page.get_by_role("button", name="Undo"), page.locator(".hint")
    opening = sketch(page)
    Image.fromarray(painting(page).astype(np.uint8)).save(photo := tmp_path / "<b>photo.jpg")
    drawing = Image.new("RGB", (448, 336), "white")
    ImageDraw.Draw(drawing).line([(20, 220), (200, 60), (420, 220)], "grey", 5)
    drawing.save(tmp_path / "drawing.png")
    for file, is_right in [
        (photo, lambda labels: (labels == opening).mean() > 0.3),
        (tmp_path / "drawing.png", lambda labels: labels[150, 200] == MOUNTAIN),
    ]:
        choose(page, "Upload a picture", file)
        expect(undo).to_be_enabled()
        expect(hint).to_contain_text("This is a guess")
        assert is_right(sketch(page))
        undo.click()

    held = []
    page.route("**/upload*", lambda route: held.append(route), times=1)
    choose(page, "Upload a picture", photo)
    for name in ("Surprise me", list_examples("sketches")[1].title):
        press(page, name)
        expect(undo).to_be_enabled()
        assert (sketch(page) != opening).mean() > 0.1
        undo.click()
    held[0].continue_()
    expect(page.locator(".status")).to_be_empty()
    expect(undo).to_be_disabled()

    draw_labels(opening[:, ::-1]).save(tmp_path / "mine.png")
    choose(page, "Upload a picture", tmp_path / "mine.png")
    expect(undo).to_be_enabled()
    expect(hint).to_be_empty()
    assert np.array_equal(sketch(page), opening[:, ::-1])

    press(page, "Send to Other")
    expect(page.get_by_role("tab", name="Other")).to_have_attribute("aria-selected", "true")
    page.wait_for_function("[...document.querySelectorAll('#other img')].some(image => image.naturalWidth > 448)")
    press(page, "Send to Paint")
    expect(page.locator(".sketch")).to_be_visible()
    assert 0.3 < (sketch(page) == opening[:, ::-1]).mean() < 1


def test_the_replay_plays_and_saves_and_a_phone_shares_it_and_the_painting(address, open_page, monkeypatch):
    monkeypatch.setattr("botross.painting.replay.clip.FRAMES", 12)
    page = open_page(address, phone=True, script=SHARE_SHEET)
    press(page, "Clear")
    press(page, "Share")
    assert page.wait_for_function("shared[0] && createImageBitmap(shared[0]).then(it => it.width)").json_value() == 1792
    press(page, "Watch it being painted")
    page.wait_for_function("document.querySelector('.replay video').currentTime > 0")
    with page.expect_download() as event:
        press(page, "Save the clip")
    assert event.value.path().read_bytes()[4:8] == b"ftyp"
    press(page, "Share the clip")
    page.wait_for_function("shared[1]?.type === 'video/mp4'")
    page.keyboard.press("Escape")
    expect(page.locator(".replay")).to_be_hidden()


def test_the_endpoints_match_the_library(address, tmp_path, monkeypatch):
    client, scene = Client(address, download_files=tmp_path), list_examples("sketches")[0].path
    painter = Painter.from_pretrained()
    assert painter.brushes == Studio([]).brushes
    for options in ({}, {"seed": 4, "mood": "winter", "colours": {"sky": "pink", "path": "red"}, "scale": 1}):
        result = client.predict(handle_file(scene), **options, api_name="/paint")
        assert alike(load_image(result), painter.paint(scene, **options))
    assert SKY in read_sketch(client.predict(handle_file(result), api_name="/blobify"), BRUSHES)
    monkeypatch.setattr("botross.painting.replay.clip.FRAMES", 12)
    with Image.open(client.predict(handle_file(scene), **options, format="webp", api_name="/make_replay")) as clip:
        clip.seek(clip.n_frames - 1)
        assert np.abs(np.array(clip.convert("RGB"), float) - load_image(result)).mean() < 5
    with pytest.raises(AppError, match="looks like a photograph"):
        client.predict(handle_file(result), api_name="/paint")
