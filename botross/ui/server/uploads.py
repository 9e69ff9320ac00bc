"""The one folder that visitors' uploads and results lie in, and the only one whose files they may name."""

import atexit
import contextlib
import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Container
from functools import cache
from pathlib import Path

from PIL import Image

from botross.core.errors import BotRossError
from botross.core.images import save_image

FILE_SECONDS = 30 * 60
"""How long uploads and results stay on the server, unless BOTROSS_FILE_SECONDS says otherwise."""


@cache
def upload_folder() -> Path:
    """A new folder for this process, which Gradio uses from now on.

    Gradio serves all that lies in its folder, and by default shares it with every other app on the machine.
    """
    parent = Path(os.environ.get("GRADIO_TEMP_DIR") or tempfile.gettempdir())
    parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="botross-", dir=parent)).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["GRADIO_TEMP_DIR"] = str(folder)
    return folder


def file_seconds() -> int:
    seconds = os.environ.get("BOTROSS_FILE_SECONDS") or str(FILE_SECONDS)
    if not seconds.isdecimal() or not int(seconds):
        raise BotRossError(f"BOTROSS_FILE_SECONDS: must be a whole number from 1 up, not {seconds!r}")
    return int(seconds)


def is_on_server(path: str) -> bool:
    """Whether `path` is an upload or a result that has not expired."""
    # Unlike Path.is_file, os.path.isfile never raises.
    return Path(os.path.normpath(path)).is_relative_to(upload_folder()) and os.path.isfile(path)  # noqa: PTH113


def uploaded_file(path: str) -> Path:
    """`path`, which a visitor gave, if it is an upload or a result. Its time on the server starts again."""
    file = Path(os.path.normpath(path))
    if not file.is_relative_to(upload_folder()):
        raise BotRossError("That file was not uploaded here. The app reads no paths or addresses.")
    if not is_on_server(path):
        raise BotRossError(f"{file.name}: is no longer on the server; upload or make it again")
    os.utime(file.parent)
    return file


def download_path(name: str) -> Path:
    """A new path for a result."""
    return upload_folder() / secrets.token_hex(16) / name


def saved_picture(picture: Image.Image, name: str) -> str:
    """Its path. Given the picture itself, Gradio would take several times as long to compress it."""
    save_image(picture, path := download_path(name))
    return str(path)


def for_visitor(error: BotRossError) -> str:
    """The error's text, with an upload called by its own name rather than by its place on the server."""
    return re.sub(re.escape(str(upload_folder())) + r"[/\\]\w+[/\\]", "", str(error))


def delete_old_files(seconds: float, kept: Container[Path]) -> None:
    """Gradio's `delete_cache` would leave every folder behind, and an empty file for each use of a `gr.File`."""
    for entry in upload_folder().iterdir():
        with contextlib.suppress(OSError):  # it is being moved or written
            changed = max(path.stat().st_mtime for path in (entry, *entry.glob("*")))
            if entry not in kept and changed < time.time() - seconds:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
