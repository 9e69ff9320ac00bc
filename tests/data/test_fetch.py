import hashlib
import os
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from botross.cli.main import main
from botross.core.errors import BotRossError
from botross.data import fetch
from botross.data.split import TEST_SPLIT

CONTENTS = {f"paintings/painting{n}.png": bytes([n]) * 3000 for n in range(12)} | {"label-ids.csv": b"Id,class\n"}
FILES = tuple(fetch.DataFile(name, len(data), hashlib.sha256(data).hexdigest()) for name, data in CONTENTS.items())
TROUBLED = "paintings/painting5.png"


class Origin(BaseHTTPRequestHandler):
    """Serves CONTENTS at their pinned paths. The server's `faults` befall the next requests for TROUBLED."""

    def do_GET(self):
        name = next(file.name for file in FILES if file.url.endswith(self.path))
        self.server.asked.append(name)
        fault = self.server.faults.pop(0) if name == TROUBLED and self.server.faults else None
        if isinstance(fault, int):
            return self.send_error(fault)
        if isinstance(fault, dict):
            self.send_response(429)
            self.send_header("Retry-After", fault["wait"])
            return self.end_headers()
        content = CONTENTS[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write({None: content, "other": b"x" * len(content)}.get(fault, content[:1000]))
        if callable(fault):
            fault()
        return None

    def log_message(self, *_):
        pass


@pytest.fixture
def origin(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Origin) as server:
        server.asked, server.faults = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("BOTROSS_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("BOTROSS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(fetch, "data_files", lambda: FILES)
        yield server
        server.shutdown()


def cached():
    folder = fetch.data_folder()
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_checksum_list_covers_the_public_data_at_pinned_addresses(monkeypatch):
    monkeypatch.delenv("BOTROSS_DATA_MIRROR", raising=False)
    urls = {file.name: file.url for file in fetch.data_files()}
    counts = [sum(name.startswith(top) for name in urls) for top in ("paintings/", "labels/", "styles/", "photos/")]
    assert counts == [403, 235, 3, 2]
    assert len(TEST_SPLIT) == 29
    assert all(f"labels/{name}" in urls and f"paintings/{name}" in urls for name in TEST_SPLIT)
    labels = "https://raw.githubusercontent.com/laurawilsonri/bot-ross/c76836e3cf4649e2649f5984e745ce8021716e00/data"
    assert urls["labels/painting13.png"] == f"{labels}/train/labels/painting13.png"
    assert urls["label-ids.csv"] == f"{labels}/labels.csv"


def test_fetch_downloads_everything_once_and_reports_progress(origin):
    assert not fetch.is_fetched()
    steps = []
    fetch.fetch_data(progress=lambda *step: steps.append(step))
    fetch.fetch_data()
    assert fetch.is_fetched()
    assert cached() == CONTENTS
    assert sorted(origin.asked) == sorted(CONTENTS)
    assert steps == [(done, 13) for done in range(14)]


def test_damaged_files_are_fetched_again_and_scraps_removed(origin):
    folder = fetch.fetch_data()
    (folder / TROUBLED).write_bytes(b"cut")
    (folder / "label-ids.csv").write_bytes(b"Id;class\n")
    (folder / "paintings/.partial-0.png").write_bytes(b"scrap")
    assert not fetch.is_fetched()
    origin.asked.clear()
    fetch.fetch_data()
    assert cached() == CONTENTS
    assert sorted(origin.asked) == ["label-ids.csv", TROUBLED]


def test_passing_faults_are_retried(origin):
    origin.faults = ["cut", 503]
    fetch.fetch_data()
    assert cached() == CONTENTS


def test_a_rate_limit_is_waited_out_unless_that_takes_hours(origin, monkeypatch):
    waits = []
    monkeypatch.setattr(fetch, "Event", lambda: SimpleNamespace(wait=waits.append, set=lambda: None))
    origin.faults = [{"wait": "86400"}]
    with pytest.raises(BotRossError, match=r"429 .* 86400 seconds"):
        fetch.fetch_data()
    origin.faults = [429, {"wait": "7"}, {"wait": formatdate(time.time() + 900, usegmt=True)}, {"wait": "0"}]
    fetch.fetch_data()
    assert waits == [2, 7, pytest.approx(900, abs=100), 0]
    assert cached() == CONTENTS


@pytest.mark.parametrize(
    ("fault", "cause"), [("cut", "connection failed"), ("other", "checksum"), (404, "404"), (503, "503")]
)
def test_a_lasting_fault_is_named_and_leaves_only_good_files(origin, fault, cause):
    origin.faults = [fault] * 3
    with pytest.raises(BotRossError, match=f"painting5.png: .*{cause}"):
        fetch.fetch_data()
    assert TROUBLED not in cached()
    assert cached().items() <= CONTENTS.items()


def test_a_fetch_killed_in_mid_file_resumes(origin):
    script = (
        f"from botross.data import fetch; from botross.data.fetch import DataFile; fetch.data_files = lambda: {FILES}"
    )
    script += "; fetch.CONNECTIONS = 1; fetch.fetch_data()"
    origin.faults = [lambda: process.kill()]
    process = subprocess.Popen([sys.executable, "-c", script], env=os.environ)
    assert process.wait(60) != 0
    kept = cached()
    assert sorted(kept) == [f"paintings/painting{n}.png" for n in range(5)]
    origin.asked.clear()
    fetch.fetch_data()
    assert cached() == CONTENTS
    assert set(origin.asked) == CONTENTS.keys() - kept.keys()


def test_import_from_a_folder_keeps_the_good_files_and_names_the_rest(origin, tmp_path, capsys):
    source = tmp_path / "copy"
    (source / "paintings").mkdir(parents=True)
    for name, content in (CONTENTS | {TROUBLED: b"edited"}).items():
        (source / name).write_bytes(content)
    with pytest.raises(SystemExit, match=r"1 of 13 files .*painting5\.png"):
        main(["data", "fetch", "--from", str(source)])
    assert len(cached()) == 12
    (source / TROUBLED).write_bytes(CONTENTS[TROUBLED])
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["data", "fetch", "--from", str(source)])
    assert capsys.readouterr().out.strip() == str(fetch.data_folder())
    assert cached() == CONTENTS
    assert origin.asked == []
    with pytest.raises(BotRossError, match="nowhere: is not a folder"):
        fetch.fetch_data(tmp_path / "nowhere")
