"""What the server offers, refuses and lets go of. Every path and address here is the test's own."""

import inspect
import json
import os
import sys
import threading
import time
from types import SimpleNamespace

import gradio as gr
import httpx
import pytest
from PIL import Image

import botross
from botross.ui.server import limits
from botross.ui.server.jobs import job, progress
from botross.ui.server.uploads import delete_old_files, download_path, upload_folder
from tests.core.test_images import encoded, png_claiming

TABS = ("paint", "style", "explore", "collage", "endless")
started, ended = threading.Event(), threading.Event()


def build_endless(studio):
    @job
    def endless():
        started.set()
        try:
            while True:
                progress("Working", 0, 1)
                time.sleep(0.01)
        finally:
            ended.set()

    studio.receive(gr.Image())
    gr.Button().click(endless, api_name="endless", concurrency_id=limits.STYLE_QUEUE)


@pytest.fixture(scope="module")
def http(serve):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "botross.ui.endless.tab", SimpleNamespace(build=build_endless))
        with httpx.Client(base_url=f"{serve(*TABS)}gradio_api", timeout=60) as client:
            yield client


@pytest.fixture(scope="module")
def config(http):
    return http.get(http.base_url.join("/config")).json()


@pytest.fixture(scope="module")
def file_inputs(config):
    """`(event, data)` for every input of every event that takes a file, with `data(file)` giving it just that one."""
    components = {each["id"]: each for each in config["components"]}

    def filler(event, chosen):
        def data(file):
            given = [file] if components[chosen]["props"].get("file_count") == "multiple" else file
            return [given if each == chosen else components[each]["props"].get("value") for each in event["inputs"]]

        return data

    return [
        (event, filler(event, each))
        for event in config["dependencies"]
        for each in event["inputs"]
        if event["backend_fn"] and components[each]["type"] in ("image", "file", "downloadbutton")
    ]


def join(http, event, data, session):
    return http.post("/queue/join", json={"fn_index": event["id"], "data": data, "session_hash": session})


def outcome(http, event, data):
    join(http, event, data, "asker").raise_for_status()
    lines = http.get("/queue/data", params={"session_hash": "asker"}).text.split("\n\n")
    return next(json.loads(line[6:]) for line in lines if "process_completed" in line)["output"]


def upload(http, contents):
    (path,) = http.post("/upload", files={"files": ("mine.png", contents)}).json()
    return as_file(path)


def as_file(path):
    return {"path": str(path), "meta": {"_type": "gradio.FileData"}}


def ask_pad(http, action, request):
    return http.post(f"/pad/{action}", json=request).json()


@pytest.mark.parametrize("name", ["paint", *filter(str.islower, botross.__all__)])
def test_an_endpoint_has_its_functions_names_and_defaults(http, name):
    function = botross.Painter.paint if name == "paint" else getattr(botross, name)
    declared = inspect.signature(function).parameters.values()
    expected = {each.name: None if each.default is each.empty else each.default for each in declared}
    listed = http.get("/info").json()["named_endpoints"][f"/{name}"]["parameters"]
    offered = {each["parameter_name"]: each["parameter_default"] for each in listed}
    for only_one_side in ("self", "painter", "device", "progress", "mood_from", "palette", "format"):
        expected.pop(only_one_side, None)
        offered.pop(only_one_side, None)
    assert offered == expected


def test_no_input_takes_a_path_on_the_server(http, config, file_inputs, tmp_path):
    Image.new("RGB", (64, 64)).save(private := tmp_path / "private.png")
    roundabout = upload_folder() / os.path.relpath(private, upload_folder())
    assert len(file_inputs) > 20
    for event, data in file_inputs:
        assert "not uploaded here" in outcome(http, event, data({"path": str(private)}))["error"]
    event, data = file_inputs[0]
    for named in (private, roundabout, http.base_url.join("/favicon.ico")):
        assert "not uploaded here" in outcome(http, event, data(as_file(named)))["error"]
        assert http.get(f"/file={named}").status_code in (403, 404)
        for action in ("read-start", "read-mood"):
            assert "not uploaded here" in ask_pad(http, action, str(named))["error"]


def test_too_many_pixels_are_refused_from_the_header_alone(http, config):
    huge, small = (upload(http, file) for file in (png_claiming(11_000), encoded(Image.new("RGB", (8, 8), "skyblue"))))
    calls = [
        *(("paint", data) for data in ([huge, 0, "auto", None, None, 1], [small, 0, "auto", huge, None, 1])),
        ("blobify", [huge]),
        ("style_distance", [huge, small]),
        ("search", [huge, [small], 1]),
        *(("stylize", [a, [b], 64, 1, 1, False, 1, "fast", 0, None, c]) for a, b, c in in_each_place(huge, small)),
        ("find_themes", [[huge], None, None, "pixels", None, 0]),
        *(
            ("make_collage", [[a], "", 0, "shapes", "random", "large", "hard", b])
            for a, b in [(huge, None), (small, huge)]
        ),
    ]
    events = {event["api_name"]: event for event in config["dependencies"]}
    errors = [outcome(http, events[name], data)["error"] for name, data in calls]
    errors += [ask_pad(http, action, huge["path"])["error"] for action in ("read-start", "read-mood")]
    for error in errors:
        assert "mine.png: is larger than the limit of 120 megapixels" in error
        assert "/" not in error


def in_each_place(odd, usual):
    return [(odd, usual, None), (usual, odd, None), (usual, usual, odd)]


def test_too_many_bytes_or_files_are_refused(http, config, monkeypatch):
    assert http.post("/pad/paint", json="x" * limits.MAX_REQUEST_BYTES).status_code == 413
    assert http.post("/upload", files={"files": ("a.png", bytes(limits.MAX_FILE_BYTES + 1))}).status_code == 413
    (event,) = (each for each in config["dependencies"] if each["api_name"] == "find_themes")
    monkeypatch.setattr("botross.ui.shared.collection_picker.MAX_FILES", 2)
    assert (
        "the limit here is 2" in outcome(http, event, [[upload(http, b"")] * 3, None, None, "pixels", None, 0])["error"]
    )
    (event,) = (each for each in config["dependencies"] if each["api_name"] == "rank_by_taste")
    for tables in ([upload(http, b"")] * (limits.MAX_RATERS + 1), [upload(http, bytes(limits.MAX_RATINGS_BYTES + 1))]):
        assert "ratings: the limit here" in outcome(http, event, [tables, None])["error"]
    monkeypatch.setattr(limits, "MIN_FREE_BYTES", 2**60)
    assert http.post("/upload", files={"files": ("a.png", b"")}).status_code == 503


def test_a_full_line_says_busy_and_a_visitor_who_leaves_frees_their_job(http, config):
    (event,) = (each for each in config["dependencies"] if each["api_name"] == "endless")
    assert http.post("/run/endless", json={"data": []}).status_code == 404
    join(http, event, [], "greedy")
    with http.stream("GET", "/queue/data", params={"session_hash": "greedy"}):
        assert started.wait(30)
        room = limits.QUEUE_CAPACITY[limits.STYLE_QUEUE]
        assert [join(http, event, [], "greedy").status_code for _ in range(room + 1)] == [200] * room + [503]
        assert not ended.is_set()
        started.clear()
    assert ended.wait(30)
    assert not started.wait(0.3)


def test_a_job_cancelled_as_it_leaves_the_queue_does_not_block_the_queue(http, config, monkeypatch):
    (event,) = (each for each in config["dependencies"] if each["api_name"] == "endless")

    def cancel_at_once(queue, *args):
        """Gradio calls this between making a job's task and the task's first step."""
        for task in queue._asyncio_tasks:
            if task.get_name().startswith("hasty"):
                task.cancel()

    monkeypatch.setattr(gr.queueing.Queue, "broadcast_estimations", cancel_at_once)
    for session in ("hasty", "patient"):
        started.clear()
        ended.clear()
        join(http, event, [], session)
        with http.stream("GET", "/queue/data", params={"session_hash": session}):
            assert started.wait(30)
        assert ended.wait(30)


def test_old_files_go_with_their_folders_and_using_one_says_so(http, file_inputs):
    examples = set(upload_folder().iterdir())
    old, new, stray = download_path("old.png"), download_path("new.png"), upload_folder() / "stray"
    for file in (old, new, stray):
        file.parent.mkdir(exist_ok=True)
        file.touch()
    for path in (old, old.parent, new.parent, stray):
        os.utime(path, (0, 0))
    delete_old_files(60, kept=examples)
    assert set(upload_folder().iterdir()) - examples == {new.parent}
    event, data = file_inputs[0]
    assert "old.png: is no longer on the server" in outcome(http, event, data(as_file(old)))["error"]
