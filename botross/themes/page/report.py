"""The output folder of an analysis."""

import math
import re
from pathlib import Path

from PIL import Image

from botross.core.files import refuse_foreign, refuse_overwriting, written_together
from botross.core.images import save_image
from botross.data.folders import THEME_AVERAGES
from botross.data.tables import write_table
from botross.themes.clustering.statistics import STATISTICS
from botross.themes.findings import Findings
from botross.themes.page.view import PAGE, explorer_page, templates

ASSIGNMENTS, TABLE, REPORT = "assignments.csv", "statistics.csv", "report.html"
SIGNATURES = {ASSIGNMENTS: rb"file\W+cluster\W+title", TABLE: rb"method\W+k\W+min\.sep", REPORT: rb"<title>Themes in "}
"""How an earlier run's files start, even after a spreadsheet has saved them."""
AVERAGE_SIZE = (480, 360)


def check_output(folder: Path) -> None:
    """Raise if an analysis cannot be saved there, or would replace somebody's own file. Call it before slow work."""
    refuse_overwriting(files := [folder / name for name in SIGNATURES], [])
    refuse_foreign(files, lambda path: bool(re.search(SIGNATURES[path.name], path.read_bytes()[:300])))


def save_report(analysis: Findings, folder: Path) -> None:
    """Write all of the files or none, replacing those of an earlier run."""
    check_output(folder)
    pictures = analysis.collection.pictures
    averages = {folder / f"averages/theme-{theme.number:03}.png": theme.average for theme in analysis.themes}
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
