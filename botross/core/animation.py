"""Writing animations."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from botross.core.errors import BotRossError
from botross.core.files import written_whole
from botross.core.images import software_tag

FORMATS = {".gif": "GIF", ".webp": "WEBP"}


def animation_format(path: Path) -> str:
    """The format that `path` asks for. Call it before slow work, to refuse a bad name early."""
    if path.suffix.lower() not in FORMATS:
        raise BotRossError(f"{path}: an animation's name must end in {' or '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def save_animation(
    frames: Sequence[Image.Image], path: Path, *, frame_ms: int, last_frame_ms: int, software: str = "Bot Ross"
) -> None:
    """Write a looping animation whole or not at all, in the format of the path's suffix."""
    kind = animation_format(path)
    if kind == "GIF":  # When all frames share a palette, each stores only the pixels that changed.
        sample = frames[-1].reduce(2)
        sample.paste(frames[0].crop((0, 0, sample.width, 2)))  # The first frame may have colours that the last lacks.
        palette = sample.quantize(method=Image.Quantize.FASTOCTREE)
        frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    times = [frame_ms] * (len(frames) - 1) + [last_frame_ms]
    tags: dict[str, Any] = {"exif": software_tag(software), "comment": software}  # GIF has no EXIF.
    with written_whole(path) as scratch:
        frames[0].save(scratch, kind, append_images=frames[1:], duration=times, loop=0, method=0, **tags)
