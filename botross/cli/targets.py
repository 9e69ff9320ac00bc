"""Where a command that makes one picture of each input writes them."""

from pathlib import Path

from botross.core.errors import BotRossError


def picture_targets(inputs: list[Path], out: Path) -> list[Path]:
    """`out` itself for one input, or PNGs with the inputs' names in the folder `out`."""
    from botross.core.images import WRITE_FORMATS, output_format

    if not out.is_dir():
        if len(inputs) == 1:
            output_format(out)
            return [out]
        if out.exists() or out.suffix.lower() in WRITE_FORMATS:
            raise BotRossError(f"{out}: must be a folder when there are several inputs")
    return [out / f"{path.stem}.png" for path in inputs]
