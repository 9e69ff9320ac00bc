"""Where a command that makes one picture of each input writes them."""

import os
from pathlib import Path

from botross.core.errors import BotRossError
lazy from botross.core.images import WRITE_FORMATS, output_format


def picture_targets(inputs: list[Path], out: Path) -> list[Path]:
    """`out` itself for one input, or PNGs with the inputs' names if `out` is a folder or has no suffix."""
    if not os.path.isdir(out):  # noqa: PTH112 (Path.is_dir can raise)
        if len(inputs) == 1 and out.suffix:
            output_format(out)
            return [out]
        if out.suffix.lower() in WRITE_FORMATS:
            raise BotRossError(f"{out}: must be a folder when there are several inputs")
    return [out / f"{path.stem}.png" for path in inputs]
