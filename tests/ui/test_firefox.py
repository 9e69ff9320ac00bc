"""A smoke test of every tab in Firefox, inside a Space's frame. Playwright cannot drive a stock Firefox."""

import shutil
import subprocess
import time

import httpx
import pytest

from botross.ui.build import TABS

pytestmark = pytest.mark.skipif(not shutil.which("geckodriver"), reason="needs geckodriver and Firefox on the PATH")


@pytest.fixture
def firefox():
    """`firefox(command, **parameters)` posts a WebDriver command and returns its value."""
    with subprocess.Popen(["geckodriver", "--port", "0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            address = next(line for line in driver.stdout if "Listening on" in line).split()[-1]
            with httpx.Client(base_url=f"http://{address}/session", timeout=120, trust_env=False) as http:
                capabilities = {"alwaysMatch": {"moz:firefoxOptions": {"args": ["-headless"]}}}
                session = http.post(f"http://{address}/session", json={"capabilities": capabilities}).json()["value"]

                def command(name, **parameters):
                    reply = http.post(f"{session['sessionId']}/{name}", json=parameters)
                    assert reply.is_success, reply.text
                    return reply.json()["value"]

                yield command
                http.delete(session["sessionId"])
        finally:
            driver.terminate()


def test_every_tab_works(serve, space, firefox):
    def wait_for(expression):
        script = f"const $ = (selector) => document.querySelector(selector); return {expression}"
        for _ in range(1200):
            if value := firefox("execute/sync", script=script, args=[]):
                return value
            time.sleep(0.1)
        pytest.fail(f"Never true: {expression}")

    def click(selector):
        (element,) = wait_for(f"$('{selector}')").values()
        firefox(f"element/{element}/click")

    firefox("url", url=space(serve(*TABS)))
    firefox("frame", id=0)
    wait_for("$('[data-stage=full]') && document.documentElement.hasAttribute('data-gradio-cover')")
    click("[data-action=clear]")
    click("[data-value=mountain]")
    pad = wait_for("$('.sketch')")
    start, *ridge = [
        {"type": "pointerMove", "origin": pad, "x": x, "y": y} for x, y in [(-120, 10), (0, -100), (120, 10)]
    ]
    steps = [start, {"type": "pointerDown", "button": 0}, *ridge, {"type": "pointerUp", "button": 0}]
    firefox("actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])
    wait_for("$('.sketch').getContext('2d').getImageData(224, 160, 1, 1).data.join() === '116,104,180,255'")
    wait_for("$('.sharp').naturalWidth === 4 * 448")

    click("[role=tab][data-tab-id=style]")
    wait_for("$('#style-result img')?.naturalWidth")
    click("[role=tab][data-tab-id=explore]")
    wait_for("$('#explore .themes li')")
    click("[role=tab][data-tab-id=collage]")
    wait_for("$('#collage .sources button')")
    wait_for("$('#banner').hidden && !$('.toast-body.error')")
