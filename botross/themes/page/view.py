"""The interactive view of an analysis, which the tab and the report both show.

The page gets every clustering at once, so that changing k or the method asks the server for nothing.
"""

import hashlib
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from botross.core.images import data_url
from botross.themes.findings import MAX_TITLE, Findings
from botross.themes.geometry import neighbours
from botross.themes.options import METHODS
from botross.themes.page.layout import grid_layout
from botross.themes.page.plots import make_plots, short
from botross.themes.tags import tag_agreements, tag_table

PAGE = Path(__file__).parent
NEIGHBOURS = 6

templates = Environment(loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
templates.filters["short"] = short
templates.filters["pathless"] = lambda label: Path(label).name or label  # a shared report must not reveal paths


def explorer_page(analysis: Findings) -> dict[str, Any]:
    """What `showExplorer` in explorer.js takes. It identifies a picture by its cell on the map."""
    mapped = np.array(list(analysis.tiles))
    cells, columns = grid_layout(analysis.points[mapped])
    mapped = mapped[cells.argsort()]
    cell_of = {index: cell for cell, index in enumerate(mapped.tolist())}

    clusterings, names = {}, [picture.name for picture in analysis.collection.pictures]
    averages: list[Image.Image] = []
    for clustering in analysis.clusterings:
        themes = []
        for theme in analysis.themes if clustering is analysis.clustering else analysis.themes_of(clustering):
            members = [cell_of[index] for index in theme.members if index in cell_of]
            facts: dict[str, Any] = {"id": _digest(names[index] for index in theme.members), "title": theme.title}
            themes.append(facts | {"size": len(theme.members), "cells": members, "average": len(averages)})
            averages.append(theme.average)
        clusterings[f"{clustering.method} {clustering.k}"] = themes

    ks = sorted({each.k for each in analysis.clusterings})
    html = templates.get_template("explorer.html").render(
        analysis=analysis,
        methods=METHODS,
        ks=ks,
        plots=make_plots(analysis.clusterings),
        tags=tag_table([episode for episode in analysis.episodes if episode and episode.tags]),
        max_title=MAX_TITLE,
    )
    nearest = neighbours(analysis.points[mapped], NEIGHBOURS).tolist()
    agreements = tag_agreements(analysis.clusterings, analysis.episodes) if analysis.tag_recovery else []
    best = analysis.recommendation.clustering
    return {
        "id": page_id(analysis),
        "features": analysis.options.features,
        "html": html,
        "ks": ks,
        "chosen": {"method": analysis.clustering.method, "k": analysis.clustering.k},
        "recommended": {"method": best.method, "k": best.k},
        "clusterings": clusterings,
        "agreements": dict(zip(clusterings, agreements, strict=False)),
        "pictures": [_details(analysis, index) | {"nearest": nearest[cell]} for index, cell in cell_of.items()],
        "map": _sheet([analysis.tiles[index] for index in cell_of], columns),
        "averages": _sheet(averages, math.isqrt(len(averages))),
    }


def page_id(analysis: Findings) -> str:
    """The same for every analysis of the same readable pictures by the same features."""
    return f"{analysis.options.features} {_digest(picture.name for picture in analysis.collection.pictures)}"


def _digest(names: Iterable[str]) -> str:
    return hashlib.sha256("/".join(sorted(names)).encode()).hexdigest()[:10]


def _sheet(tiles: Sequence[Image.Image], columns: int) -> dict[str, Any]:
    """Pictures of one size, row after row in a single picture."""
    (width, height), rows = tiles[0].size, math.ceil(len(tiles) / columns)
    sheet = Image.new("RGB", (columns * width, rows * height))
    for index, tile in enumerate(tiles):
        sheet.paste(tile, (index % columns * width, index // columns * height))
    return {"url": data_url(sheet, quality=70), "columns": columns, "rows": rows}


def _details(analysis: Findings, index: int) -> dict[str, Any]:
    name, episode = analysis.collection.pictures[index].name, analysis.episodes[index]
    if not episode:
        return {"name": name, "title": name}
    video = episode.video.replace("youtube.com/embed/", "youtube.com/watch?v=")
    return {
        "name": name,
        "title": episode.title or name,
        "episode": f"Season {episode.season}, episode {episode.episode} · {name}" if episode.season else name,
        "paints": ", ".join(episode.paints),
        "tags": ", ".join(sorted(episode.tags)).lower().replace("_", " "),
        "video": video if video.startswith(("https://", "http://")) else "",
    }
