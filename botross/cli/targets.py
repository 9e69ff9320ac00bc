"""Where a command that makes one picture of each input writes them."""

from collections.abc import Sequence
from pathlib import Path

from botross.core.errors import BotRossError
lazy from botross.core.files import refuse_foreign, refuse_overwriting
lazy from botross.core.images import WRITE_FORMATS, is_made_by, output_format


def picture_targets(inputs: list[Path], out: Path, mark: str, other_inputs: Sequence[Path] = ()) -> list[Path]:
    """`out` itself for one input, or PNGs with the inputs' names if `out` is a folder or has no suffix.

    The command saves each picture with `software_tag(mark)`. In a folder, it may replace only files that have it.
    """
    if len(inputs) == 1 and out.suffix and not out.is_dir():
        output_format(out)
        refuse_overwriting([out], [*inputs, *other_inputs])
        return [out]
    if out.suffix.lower() in WRITE_FORMATS and not out.is_dir():
        raise BotRossError(f"{out}: must be a folder when there are several inputs")
    targets = [out / f"{path.stem}.png" for path in inputs]
    refuse_overwriting(targets, [*inputs, *other_inputs])
    refuse_foreign(targets, lambda path: is_made_by(path, mark))
    return targets
