"""`botross search`."""

from pathlib import Path
from typing import Annotated

import typer

from botross.cli.progress import report_skipped, staged_progress
from botross.themes.options import CLOSEST
lazy from botross.core.images import load_image
lazy from botross.themes.analysis import find_themes
lazy from botross.themes.features import READ_SIDE
lazy from botross.themes.search import index_styles

app = typer.Typer()


@app.command()
def search(
    picture: Annotated[Path, typer.Argument(metavar="PICTURE", help="Any picture.")],
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="The pictures to search, or hf:OWNER/NAME.")],
    count: Annotated[int, typer.Option(min=1, help="How many to list.")] = CLOSEST,
) -> None:
    """List the pictures closest in style to one.

    It also names the theme that the picture belongs to, of those that `botross cluster` finds by default.
    """
    query = load_image(picture, max_side=READ_SIDE)
    with staged_progress() as progress:
        analysis = find_themes(folder, progress=progress)
        theme, closest = analysis.search(query, count, index_styles(analysis.collection, progress))
    report_skipped(analysis.skipped)
    typer.echo(f"Its theme is {theme.number}, {theme.title}. Closest in style:")
    for index in closest:
        typer.echo(analysis.collection.pictures[index].name)
