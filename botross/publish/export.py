"""Writing a published model's files to a local folder."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from botross.core.errors import BotRossError
from botross.core.files import refuse_foreign, refuse_overwriting, written_together


def check_export_folder(folder: Path, kind: str, model: str | None) -> None:
    """The checks that need no files, to make before the slow work."""
    refuse_overwriting([folder / "README.md"], [])
    if model and Path(model).expanduser().resolve() == folder.resolve():
        raise BotRossError(f"{folder}: is also the model; choose another folder")
    refuse_foreign([folder / "README.md"], lambda _: _is_export(folder, kind))


def write_export(folder: Path, kind: str, files: Mapping[str, bytes]) -> None:
    """Write all of `files` or none. Only the files of an earlier export of this `kind` are replaced."""
    targets = {folder / name: contents for name, contents in files.items()}
    refuse_overwriting(targets, [])
    refuse_foreign(targets, lambda _: _is_export(folder, kind))
    with written_together() as staged:
        for target, contents in targets.items():
            staged(target).write_bytes(contents)


def _is_export(folder: Path, kind: str) -> bool:
    """Whether the folder's card has the tags that ours have."""
    with suppress(OSError):
        return {b"- botross", f"library_name: {kind}".encode()} <= set((folder / "README.md").read_bytes().splitlines())
    return False
