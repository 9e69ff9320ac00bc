"""The Explore tab's taste test. A visitor's choices stay in their session and in the file that they save."""

from dataclasses import dataclass, replace
from typing import Any

import gradio as gr
import numpy as np

from botross.data.collection import Collection
from botross.themes.geometry import Floats
from botross.themes.taste import Choice, learn_scores, next_pair, save_ratings, taste_space
from botross.ui.explore.studies import QUICK, SHOWN, SLOW, Study, picture_grid, required
from botross.ui.server.jobs import job
from botross.ui.server.uploads import download_path
from botross.ui.shared.messages import friendly

PICK = """element.addEventListener("click", ({ target }) => {
  const index = [...element.querySelectorAll("button")].indexOf(target.closest("button"));
  if (index >= 0) trigger("select", { index, value: index });
});"""


@dataclass(frozen=True, eq=False)
class Tasting:
    collection: Collection
    points: Floats
    choices: tuple[Choice, ...] = ()
    pair: Choice = (0, 0)


def build_taste(study: gr.State) -> None:
    tasting = gr.State()
    gr.Markdown("### Your taste\nPick your favourite from a few pairs, and a small model ranks the rest for you.")
    start = gr.Button("Start")
    board = gr.HTML(js_on_load=PICK, apply_default_css=False, elem_id="explore-taste")
    save = gr.DownloadButton("Save my ratings (CSV)", visible=False, size="sm")

    def ask(state: Tasting) -> dict[Any, Any]:
        pair = next_pair(state.points, state.choices, np.random.default_rng())
        markup = picture_grid("Which do you like more?", state.collection, pair, pickable=True)
        if count := len(state.choices):
            best = (-learn_scores(state.points, state.choices)).argsort()[:SHOWN]
            markup += picture_grid(f"Your favourites, from {count} choice{'s' * (count > 1)}", state.collection, best)
        return {tasting: replace(state, pair=pair), board: markup, start: gr.update(visible=False)}

    @job
    def begin(shown: Study | None) -> dict[Any, Any]:
        index = required(shown).styles()
        return ask(Tasting(index.collection, taste_space(index)))

    @friendly
    def answer(state: Tasting | None, event: gr.SelectData) -> Any:
        if state is None:
            return gr.skip()
        state = replace(state, choices=(*state.choices, state.pair[::-1] if event.index else state.pair))
        save_ratings(file := download_path("ratings.csv"), state.collection, state.choices)
        return ask(state) | {save: gr.update(value=str(file), visible=True)}

    def stop_if_stale(shown: Study | None, state: Tasting | None) -> Any:
        """Another collection needs a new start. The ratings so far can still be saved."""
        if state is None or state.collection == required(shown).analysis().collection:
            return gr.skip()
        return {tasting: None, board: "", start: gr.update(visible=True)}

    outputs = [tasting, start, board, save]
    start.click(begin, study, outputs, **SLOW)
    board.select(answer, tasting, outputs, **QUICK)
    study.change(stop_if_stale, [study, tasting], outputs, **QUICK)
