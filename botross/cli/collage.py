"""`botross collage`."""

from pathlib import Path
from typing import Annotated

import typer

from botross.cli.progress import report_skipped, staged_progress
from botross.collage.options import DEFAULTS, HELP, Cut, Edges, Layout, PieceSize, parse_size
from botross.core.errors import BotRossError

app = typer.Typer()


@app.command()
def collage(
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="Pictures to cut up, or hf:OWNER/NAME.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A .png, .jpg or .webp file.")],
    size: Annotated[str | None, typer.Option(metavar="WxH", help=HELP["size"])] = None,
    seed: Annotated[int, typer.Option(help=HELP["seed"])] = DEFAULTS.seed,
    cut: Annotated[Cut, typer.Option(help=HELP["cut"])] = DEFAULTS.cut,
    layout: Annotated[Layout, typer.Option(help=HELP["layout"])] = DEFAULTS.layout,
    piece_size: Annotated[PieceSize, typer.Option(help=HELP["piece_size"])] = DEFAULTS.piece_size,
    edges: Annotated[Edges, typer.Option(help=HELP["edges"])] = DEFAULTS.edges,
    guide: Annotated[Path | None, typer.Option(metavar="PICTURE", help=HELP["guide"])] = None,
    theme: Annotated[str | None, typer.Option(metavar="NUMBER_OR_TITLE", help="Use only this theme.")] = None,
    assignments: Annotated[
        Path | None, typer.Option(metavar="CSV", help="For --theme: the assignments.csv of `botross cluster`.")
    ] = None,
    animation: Annotated[Path | None, typer.Option(help="Also write the build-up, as .gif or .webp.")] = None,
    sources: Annotated[Path | None, typer.Option(metavar="CSV", help="Also write each source's share.")] = None,
) -> None:
    """Paste a new picture together from pieces of old ones."""
    from botross.collage.compose import make_collage
    from botross.collage.result import animation_format
    from botross.collage.theme import limit_to_theme
    from botross.core.files import refuse_overwriting, written_together
    from botross.core.images import output_format
    from botross.data.collection import open_collection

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
    with written_together() as staged:
        result.save(staged(out))
        if animation:
            result.save_animation(staged(animation))
        if sources:
            result.save_sources(staged(sources))
    typer.echo(f"Wrote {', '.join(map(str, outputs))}: pieces of {len(result.shares())} of {len(collection)} pictures")
