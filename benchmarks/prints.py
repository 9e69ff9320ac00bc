"""Large paintings and replays: `python -m benchmarks.prints [times] [likeness]`."""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from PIL import Image

import botross
from benchmarks.suite.commands import run_command
from benchmarks.suite.meter import measure

SKETCHES = sorted((Path(__file__).parents[1] / "examples" / "sketches").glob("*.png"))
SKETCH = next(path for path in SKETCHES if path.stem == "mountain-lake")


def times(painter: botross.Painter, folder: Path) -> None:
    """From the sketch's file to the saved result, in a warm process and by the command."""
    out = folder / "painting.png"

    def large(scale: int) -> None:
        painter.paint(SKETCH, scale=scale).save(out, compress_level=2)

    def replay(clip: Path) -> None:
        botross.make_replay(painter, SKETCH).save(clip)

    jobs = [("--scale", str(scale), partial(large, scale), out) for scale in (4, 8)]
    jobs += [("--replay", str(clip), partial(replay, clip), clip) for clip in (folder / "a.mp4", folder / "a.gif")]
    painter.paint(SKETCH)
    print("| | Python | Command | Command's memory | File |\n|---|---|---|---|---|")
    for flag, value, job, file in jobs:
        python, command = measure(job), run_command("paint", SKETCH, "-o", out, flag, value)
        cells = f"{python.seconds:.1f} s | {command.seconds:.1f} s | {command.megabytes:,.0f} MB"
        print(f"| `{flag} {Path(value).name}` | {cells} | {file.stat().st_size / 1e6:.1f} MB |")


def likeness(painter: botross.Painter, folder: Path) -> None:
    """Mean differences in 8-bit levels, over the example sketches."""
    pairs = [(painter.paint(sketch), painter.paint(sketch, scale=8)) for sketch in SKETCHES]
    for shrink in (2, 4, 8):
        errors = [_difference(small.reduce(shrink), large.reduce(4 * shrink)) for small, large in pairs]
        print(f"Scale 8 against scale 2, {pairs[0][0].width // shrink} px wide: {np.mean(errors):.1f}")
    replay = botross.make_replay(painter, SKETCH)
    for name in ("clip.mp4", "clip.gif"):
        replay.save(folder / name)
        with av.open(folder / name) as clip:
            *_, last = clip.decode(video=0)
        print(f"The last frame of {name} against the painting: {_difference(last.to_image(), replay.painting):.1f}")


def _difference(first: Image.Image, second: Image.Image) -> float:
    return float(np.abs(np.asarray(first, float) - np.asarray(second)).mean())


def main(parts: list[str]) -> None:
    sections = {"times": times, "likeness": likeness}
    painter = botross.Painter.from_pretrained()
    with TemporaryDirectory() as folder:
        for name in parts or sections:
            sections[name](painter, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
