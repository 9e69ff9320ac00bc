"""Writing animations and silent videos."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageChops

from botross.core.errors import BotRossError
from botross.core.files import written_whole
from botross.core.images import software_tag

VIDEO_CODECS = {
    ".mp4": ("libx264", {"preset": "veryfast", "crf": "19"}),
    ".webm": ("libvpx-vp9", {"deadline": "realtime", "cpu-used": "8", "crf": "22", "b": "0"}),
}
SUFFIXES = (*VIDEO_CODECS, ".gif", ".webp")
ANIMATION_MARK = "Bot Ross animation"
BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])
BT709 = 1
"""FFmpeg's number for the colours of HD video, which are all but those of sRGB."""


def animation_format(path: Path) -> str:
    """The suffix of `path`, if it names a format. Call it before slow work, to refuse a bad name early."""
    if path.suffix.lower() not in SUFFIXES:
        raise BotRossError(f"{path}: an animation's name must end in one of {', '.join(SUFFIXES)}")
    return path.suffix.lower()


def save_animation(
    frames: Iterable[Image.Image], path: Path, *, frame_ms: int, last_frame_ms: int, software: str = ANIMATION_MARK
) -> None:
    """Write RGB `frames` whole or not at all, in the format of the path's suffix. GIF and WebP loop."""
    suffix = animation_format(path)
    with written_whole(path) as scratch:
        if suffix in VIDEO_CODECS:
            _save_video(frames, scratch, suffix, frame_ms, last_frame_ms)
            return
        first, *others = _with_one_palette(list(frames)) if suffix == ".gif" else frames
        times = [frame_ms] * len(others) + [last_frame_ms]
        tags: dict[str, Any] = {"exif": software_tag(software), "comment": software}  # GIF has no EXIF.
        first.save(scratch, suffix[1:], append_images=others, duration=times, loop=0, method=0, quality=85, **tags)


def _with_one_palette(frames: Sequence[Image.Image]) -> list[Image.Image]:
    """With one palette and a fixed pattern of dither, each frame of a GIF stores only the pixels that changed."""
    earlier = [frames[len(frames) * tenths // 10].resize((100, 12), Image.Resampling.NEAREST) for tenths in range(9)]
    last = frames[-1].resize((100, 100), Image.Resampling.NEAREST)
    sample = Image.fromarray(np.vstack([np.asarray(each) for each in (*earlier, last)]))
    palette = sample.quantize(255, kmeans=100)  # One index stays free, to mark the pixels that did not change.
    width, height = frames[0].size
    pattern = np.pad(BAYER * 3 // 4, ((0, height), (0, width)), "wrap")[:height, :width]
    dither = Image.fromarray(pattern.astype(np.uint8)).convert("RGB")
    return [
        ImageChops.add(each, dither, offset=-5).quantize(palette=palette, dither=Image.Dither.NONE) for each in frames
    ]


def _save_video(frames: Iterable[Image.Image], path: Path, suffix: str, frame_ms: int, last_frame_ms: int) -> None:
    """Phones and chat apps need 4:2:0 colour, even sides, a steady frame rate and the index at the file's start."""
    import av  # It loads FFmpeg, which only videos need.

    frames = iter(frames)
    first = next(frames)
    width, height = (side + side % 2 for side in first.size)
    codec, options = VIDEO_CODECS[suffix]
    with av.open(path, "w", container_options={"movflags": "+faststart"} if suffix == ".mp4" else {}) as video:
        stream: Any = video.add_stream(codec, Fraction(1000, frame_ms), options)
        settings = stream.cctx
        settings.width, settings.height, settings.pix_fmt, settings.thread_type = width, height, "yuv420p", "AUTO"
        settings.colorspace = settings.color_primaries = settings.color_trc = BT709
        converter = av.video.reformatter.VideoReformatter()
        for picture in chain([first], frames):
            frame = converter.reformat(av.VideoFrame.from_image(picture), width, height, "yuv420p", None, "ITU709")
            video.mux(stream.encode(frame))
        for _ in range(last_frame_ms // frame_ms - 1):
            frame.pts = None  # The encoder then numbers it as a new frame.
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
