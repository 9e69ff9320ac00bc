"""`botross data`: the public paintings and label maps."""

from pathlib import Path
from typing import Annotated

import typer

from botross.cli.progress import progress_bar
lazy from botross.data.fetch import data_files, fetch_data

app = typer.Typer(name="data", help="Get the public paintings and label maps.", no_args_is_help=True)


@app.command()
def fetch(
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="FOLDER", help="Import a copy of the data folder instead of downloading."),
    ] = None,
) -> None:
    """Download the paintings, label maps, titles and tags (85 MB) into your cache, and print that folder.

    Every file is checked against its checksum. Run it again to resume, or to repair damaged files.
    The paintings are under copyright: they are for your own study and are no part of this software.
    """
    with progress_bar(total=len(data_files()), title="Fetching", unit="file") as bar:
        folder = fetch_data(source, lambda done, _: bar.update(done - bar.n))
    typer.echo(folder)
