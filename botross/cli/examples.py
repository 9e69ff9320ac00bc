"""`botross examples`: contributing pictures."""

from pathlib import Path
from typing import Annotated, Literal

import typer
lazy from PIL import Image

from botross.core.errors import BotRossError
lazy from botross.core.brushes import BRUSHES, draw_labels
lazy from botross.data.examples import add_example, check_examples
lazy from botross.sketches.reading import read_sketch

app = typer.Typer(name="examples", help="Add and check the app's example pictures.", no_args_is_help=True)

Folder = Annotated[Path | None, typer.Option(help="The examples folder. Default: the one that the app reads.")]


@app.command()
def add(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A picture that you may share.")],
    kind: Annotated[Literal["sketches", "photos", "styles"], typer.Option(prompt=True, help="Where it is offered.")],
    author: Annotated[str, typer.Option(prompt=True, help="Who made it.")],
    licence: Annotated[str, typer.Option("--licence", "--license", prompt=True, help="Such as CC0-1.0 or CC-BY-4.0.")],
    title: Annotated[str | None, typer.Option(help="Default: from the file's name.")] = None,
    folder: Folder = None,
) -> None:
    """Shrink a picture, strip its location and other metadata, and store it with its credit."""
    typer.echo(add_example(file, kind, redraw, author=author, licence=licence, title=title, folder=folder).path)


@app.command()
def check(folder: Folder = None) -> None:
    """Check that every example is readable, small, credited and free of location data."""
    if folder and not folder.is_dir():
        raise BotRossError(f"{folder}: is not a folder")
    if problems := check_examples(redraw, folder):
        typer.echo("\n".join(problems), err=True)
        raise BotRossError("move these files out of the folder, and bring them back with `botross examples add`")
    typer.echo("Every example is in order.")


def redraw(sketch: Path) -> Image.Image:
    return draw_labels(read_sketch(sketch, BRUSHES))
