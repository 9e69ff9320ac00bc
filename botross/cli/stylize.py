"""`botross stylize`."""

from pathlib import Path
from typing import Annotated

import typer

from botross.cli.flags import flag
from botross.cli.progress import progress_bar
from botross.style.options import DEFAULTS, Method, StyleOptions
lazy from botross.core.files import refuse_overwriting
lazy from botross.core.images import output_format, save_image
lazy from botross.style.network import download_notice
lazy from botross.style.transfer import Transfer

app = typer.Typer()

INTERRUPTED = 130


@app.command()
def stylize(
    photo: Annotated[Path, typer.Argument(metavar="PHOTO", help="The picture to repaint.")],
    styles: Annotated[list[Path], typer.Argument(metavar="STYLE...", help="One painting, or several to blend.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A .png, .jpg or .webp file.")],
    size: Annotated[int, flag(StyleOptions, "size", metavar="PX")] = DEFAULTS.size,
    strength: Annotated[float, flag(StyleOptions, "strength")] = DEFAULTS.strength,
    stroke_size: Annotated[float, flag(StyleOptions, "stroke_size")] = DEFAULTS.stroke_size,
    keep_colours: Annotated[bool, flag(StyleOptions, "keep_colours", "--keep-colours")] = DEFAULTS.keep_colours,
    weights: Annotated[
        list[float] | None,
        typer.Option("--weight", "-w", help="A style's share of the blend. Give one for each style."),
    ] = None,
    mask: Annotated[
        Path | None,
        typer.Option(
            metavar="PICTURE",
            help="What is not black is painted. With transparency, the opaque part is painted.",
        ),
    ] = None,
    effort: Annotated[float, flag(StyleOptions, "effort")] = DEFAULTS.effort,
    method: Annotated[Method, flag(StyleOptions, "method")] = DEFAULTS.method,
    seed: Annotated[int, flag(StyleOptions, "seed")] = DEFAULTS.seed,
    regions: Annotated[bool, flag(StyleOptions, "regions")] = DEFAULTS.regions,
) -> None:
    """Paint a photo in the style of a painting. Ctrl+C stops early and saves the picture so far."""
    options = StyleOptions(size, strength, stroke_size, keep_colours, effort, method, seed, regions)
    output_format(out)
    refuse_overwriting([out], [path for path in (photo, *styles, mask) if path])

    transfer = Transfer(photo, styles, options, weights=weights, mask=mask)
    if notice := download_notice(options):
        typer.echo(notice, err=True)
    done = 0.0
    try:
        with progress_bar(total=100, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
            for done in transfer.steps():
                bar.update(int(100 * done) - bar.n)
    except KeyboardInterrupt:
        if not done:
            raise
        save_image(transfer.picture(), out)
        typer.echo(f"Stopped at {done:.0%}; the picture so far is in {out}", err=True)
        raise typer.Exit(INTERRUPTED) from None
    save_image(transfer.picture(), out)
    typer.echo(f"Wrote {out}")
