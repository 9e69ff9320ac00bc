"""The output folder of an analysis."""

import math
from pathlib import Path

from PIL import Image

from botross.core.files import refuse_overwriting, written_together
from botross.core.images import save_image
from botross.data.folders import THEME_AVERAGES
from botross.data.tables import write_table
from botross.themes.clustering.statistics import STATISTICS
from botross.themes.findings import Findings
from botross.themes.page.view import PAGE, explorer_page, templates

ASSIGNMENTS, TABLE, REPORT, AVERAGES = "assignments.csv", "statistics.csv", "report.html", "averages"
AVERAGE_SIZE = (480, 360)


def check_output(folder: Path) -> None:
    """Raise if an analysis cannot be saved there. Call it before slow work."""
    refuse_overwriting([folder / ASSIGNMENTS, folder / TABLE, folder / REPORT, _average_path(folder, 1)], [])


def save_report(analysis: Findings, folder: Path) -> None:
    """Write all of the files or none, replacing those of an earlier run."""
    pictures = analysis.collection.pictures
    averages = {_average_path(folder, theme.number): theme.average for theme in analysis.themes}
    stale = [path for path in folder.glob(THEME_AVERAGES) if path not in averages]
    refuse_overwriting([*averages, *stale], analysis.collection.files)
    page = templates.get_template("report.html").render(
        analysis=analysis,
        page=explorer_page(analysis),
        script=(PAGE / "explorer.js").read_text("utf-8"),
        style=(PAGE / "explorer.css").read_text("utf-8"),
    )
    members = ((pictures[at].name, theme.number, theme.title) for theme in analysis.themes for at in theme.members)
    measures = (
        (each.method, each.k, *(value if math.isfinite(value) else None for value in each.statistics.values()))
        for each in sorted(analysis.clusterings, key=lambda each: each.method)
    )
    with written_together() as staged:
        write_table(staged(folder / ASSIGNMENTS), ("file", "cluster", "title"), members)
        write_table(staged(folder / TABLE), ("method", "k", *STATISTICS), measures)
        for path, average in averages.items():
            save_image(average.resize(AVERAGE_SIZE, Image.Resampling.BICUBIC), staged(path))
        staged(folder / REPORT).write_text(page, "utf-8")
    for path in stale:
        path.unlink()


def _average_path(folder: Path, number: int) -> Path:
    return folder / AVERAGES / f"theme-{number:03}.png"
