import hashlib
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import httpx
import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

from botross import style_distance, stylize
from botross.cli.main import main
from botross.data import fetch
from botross.style.options import StyleOptions
from botross.style.transfer import Transfer
from botross.ui.server.uploads import delete_old_files, upload_folder
from botross.ui.server.zerogpu import MAX_GPU_SECONDS
from botross.ui.style import running
from botross.ui.style.examples import ARRIVAL, ARRIVAL_PHOTO, ARRIVAL_STYLE, sample_photos
from tests.ui.waiting import wait_for_copies, wait_until

PHOTO, STYLE = (example.path for example in sample_photos())


class Runs(list):
    """The runs that the server has begun. Each waits for `may_begin`, and then idles until `may_finish`."""

    def __init__(self):
        self.may_begin, self.may_finish, self.active = Event(), Event(), 0
        self.may_begin.set()


@pytest.fixture
def runs(monkeypatch):
    begun = Runs()

    def previews(run, device, resume):
        begun.append(run)
        begun.active += 1
        try:
            begun.may_begin.wait()
            yield 0.5, run.photo
            while not begun.may_finish.wait(0.3):
                yield 0.5, run.photo
            yield 1.0, run.photo
        finally:
            begun.active -= 1

    monkeypatch.setattr(Transfer, "previews", previews)
    yield begun
    begun.may_begin.set()
    begun.may_finish.set()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback host of the public data, where a sample photo plays The Scream."""
    scream = fetch.DataFile("styles/the_scream.jpg", 0, hashlib.sha256(STYLE.read_bytes()).hexdigest())
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=[0.05]).start()
        monkeypatch.setenv("BOTROSS_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(fetch, "data_files", lambda: (scream,))
        (served := tmp_path / httpx.URL(scream.url).path[1:]).parent.mkdir(parents=True)
        shutil.copy(STYLE, served)
        yield
        server.shutdown()
    shutil.rmtree(fetch.data_folder() / "styles", ignore_errors=True)


def button(page, name):
    return page.locator("#style").get_by_role("button", name=name, exact=True)


def download(page):
    with page.expect_download() as saved:
        page.locator("#style").get_by_text("Download", exact=True).click()
    with Image.open(saved.value.path()) as picture:
        return saved.value.suggested_filename, picture.size


def test_a_visit_with_ones_own_pictures_a_cut_and_a_long_break(serve, open_page, relay, runs, mirror):
    line = relay(serve("paint", "style"))
    page, earlier_files = open_page(line.address, phone=True), set(upload_folder().iterdir())
    page.set_viewport_size({"width": 320, "height": 640})
    page.get_by_role("tab", name="Style").click()
    status, handle = page.locator("#style-status"), page.get_by_role("slider", name="Before and after")
    expect(page.locator("#style-result img").last).to_have_js_property("naturalWidth", Image.open(ARRIVAL).width)
    expect(page.locator(f"#style-photo img[src*='{ARRIVAL_PHOTO.name}']")).to_be_visible()
    expect(page.locator(f"#style-style img[src*='{ARRIVAL_STYLE.name}']")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    handle.press("End")
    expect(handle).to_have_attribute("aria-valuenow", "100")
    handle.press("ArrowLeft")
    expect(handle).to_have_attribute("aria-valuenow", "95")
    assert not runs, "nothing was asked for yet"

    with page.expect_file_chooser() as chooser:
        button(page, "Upload").first.click()
    chooser.value.set_files(PHOTO)
    expect(status).to_contain_text("Painting…")
    button(page, "The Scream").click()
    wait_until(page, lambda: len(runs) == 2)
    assert runs[1].styles[0].size == Image.open(STYLE).size
    expect(status).to_contain_text("Painting…")

    line.cut()
    expect(page.locator("#banner")).to_contain_text("No connection")
    runs.may_finish.set()
    line.restore()
    expect(status).to_contain_text("Done")
    expect(button(page, "Stop")).to_be_disabled()
    assert download(page) == ("stylized.png", (512, 342))

    wait_for_copies(page, "example.png")
    delete_old_files(-1, kept=earlier_files)
    assert download(page) == ("stylized.png", (512, 342))
    page.locator("#style").get_by_text("More options").click()
    page.locator("#style").get_by_label("Seed").clear()
    button(page, "Paint it").click()
    wait_until(page, lambda: len(runs) == 3)
    assert (runs[2].photo, runs[2].options) == (runs[0].photo, StyleOptions())


def test_stop_ends_a_sent_pictures_run_and_claims_only_what_there_is(serve, open_page, runs):
    page = open_page(serve("paint", "style"))
    status = page.locator("#style-status")
    runs.may_begin.clear()
    page.get_by_role("button", name="Send to Style").first.click()
    wait_until(page, lambda: runs)
    button(page, "Stop").click()
    expect(status).to_contain_text("Stopped before there was a picture")
    expect(page.locator("#style-result img")).to_have_count(0)
    runs.may_begin.set()
    wait_until(page, lambda: not runs.active)
    runs.clear()

    button(page, "Paint it").click()
    expect(status).to_contain_text("Painting…")
    button(page, "Stop").click()
    expect(status).to_contain_text("The picture so far is kept")
    assert download(page) == ("stylized.jpg", (512, 384))
    wait_until(page, lambda: not runs.active)
    assert len(runs) == 1

    button(page, "Paint it").click()
    expect(status).to_contain_text("Painting…")
    held = []
    page.route("**/cancel", lambda route: held.append(route), times=1)
    for _ in range(5):  # Now and then Gradio sends no cancellation, which leaves nothing to hold back.
        begun = len(runs)
        button(page, "Paint it").click()
        page.wait_for_timeout(3000)  # Long enough for the next run to begin, which a late cancellation would then end.
        if held:
            break
    with page.expect_request_finished(lambda request: request.url.endswith("/reset")):
        held[0].continue_()
    wait_until(page, lambda: (len(runs), runs.active) == (begun + 1, 1))
    page.goto("about:blank")
    wait_until(page, lambda: not runs.active)


def test_the_picture_on_arrival_is_painted_from_the_two_beside_it():
    quick, shipped = (
        picture.resize((8, 6), Image.Resampling.BOX)
        for picture in (stylize(ARRIVAL_PHOTO, ARRIVAL_STYLE, size=128, effort=0.3), Image.open(ARRIVAL))
    )
    assert np.abs(np.asarray(quick, float) - shipped).mean() < 18, "run python -m botross.ui.style.prepainted"


def test_the_gpu_time_asked_for_grows_with_the_job():
    jobs = [StyleOptions(), StyleOptions(size=2048), StyleOptions(method="paper"), StyleOptions(2048, method="paper")]
    seconds = [running.gpu_seconds(Transfer(PHOTO, STYLE, options)) for options in jobs]
    assert seconds == sorted(set(seconds))
    assert seconds[0] < 10 < seconds[2] < MAX_GPU_SECONDS < seconds[3]


def call(serve, **options):
    client = Client(serve("paint", "style"), verbose=False)
    return client.predict(handle_file(PHOTO), [handle_file(STYLE), handle_file(PHOTO)], api_name="/stylize", **options)


def test_the_endpoint_paints_what_the_function_does(serve):
    options = {"size": 64, "effort": 0.1, "weights": [3, 1], "keep_colours": True, "regions": False}
    with Image.open(call(serve, **options)) as picture:
        assert np.abs(np.asarray(picture, float) - stylize(PHOTO, [STYLE, PHOTO], **options)).mean() < 0.5
    with pytest.raises(AppError, match="one for each style"):
        call(serve, weights=[1])


def test_a_run_cannot_hold_the_queue_for_ever(serve, runs, monkeypatch):
    monkeypatch.setattr(running, "MAX_SECONDS", 0)
    with pytest.raises(AppError, match="stops a run after"):
        call(serve)
    assert (len(runs), runs.active) == (1, 0)


def test_the_endpoint_and_the_command_give_the_librarys_distance(serve, capsys):
    expected = pytest.approx(style_distance(PHOTO, STYLE), abs=1e-4)
    client = Client(serve("paint", "style"), verbose=False)
    assert client.predict(handle_file(PHOTO), handle_file(STYLE), api_name="/style_distance") == expected
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["style-distance", str(PHOTO), str(STYLE)])
    assert float(capsys.readouterr().out.split()[-1]) == expected
