"""Where files go, and writing them whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from botross.core.errors import BotRossError


def cache_folder() -> Path:
    """`BOTROSS_CACHE`, or the system's usual cache folder for this user."""
    return Path(os.environ.get("BOTROSS_CACHE") or user_cache_path("botross"))


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Yield a scratch path beside `target`, and move it there if the block ends without an error.

    The block makes a file or a folder at that path. A file replaces an older one; a folder needs a free name.
    """
    scratch = target.parent / f".partial-{secrets.token_hex(6)}{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise BotRossError(f"{target}: cannot be written ({error.strerror or error})") from error
    finally:
        if os.path.isdir(scratch):  # noqa: PTH112 (Path.is_dir raises under an unreadable parent)
            shutil.rmtree(scratch)
        elif os.path.lexists(scratch):
            scratch.unlink()


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise if an output is one of the inputs, or if two outputs would share a name on any file system."""
    sources = {(stat.st_dev, stat.st_ino) for stat in (path.stat() for path in inputs if path.exists())}
    taken: set[str] = set()
    for path in outputs:
        if path.exists() and (path.stat().st_dev, path.stat().st_ino) in sources:
            raise BotRossError(f"{path}: is also an input; choose another output")
        name = str(path.resolve()).casefold()
        if name in taken:
            raise BotRossError(f"{path}: two inputs would both be written here; rename one")
        taken.add(name)
