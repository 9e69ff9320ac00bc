"""The Explore tab's taste test. The page holds the visitor's picks, as pairs of names, and the server ranks by them."""

import json
import secrets
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np

from botross.core.errors import BotRossError
from botross.data.collection import Collection, NoPicturesError
from botross.themes.options import ThemeOptions
from botross.themes.ranking import Ranking
from botross.themes.taste import Choice, next_pair, pool_tastes, read_ratings, save_ratings
from botross.ui.explore.studies import SHOWN, answer_or_queue, picture_cards, study_of, titles_of
from botross.ui.server.limits import MAX_PICKS, MAX_RATINGS_BYTES
from botross.ui.server.uploads import download_path
from botross.ui.shared.collection_picker import Picker
from botross.ui.shared.messages import friendly
from botross.ui.shared.studio import QUIET
from botross.ui.shared.theme import asset

Tasting = dict[str, Any] | None
"""What the page reports: a `seed`, the `picks` (each a winner's and a loser's name) and `started`.

That is true just after Start, and from then on the label of the collection whose pairs are shown.
"""


def build_taste(picker: Picker) -> None:
    gr.Markdown("### Your taste\nPick your favourite from a few pairs, and a small model ranks the rest for you.")
    board = gr.HTML(
        html_template=asset("explore/taste.html"),
        js_on_load=asset("explore/taste.js"),
        apply_default_css=False,
        elem_id="explore-taste",
        results=None,
        loaded=None,
    )
    with gr.Row(elem_classes="send-row"):
        saves = [
            gr.DownloadButton(label, visible=False, size="sm", min_width=110)
            for label in ("Save my picks", "Save the ranking")
        ]
        load = gr.UploadButton("Load my picks", size="sm", min_width=110)

    def ask(may_work: bool, tasting: Tasting, *choice: Any) -> Any:
        idle: dict[Any, Any] = {board: gr.update(results="null"), **{save: gr.update(visible=False) for save in saves}}
        if not tasting:
            return gr.skip()
        try:
            study = study_of(picker.open(*choice), ThemeOptions())
        except NoPicturesError:
            return idle
        # Another collection waits for its own start, because describing its styles is slow.
        started = tasting["started"] in (True, study.collection.label)
        if not started and not _choices(study.collection, tasting["picks"]):
            return idle
        if not (may_work or study.has("taste_points")):
            return None
        collection, points = study.styles.collection, study.taste_points
        choices = _choices(collection, tasting["picks"])
        pair = next_pair(points, choices, np.random.default_rng([tasting["seed"], len(choices)]))
        results: dict[str, Any] = {"pair": picture_cards(collection, pair), "count": len(choices)}
        results["label"] = collection.label
        if not choices:
            return idle | {board: gr.update(results=json.dumps(results))}
        ranking = Ranking(collection, (), pool_tastes(points, {"picks": choices}))
        titles, files = titles_of(collection), [download_path("ratings.csv"), download_path("ranking.csv")]
        results["favourites"] = picture_cards(collection, ranking.order[:SHOWN])
        results["ranking"] = [{"name": name, "title": titles[name]} for name in ranking.favourites]
        save_ratings(files[0], collection, choices)
        ranking.save(files[1])
        offers = {save: gr.update(value=str(file), visible=True) for save, file in zip(saves, files, strict=True)}
        return {board: gr.update(results=json.dumps(results)), **offers}

    @friendly
    def load_picks(table: str, *choice: Any) -> Any:
        if Path(table).stat().st_size > MAX_RATINGS_BYTES:
            raise BotRossError(f"{table}: is larger than the limit of {MAX_RATINGS_BYTES >> 20} MB")
        collection = picker.open(*choice)
        picks = [[collection.pictures[index].name for index in each] for each in read_ratings(Path(table), collection)]
        if len(picks) > MAX_PICKS:
            raise BotRossError(f"{table}: has {len(picks):,} picks, and the limit here is {MAX_PICKS:,}")
        return gr.update(loaded=json.dumps({"picks": picks, "token": secrets.token_hex(8)}))

    answer_or_queue([board.input, *picker.changes], ask, [board, *picker.inputs], [board, *saves])
    load.upload(load_picks, [load, *picker.inputs], board, **QUIET)


def _choices(collection: Collection, picks: list[list[str]]) -> list[Choice]:
    """The picks between two of these pictures. The page keeps the others, for when their collection comes back."""
    positions = {picture.name: index for index, picture in enumerate(collection.pictures)}
    known = [pick for pick in picks[-MAX_PICKS:] if all(name in positions for name in pick)]
    return [(positions[winner], positions[loser]) for winner, loser in known]
