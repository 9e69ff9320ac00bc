"""`botross stylize`."""

from pathlib import Path
from typing import Annotated

import typer

from botross.style.options import DEFAULTS, HELP, RANGES, Method, StyleOptions

app = typer.Typer()

INTERRUPTED = 130


def _ranged(name: str) -> str:
    return "{} From {} to {}.".format(HELP[name], *RANGES[name])


@app.command()
def stylize(
    photo: Annotated[Path, typer.Argument(metavar="PHOTO", help="The picture to repaint.")],
    styles: Annotated[list[Path], typer.Argument(metavar="STYLE...", help="One painting, or several to blend.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A .png, .jpg or .webp file.")],
    size: Annotated[int, typer.Option(metavar="PX", help=_ranged("size"))] = DEFAULTS.size,
    strength: Annotated[float, typer.Option(help=_ranged("strength"))] = DEFAULTS.strength,
    stroke_size: Annotated[float, typer.Option(help=_ranged("stroke_size"))] = DEFAULTS.stroke_size,
    keep_colours: Annotated[bool, typer.Option("--keep-colours", help=HELP["keep_colours"])] = DEFAULTS.keep_colours,
    weights: Annotated[
        list[float] | None, typer.Option("--weight", "-w", help=HELP["weights"] + " Give it once for each style.")
    ] = None,
    mask: Annotated[Path | None, typer.Option(metavar="PICTURE", help=HELP["mask"])] = None,
    effort: Annotated[float, typer.Option(help=_ranged("effort"))] = DEFAULTS.effort,
    method: Annotated[Method, typer.Option(help=HELP["method"])] = DEFAULTS.method,
    seed: Annotated[int, typer.Option(help=HELP["seed"])] = DEFAULTS.seed,
) -> None:
    """Paint a photo in the style of a painting. Ctrl+C stops early and saves the picture so far."""
    from tqdm import tqdm

    from botross.core.files import refuse_overwriting
    from botross.core.images import output_format, save_image

    options = StyleOptions(size, strength, stroke_size, keep_colours, effort, method, seed)
    output_format(out)
    refuse_overwriting([out], [path for path in (photo, *styles, mask) if path])

    from botross.style.network import download_notice
    from botross.style.transfer import Transfer

    transfer = Transfer(photo, styles, options, weights=weights, mask=mask)
    if notice := download_notice():
        typer.echo(notice, err=True)
    done = 0.0
    try:
        with tqdm(total=100, disable=None, leave=False, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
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
