"""`botross collage`."""

from pathlib import Path
from typing import Annotated

import typer

from botross.cli.flags import flag
from botross.cli.progress import report_skipped, staged_progress
from botross.collage.options import DEFAULTS, CollageOptions, Cut, Edges, Layout, PieceSize, parse_size
from botross.core.errors import BotRossError
lazy from botross.collage.compose import make_collage
lazy from botross.collage.theme import limit_to_theme
lazy from botross.core.animation import animation_format
lazy from botross.core.files import refuse_overwriting, written_together
lazy from botross.core.images import output_format
lazy from botross.data.collection import open_collection

app = typer.Typer()


@app.command()
def collage(
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="Pictures to cut up, or hf:OWNER/NAME.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A .png, .jpg or .webp file.")],
    size: Annotated[str | None, flag(CollageOptions, "size", metavar="WxH")] = None,
    seed: Annotated[int, flag(CollageOptions, "seed")] = DEFAULTS.seed,
    cut: Annotated[Cut, flag(CollageOptions, "cut")] = DEFAULTS.cut,
    layout: Annotated[Layout, flag(CollageOptions, "layout")] = DEFAULTS.layout,
    piece_size: Annotated[PieceSize, flag(CollageOptions, "piece_size")] = DEFAULTS.piece_size,
    edges: Annotated[Edges, flag(CollageOptions, "edges")] = DEFAULTS.edges,
    guide: Annotated[
        Path | None,
        typer.Option(metavar="PICTURE", help="A picture to rebuild from pieces, in place of the cut and the layout."),
    ] = None,
    theme: Annotated[str | None, typer.Option(metavar="NUMBER_OR_TITLE", help="Use only this theme.")] = None,
    assignments: Annotated[
        Path | None, typer.Option(metavar="CSV", help="For --theme: the assignments.csv of `botross cluster`.")
    ] = None,
    animation: Annotated[Path | None, typer.Option(help="Also write the build-up: .gif, .webp or .mp4.")] = None,
    sources: Annotated[Path | None, typer.Option(metavar="CSV", help="Also write each source's share.")] = None,
) -> None:
    """Paste a new picture together from pieces of old ones."""
    output_format(out)
    if animation:
        animation_format(animation)
    if (theme is None) != (assignments is None):
        raise BotRossError("give --theme and --assignments together")
    collection = open_collection(folder)
    outputs = [path for path in (out, animation, sources) if path]
    refuse_overwriting(outputs, [path for path in (guide, assignments, *collection.files) if path])
    if theme is not None and assignments:
        collection = limit_to_theme(collection, assignments, theme)

    with staged_progress() as progress:
        result = make_collage(
            collection,
            size=None if size is None else parse_size(size),
            seed=seed,
            cut=cut,
            layout=layout,
            piece_size=piece_size,
            edges=edges,
            guide=guide,
            progress=progress,
        )
    report_skipped(result.skipped)
    for note in result.notes:
        typer.echo(note, err=True)
    with written_together() as staged:
        result.save(staged(out))
        if animation:
            result.save_animation(staged(animation))
        if sources:
            result.save_sources(staged(sources))
    used = f"pieces of {len(result.shares())} of {len(collection)} pictures"
    skipped = f", with {len(result.skipped)} skipped" if result.skipped else ""
    typer.echo(f"Wrote {', '.join(map(str, outputs))}: {used}{skipped}")
