"""`botross cluster`."""

from pathlib import Path
from typing import Annotated

import typer

from botross.cli.flags import flag
from botross.cli.progress import report_skipped, staged_progress
from botross.core.errors import BotRossError
from botross.themes.options import Features, Method, ThemeOptions
lazy from botross.themes.analysis import find_themes
lazy from botross.themes.page.report import REPORT, check_output

app = typer.Typer()


@app.command()
def cluster(
    folder: Annotated[
        str, typer.Argument(metavar="FOLDER", help="Pictures, in subfolders too; or hf:OWNER/NAME for a Hub data set.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder for the tables, averages and report.")],
    method: Annotated[Method | None, flag(ThemeOptions, "method")] = ThemeOptions.method,
    k: Annotated[int | None, flag(ThemeOptions, "k")] = ThemeOptions.k,
    features: Annotated[Features, flag(ThemeOptions, "features")] = ThemeOptions.features,
    components: Annotated[int | None, flag(ThemeOptions, "components")] = ThemeOptions.components,
    seed: Annotated[int, flag(ThemeOptions, "seed")] = ThemeOptions.seed,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="N=TITLE", help="Your own title for theme N. Repeatable.")
    ] = None,
) -> None:
    """Find the themes in a collection of pictures.

    Tries three methods at every k from 4 to 25, and writes assignments.csv, statistics.csv, averages/*.png and
    report.html. Unreadable files are skipped and listed.
    """
    titles = dict(map(_split_title, rename or []))
    check_output(out)
    with staged_progress() as progress:
        analysis = find_themes(
            folder, method=method, k=k, features=features, components=components, seed=seed, progress=progress
        ).rename(titles)
    report_skipped(analysis.skipped)
    for note in analysis.notes:
        typer.echo(note, err=True)
    analysis.save(out)

    typer.echo(f"{len(analysis.collection)} pictures by {features}, {analysis.clustering}:")
    for theme in analysis.themes:
        typer.echo(f"{theme.number:4}. {theme.title} ({len(theme.members)})")
    typer.echo(analysis.recommendation.why)
    if recovery := analysis.tag_recovery:
        typer.echo(f"Tags recovered: AUC {recovery.auc:.2f}, adjusted Rand index {recovery.agreement:.2f}")
    typer.echo(f"Wrote {out / REPORT}")


def _split_title(text: str) -> tuple[int, str]:
    number, _, title = text.partition("=")
    if not number.strip().isdecimal():
        raise BotRossError(f"--rename {text}: write the theme's number and a title, like --rename '3=misty lakes'")
    return int(number), title
