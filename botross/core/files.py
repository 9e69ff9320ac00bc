"""Where files go, and writing them whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from botross.core.errors import BotRossError

PARTIAL = ".partial-"
"""How the name of a file starts while it is being written."""


def cache_folder() -> Path:
    """`BOTROSS_CACHE`, or the system's usual cache folder for this user."""
    return Path(os.environ.get("BOTROSS_CACHE") or user_cache_path("botross"))


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Yield a scratch path beside `target`, and move it there if the block ends without an error.

    The block makes a file or a folder at that path. A file replaces an older one; a folder needs a free name.
    """
    if target.name.startswith(PARTIAL):  # already a scratch path: the outer block moves it and reports errors
        yield target
        return
    _check_writable(target)
    real = Path(os.path.realpath(target))  # write through a link instead of replacing it
    scratch = real.parent / f"{PARTIAL}{secrets.token_hex(6)}{target.suffix}"
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(real)
    except OSError as error:
        raise BotRossError(f"{target}: cannot be written ({error.strerror or error})") from error
    finally:
        if os.path.isdir(scratch):  # noqa: PTH112 (Path.is_dir raises under an unreadable parent)
            shutil.rmtree(scratch)
        elif os.path.lexists(scratch):
            scratch.unlink()


@contextmanager
def written_together() -> Iterator[Callable[[Path], Path]]:
    """Yield a function from targets to scratch paths. No target changes unless the block ends without an error."""
    with ExitStack() as stack:
        yield lambda target: stack.enter_context(written_whole(target))


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise if an output cannot be written, is an input, or would share a name with another on any file system.

    Call it before slow work.
    """
    taken: set[str] = set()
    existing = {}
    for path in outputs:
        _check_writable(path)
        name = os.path.realpath(path).casefold()
        if name in taken:
            raise BotRossError(f"{path}: two outputs would both be written here; rename one")
        taken.add(name)
        if identity := _identity(path):
            existing[identity] = path
    for source in inputs if existing else ():  # skipped if possible, as there may be thousands
        if (identity := _identity(source)) in existing:
            raise BotRossError(f"{existing[identity]}: is also an input; choose another output")


def refuse_foreign(outputs: Iterable[Path], is_ours: Callable[[Path], bool]) -> None:
    """For outputs whose names the user did not give: raise if one exists and no earlier run of ours wrote it."""
    for path in outputs:
        if path.exists() and not is_ours(path):
            raise BotRossError(f"{path}: exists, and this command did not make it; move it, or choose another folder")


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file; None if there is no such file."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_dev, stat.st_ino


def _check_writable(target: Path) -> None:
    real = Path(os.path.realpath(target))
    try:
        folder = next(filter(Path.exists, real.parents))
        if not folder.is_dir():
            raise OSError(f"{folder.name} is not a folder")
        if not os.access(folder, os.W_OK):
            raise OSError("Its folder is read-only")
        for name in real.relative_to(folder).parts:
            with suppress(FileNotFoundError):
                (folder / name).lstat()  # raises if the file system cannot hold this name
        if real.exists() and not real.is_file():  # moving a file onto a device or a pipe would destroy it
            raise OSError("It is a folder" if real.is_dir() else "It is not a regular file")
        if real.exists() and not real.stat().st_mode & 0o222:
            raise OSError("It is read-only")
    except OSError as error:
        raise BotRossError(f"{target}: cannot be written ({error.strerror or error})") from error
