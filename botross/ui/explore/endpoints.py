"""The `find_themes`, `search` and `rank_by_taste` endpoints."""

import math
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from botross.core.errors import BotRossError
from botross.core.images import load_image
from botross.themes import ranking
from botross.themes.features import READ_SIDE
from botross.themes.options import CLOSEST, Features, Method, ThemeOptions
from botross.ui.explore.studies import study_of, zipped
from botross.ui.server.jobs import job, progress
from botross.ui.server.limits import EXPLORE_QUEUE, MAX_RATERS, MAX_RATINGS_BYTES
from botross.ui.server.uploads import download_path
from botross.ui.shared.collection_picker import Picker
from botross.ui.shared.controls import control


def add_endpoints(picker: Picker) -> None:
    @job
    def find_themes(
        collection: list[str] | None = None,
        method: Method | None = ThemeOptions.method,
        k: int | None = ThemeOptions.k,
        features: Features = ThemeOptions.features,
        components: int | None = ThemeOptions.components,
        seed: int = ThemeOptions.seed,
    ) -> tuple[dict[str, Any], str]:
        """Find the themes in these pictures, or in the app's own. Returns a summary, and the output folder zipped."""
        options = ThemeOptions(method, k, features, components, seed)
        analysis = study_of(picker.given_or_default(collection), options).analysis
        names = [picture.name for picture in analysis.collection.pictures]
        summary = {
            "method": analysis.clustering.method,
            "k": analysis.clustering.k,
            "themes": [
                {"title": theme.title, "files": [names[at] for at in theme.members]} for theme in analysis.themes
            ],
            "recommendation": analysis.recommendation.why,
            "notes": analysis.notes,
            "skipped": analysis.skipped,
        }
        return summary, zipped(analysis)

    @job
    def search(picture: str, collection: list[str] | None = None, count: int = CLOSEST) -> dict[str, Any]:
        """The theme of a picture among these, or among the app's own, and the names of those closest in style."""
        if not picture:
            raise BotRossError("picture: give one")
        query = load_image(picture, max_side=READ_SIDE)
        study = study_of(picker.given_or_default(collection), ThemeOptions())
        analysis = study.analysis
        theme, closest = analysis.search(query, count, study.styles)
        names = [analysis.collection.pictures[index].name for index in closest]
        return {"theme": theme.number, "title": theme.title, "closest": names, "skipped": analysis.skipped}

    @job
    def rank_by_taste(ratings: list[str], collection: list[str] | None = None) -> tuple[dict[str, Any], str]:
        """Pool people's tables of choices among these pictures, or the app's own. Returns a summary and the ranking."""
        ratings = ratings or []
        if len(ratings) > MAX_RATERS or sum(Path(table).stat().st_size for table in ratings) > MAX_RATINGS_BYTES:
            raise BotRossError(f"ratings: the limit here is {MAX_RATERS} tables and {MAX_RATINGS_BYTES >> 20} MB")
        result = ranking.rank_by_taste(ratings, picker.given_or_default(collection), progress=progress)
        result.save(saved := download_path("ranking.csv"))
        accuracy = None if math.isnan(result.taste.accuracy) else result.taste.accuracy
        return {"favourites": result.favourites, "accuracy": accuracy, "skipped": result.skipped}, str(saved)

    with gr.Group(visible=False):
        pictures, tables = gr.File(file_count="multiple"), gr.File(file_count="multiple")
        options = [control(ThemeOptions, field.name) for field in fields(ThemeOptions)]
        query, count, summary, file, call = gr.File(), gr.Number(CLOSEST), gr.JSON(), gr.File(), gr.Button()
    click = partial(call.click, concurrency_id=EXPLORE_QUEUE)
    click(find_themes, [pictures, *options], [summary, file], api_name="find_themes")
    click(search, [query, pictures, count], summary, api_name="search")
    click(rank_by_taste, [tables, pictures], [summary, file], api_name="rank_by_taste")
