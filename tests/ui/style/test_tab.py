import time

import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

from botross import style_distance, stylize
from botross.cli.main import main
from botross.style import schedule
from botross.style.transfer import Transfer
from botross.ui.style import tab as style_tab
from botross.ui.style.examples import sample_photos

PHOTO, STYLE = (example.path for example in sample_photos())


@pytest.fixture(autouse=True)
def no_styles_on_offer(monkeypatch):
    monkeypatch.setattr(style_tab, "offered_styles", list)


@pytest.fixture
def steps(monkeypatch):
    """Makes runs long and cheap, and lists the run of every step that the server takes."""
    taken = []

    def counted(transfer, device, steps=Transfer.steps):
        for done in steps(transfer, device):
            taken.append(transfer)
            yield done

    monkeypatch.setattr(schedule, "LADDER", ((32 * 24, 5000),))
    monkeypatch.setattr(Transfer, "steps", counted)
    return taken


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline


def is_idle(steps):
    before = len(steps)
    time.sleep(1.5)
    return len(steps) == before


def test_a_visit_from_arrival_to_leaving(serve, open_page, steps):
    page = open_page(serve("paint", "style"), phone=True)
    page.get_by_role("tab", name="Style").click()
    status, after = page.locator("#style-status"), page.locator("#style-result img").last
    expect(after).to_have_js_property("naturalWidth", Image.open(style_tab.ARRIVAL).width)
    expect(status).to_contain_text("An example")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.locator("#style-style input[type=file]").set_input_files(STYLE)
    expect(page.locator("#style-style img[src*=flower]")).to_be_visible()
    assert not steps, "nothing was asked for yet"
    page.get_by_role("button", name="Paint it").click()
    expect(status).to_contain_text("Painting…")

    page.get_by_role("button", name="Flower").click()
    wait_until(lambda: page.wait_for_timeout(100) or steps[-1] is not steps[0])
    assert steps[-1].photo != steps[0].photo
    expect(status).to_contain_text("Painting…")

    page.get_by_role("button", name="Stop").click()
    wait_until(lambda: is_idle(steps))
    expect(status).to_contain_text("Stopped")
    with page.expect_download() as download:
        page.locator("#style").get_by_text("Download", exact=True).click()
    with Image.open(download.value.path()) as kept:
        assert (download.value.suggested_filename, kept.size) == ("stylized.jpg", (512, 342))

    stopped = steps[-1]
    page.get_by_role("tab", name="Paint").click()
    page.get_by_role("button", name="Send to Style").first.click()
    expect(status).to_contain_text("Painting…")
    assert steps[-1].photo != stopped.photo
    page.close()
    wait_until(lambda: is_idle(steps))


def call(serve, **options):
    client = Client(serve("paint", "style"), verbose=False)
    return client.predict(handle_file(PHOTO), [handle_file(STYLE), handle_file(PHOTO)], api_name="/stylize", **options)


def test_the_endpoint_paints_what_the_function_does(serve):
    options = {"size": 64, "effort": 0.1, "weights": [3, 1], "keep_colours": True}
    with Image.open(call(serve, **options)) as picture:
        assert np.abs(np.asarray(picture, float) - stylize(PHOTO, [STYLE, PHOTO], **options)).mean() < 0.5
    with pytest.raises(AppError, match="one for each style"):
        call(serve, weights=[1])


def test_a_run_cannot_hold_the_queue_for_ever(serve, steps, monkeypatch):
    monkeypatch.setattr(style_tab, "MAX_SECONDS", 0)
    with pytest.raises(AppError, match="stops a run after"):
        call(serve)
    assert len(steps) < 20


def test_the_endpoint_and_the_command_give_the_librarys_distance(serve, capsys):
    expected = pytest.approx(style_distance(PHOTO, STYLE), abs=1e-4)
    client = Client(serve("paint", "style"), verbose=False)
    assert client.predict(handle_file(PHOTO), handle_file(STYLE), api_name="/style_distance") == expected
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["style-distance", str(PHOTO), str(STYLE)])
    assert float(capsys.readouterr().out.split()[-1]) == expected
