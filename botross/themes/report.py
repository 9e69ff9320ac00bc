"""The output folder of an analysis."""

import math
from pathlib import Path

from PIL import Image

from botross.core.files import refuse_overwriting, written_whole
from botross.core.images import save_image
from botross.data.collection import Collection
from botross.data.spreadsheet import write_table
from botross.themes.explore import Analysis
from botross.themes.explorer import PAGE, explorer_page, templates
from botross.themes.statistics import STATISTICS

AVERAGES = "averages"
AVERAGE_SIZE = (480, 360)


def without_averages(collection: Collection, folder: Path) -> Collection:
    """A `collection` of files less the averages that an earlier run left in the output `folder` inside it."""
    earlier = {path.resolve() for path in _averages_in(folder)}
    names = {path.name for path in earlier}
    files = enumerate(collection.files)
    return collection.subset(index for index, file in files if file.name not in names or file.resolve() not in earlier)


def save_analysis(analysis: Analysis, folder: Path) -> None:
    """Write each file whole, replacing those of an earlier run."""
    pictures = analysis.collection.pictures
    averages = {folder / AVERAGES / f"theme-{theme.number:03}.png": theme.average for theme in analysis.themes}
    stale = [path for path in _averages_in(folder) if path not in averages]
    refuse_overwriting([*averages, *stale], analysis.collection.files)
    page = templates.get_template("report.html").render(
        analysis=analysis,
        page=explorer_page(analysis),
        script=(PAGE / "explorer.js").read_text("utf-8"),
        style=(PAGE / "explorer.css").read_text("utf-8"),
    )

    write_table(
        folder / "assignments.csv",
        ("file", "cluster", "title"),
        ((pictures[index].name, theme.number, theme.title) for theme in analysis.themes for index in theme.members),
    )
    write_table(
        folder / "statistics.csv",
        ("method", "k", *STATISTICS),
        (
            (each.method, each.k, *(value if math.isfinite(value) else None for value in each.statistics.values()))
            for each in sorted(analysis.clusterings, key=lambda each: each.method)
        ),
    )
    for path, average in averages.items():
        save_image(average.resize(AVERAGE_SIZE, Image.Resampling.BICUBIC), path)
    for path in stale:
        path.unlink()
    with written_whole(folder / "report.html") as scratch:
        scratch.write_text(page, "utf-8")


def _averages_in(folder: Path) -> list[Path]:
    return list((folder / AVERAGES).glob("theme-[0-9][0-9][0-9].png"))
