"""`botross taste`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from botross.cli.progress import report_skipped, staged_progress
lazy from botross.core.files import refuse_overwriting
lazy from botross.data.collection import open_collection
lazy from botross.themes.ranking import rank_by_taste

app = typer.Typer()

LISTED = 5


@app.command()
def taste(
    ratings: Annotated[
        list[Path],
        typer.Argument(metavar="RATINGS...", help="A CSV file for each person, with the columns winner and loser."),
    ],
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="The pictures they rated, or hf:OWNER/NAME.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Also write the whole ranking to this CSV.")] = None,
) -> None:
    """Rank pictures by people's tastes.

    Pools the choices that each person saved in the Explore tab, and shows where their tastes differ.
    """
    collection = open_collection(folder)
    refuse_overwriting([out] if out else [], [*ratings, *collection.files])
    with staged_progress() as progress:
        ranking = rank_by_taste(ratings, collection, progress=progress)
    report_skipped(ranking.skipped)
    pooled, names = ranking.taste, [picture.name for picture in ranking.collection.pictures]

    typer.echo(f"Held-out accuracy of the pooled model: {_percent(pooled.accuracy)} (chance is 50%)")
    for rater in pooled.raters:
        own, shared = _percent(rater.own_accuracy), _percent(rater.pooled_accuracy)
        typer.echo(f"  {rater.name}: {rater.choices} choices; own model {own}, pooled model {shared}")
    typer.echo(f"Favourites: {', '.join(ranking.favourites[:LISTED])}")
    if len(pooled.raters) > 1:
        typer.echo("Who agrees least (rank correlation, from -1 to 1):")
        for (one, other), agreement in list(pooled.agreements.items())[:LISTED]:
            typer.echo(f"  {one} and {other}: {agreement:.2f}")
        typer.echo("Where they disagree most:")
        for picture in (-pooled.disagreement).argsort(stable=True)[:LISTED]:
            places = sorted(
                (round(len(names) - each.standings[picture] * (len(names) - 1)), each.name) for each in pooled.raters
            )
            typer.echo(
                f"  {names[picture]}: place "
                + ", ".join(f"{place} for {name}" for place, name in (places[0], places[-1]))
            )
    if out:
        ranking.save(out)
        typer.echo(f"Wrote {out}")


def _percent(share: float) -> str:
    return "unknown (too few pairs)" if math.isnan(share) else f"{share:.0%}"
