"""`botross blobify`."""

from pathlib import Path
from typing import Annotated

import typer
lazy from tqdm import tqdm

import botross
from botross.cli.targets import picture_targets
lazy from botross.core.images import load_image, save_image, software_tag

app = typer.Typer()


@app.command()
def blobify(
    pictures: Annotated[list[Path], typer.Argument(metavar="PICTURE...", help="Photos or paintings of landscapes.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A .png file; for several pictures, a folder.")],
) -> None:
    """Turn pictures into sketches, to paint again or to train on."""
    mark = software_tag("Bot Ross sketch")
    targets = picture_targets(pictures, out, mark)
    for path in pictures:  # a bad one is refused before anything is written
        load_image(path, max_side=64)
    for path, target in zip(pictures, tqdm(targets, "Reading", disable=None, leave=False), strict=True):
        save_image(botross.blobify(path), target, mark)
    typer.echo(f"Wrote {targets[0]}" if len(targets) == 1 else f"Wrote {len(targets)} sketches to {out}")
