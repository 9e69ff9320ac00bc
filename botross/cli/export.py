"""`botross export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from botross.cli.push import Licence, Source, checked_id
lazy from botross.publish.export import check_export_folder, write_export
lazy from botross.publish.model import model_files
lazy from botross.publish.onnx import onnx_files

app = typer.Typer()


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write; created if need be.")],
    source: Source = None,
    kind: Annotated[
        Literal["diffusers", "onnx"], typer.Option("--format", help="A diffusers pipeline, or one ONNX graph.")
    ] = "diffusers",
    licence: Licence = None,
    repo: Annotated[
        str | None,
        typer.Option(metavar="OWNER/NAME", callback=checked_id, help="Write the pipeline's card for this repository."),
    ] = None,
) -> None:
    """Write a painter to a folder that runs without Bot Ross.

    By default these are the files that `botross push model` would upload. Nothing is uploaded.
    """
    check_export_folder(folder, kind, source)
    files = onnx_files(source, licence) if kind == "onnx" else model_files(repo, source, licence)
    write_export(folder, kind, files)
    typer.echo(f"Wrote {len(files)} files to {folder}; its README.md tells how to run them")
