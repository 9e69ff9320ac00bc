"""`botross style-distance`."""

from pathlib import Path
from typing import Annotated

import typer

import botross

app = typer.Typer()


@app.command()
def style_distance(
    a: Annotated[Path, typer.Argument(metavar="A", help="Any picture.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another, of any size and shape.")],
) -> None:
    """Print how far apart two styles are.

    It is 0 for the same style and at most 1.
    """
    typer.echo(f"{botross.style_distance(a, b):.4f}")
