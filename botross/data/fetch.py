"""Bringing the public paintings, label maps and tables into the user's cache."""

import hashlib
import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from threading import Event

import httpx
from filelock import FileLock

from botross.core.errors import BotRossError
from botross.core.files import PARTIAL, cache_folder, written_whole
from botross.core.hub import seconds_to_wait

HOST = "https://raw.githubusercontent.com"
_PAINTINGS = "jwilber/Bob_Ross_Paintings/daf0fa40b0540a5112c1f3850d4f4d538e3b421d/data"
_LABELS = "laurawilsonri/bot-ross/c76836e3cf4649e2649f5984e745ce8021716e00/data"
_TAGS = "fivethirtyeight/data/fcf572c4fba05a42f1f34f415bd5e6dc389efd68/bob-ross"
_NEURAL_STYLE = "jcjohnson/neural-style/07c4b8299f8fbdafec0c514fc820ff1d7ff62e46/examples/inputs"
# Each entry at the top of the data folder, and its repository, commit and path on HOST.
ORIGINS = {
    "paintings": f"{_PAINTINGS}/paintings",
    "bob_ross_paintings.csv": f"{_PAINTINGS}/bob_ross_paintings.csv",
    "labels": f"{_LABELS}/train/labels",
    "label-ids.csv": f"{_LABELS}/labels.csv",
    "elements-by-episode.csv": f"{_TAGS}/elements-by-episode.csv",
    "styles": _NEURAL_STYLE,
    "photos": _NEURAL_STYLE,
}
CONNECTIONS = 8
MAX_WAIT = 3600  # seconds


@dataclass(frozen=True)
class DataFile:
    name: str  # relative to the data folder
    size: int
    sha256: str

    @property
    def url(self) -> str:
        top, slash, rest = self.name.partition("/")
        return f"{os.environ.get('BOTROSS_DATA_MIRROR', HOST).rstrip('/')}/{ORIGINS[top]}{slash}{rest}"

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def is_intact_in(self, folder: Path) -> bool:
        return (folder / self.name).is_file() and self.matches((folder / self.name).read_bytes())


@cache
def data_files() -> tuple[DataFile, ...]:
    """Every file of the public data, from the checksum list beside this module."""
    rows = map(str.split, Path(__file__).with_name("checksums.txt").read_text().splitlines())
    return tuple(DataFile(name, int(size), sha256) for sha256, size, name in rows)


def data_folder() -> Path:
    """Where the fetched data lies: `paintings/`, `labels/`, `styles/`, `photos/` and three tables."""
    return cache_folder() / "data"


def is_fetched() -> bool:
    """Whether every file is there at its full size. `fetch_data` also checks the contents."""
    folder = data_folder()
    try:
        return all((folder / file.name).stat().st_size == file.size for file in data_files())
    except OSError:
        return False


def fetch_data(source: str | Path | None = None, progress: Callable[[int, int], object] | None = None) -> Path:
    """Download whatever is missing or damaged, or copy it from the folder `source`, and return the data folder.

    Each file lands whole and checked, so an interrupted call loses nothing. `progress` gets (files done, total).
    """
    folder = data_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            for left_by_a_killed_run in list(folder.rglob(f"{PARTIAL}*")):
                left_by_a_killed_run.unlink()
            _fill(folder, None if source is None else Path(source), progress or (lambda done, total: None))
    except OSError as error:
        raise BotRossError(f"{error.filename or folder}: {error.strerror or error}") from error
    return folder


def fetch_file(name: str) -> Path:
    """Like `fetch_data`, for the one file at `name` in the data folder."""
    file, folder = next(file for file in data_files() if file.name == name), data_folder()
    if not file.is_intact_in(folder):
        with httpx.Client(follow_redirects=True, timeout=30) as client, written_whole(folder / name) as scratch:
            scratch.write_bytes(_download(client, file, Event()))
    return folder / name


def _fill(folder: Path, source: Path | None, progress: Callable[[int, int], object]) -> None:
    if source and not source.is_dir():
        raise BotRossError(f"{source}: is not a folder")
    total = len(data_files())
    wanted = [file for file in data_files() if not file.is_intact_in(folder)]
    progress(total - len(wanted), total)

    stopped = Event()

    def bring(file: DataFile) -> bool:
        if source and not file.is_intact_in(source):
            return False
        content = (source / file.name).read_bytes() if source else _download(client, file, stopped)
        with written_whole(folder / file.name) as scratch:
            scratch.write_bytes(content)
        return True

    with httpx.Client(follow_redirects=True, timeout=30) as client, ThreadPoolExecutor(CONNECTIONS) as pool:
        jobs = {pool.submit(bring, file): file for file in wanted}
        try:
            for done, job in enumerate(as_completed(jobs), total - len(wanted) + 1):
                job.result()
                progress(done, total)
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)

    if lacking := [file.name for job, file in jobs.items() if not job.result()]:
        raise BotRossError(
            f"{source}: {len(lacking)} of {total} files are missing or differ from the published ones "
            f"({', '.join(lacking[:3])}{', ...' * (len(lacking) > 3)}). The rest were imported; "
            "`botross data fetch` downloads these."
        )


def _download(client: httpx.Client, file: DataFile, stopped: Event) -> bytes:
    """A fault gets three tries. A server that asks us to slow down gets twelve, with the wait that it asks for."""
    for attempt in count(1):
        tries, wait = 3, 0
        try:
            content = client.get(file.url).raise_for_status().content
            if file.matches(content):
                return content
            cause = "what arrived does not match its checksum"
        except httpx.HTTPStatusError as error:
            response = error.response
            cause = f"the server answered {response.status_code} {response.reason_phrase}"
            asked = seconds_to_wait(response.headers)
            if response.status_code == 429 or (response.is_server_error and asked is not None):
                tries, wait = 12, min(2**attempt, 60) if asked is None else asked
                cause += f" and wants a wait of {wait} seconds"
            elif response.is_client_error:
                break
        except httpx.HTTPError as error:
            cause = f"the connection failed ({str(error) or type(error).__name__})"
        if attempt >= tries or wait > MAX_WAIT:
            break
        if wait:
            logging.getLogger(__name__).warning("%s: %s. Waiting.", file.name, cause)
        if stopped.wait(wait):
            break
    raise BotRossError(f"{file.url}: {cause}. Run `botross data fetch` again to go on from here.")
