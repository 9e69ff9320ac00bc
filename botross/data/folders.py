"""Listing the user's own pictures in a folder."""

import os
from collections import deque
from pathlib import Path, PurePath

from botross.core.animation import ANIMATION_MARK
from botross.core.images import SUFFIXES, is_made_by

SYSTEM_FOLDERS = frozenset({
    "@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "@__thumb",  # Synology and QNAP
    "$recycle.bin", "system volume information", "__macosx", "lost+found",
})  # fmt: skip
THEME_AVERAGES = "averages/theme-[0-9][0-9][0-9].png"
COLLAGE_MARK, SKETCH_MARK = "Bot Ross collage", "Bot Ross sketch"
"""Saved in the metadata of what we make from a folder's pictures, so that it is not taken for one of them later."""


def list_pictures(folder: Path) -> tuple[dict[str, str], list[str]]:
    """The path of each picture by its name within `folder`, and why each subfolder that was left out was.

    Hidden files and system folders are ignored. So are our own collages, sketches, animations and theme averages,
    unless there is no other picture. Linked folders are followed last and no folder is read twice, so loops and second
    names add nothing.
    """
    root = Path(os.path.realpath(folder))
    pictures, skipped, seen, waiting = {}, [], set(), deque([("", os.fspath(folder))])
    while waiting:
        prefix, path = waiting.popleft()
        if (real := Path(os.path.realpath(path))) in root.parents:
            skipped.append(f"{prefix}: is a link to a folder that holds this one")
        elif real not in seen:
            seen.add(real)
            try:
                entries = sorted(os.scandir(path), key=lambda entry: entry.name)
            except OSError as error:
                skipped.append(f"{prefix or folder}: {error.strerror}")
                continue
            for entry in entries:
                if entry.name[0] == "." or entry.name.lower() in SYSTEM_FOLDERS:
                    continue
                is_picture = entry.name[entry.name.rfind(".") :].lower() in SUFFIXES
                if entry.is_dir(follow_symlinks=False):
                    waiting.appendleft((f"{prefix}{entry.name}/", entry.path))
                elif is_picture:
                    pictures[prefix + entry.name] = entry.path
                elif entry.is_symlink() and not os.path.isfile(entry):  # noqa: PTH113 (a broken link is reported)
                    waiting.append((f"{prefix}{entry.name}/", entry.path))
    return {name: path for name, path in pictures.items() if not _is_our_output(path)} or pictures, skipped


def _is_our_output(path: str) -> bool:
    is_average = "theme-" in path and PurePath(path).match(THEME_AVERAGES)  # the first test spares most the slow second
    return is_average or is_made_by(path, ANIMATION_MARK, COLLAGE_MARK, SKETCH_MARK)
