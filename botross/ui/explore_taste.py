"""The Explore tab's taste test. A visitor's choices stay in their session and in the file that they save."""

from dataclasses import dataclass, replace
from typing import Any

import gradio as gr
import numpy as np
from PIL import Image

from botross.core.errors import BotRossError
from botross.data.collection import Collection
from botross.themes.geometry import Floats
from botross.themes.taste import Choice, learn_scores, next_pair, save_ratings, taste_space
from botross.ui.collection_picker import BAR, shown_progress
from botross.ui.explore_work import Study, download_path, required
from botross.ui.studio import HEAVY_JOBS, friendly

SHOWN = 6


@dataclass(frozen=True, eq=False)
class Tasting:
    collection: Collection
    points: Floats
    choices: tuple[Choice, ...] = ()
    pair: Choice = (0, 0)


def results_gallery(label: str) -> gr.Gallery:
    return gr.Gallery(
        label=label,
        columns=3,
        height="auto",
        format="jpeg",
        object_fit="cover",
        interactive=False,
        visible=False,
        elem_classes="explore-results",
    )


def captioned(collection: Collection, indices: list[int]) -> list[tuple[Image.Image, str]]:
    episodes, pictures = collection.read_episodes(), [collection.pictures[index] for index in indices]
    return [(each.load(512), episodes[each.name].title if each.name in episodes else each.name) for each in pictures]


def build_taste(study: gr.State) -> None:
    tasting = gr.State()
    gr.Markdown("### Your taste\nPick your favourite from a few pairs, and a small model ranks the rest for you.")
    start = gr.Button("Start")
    with gr.Row(visible=False, elem_classes="explore-pair") as asking:
        pictures, buttons = [], []
        for side in ("left", "right"):
            with gr.Column(min_width=120):
                pictures.append(gr.Image(container=False, interactive=False, format="jpeg", buttons=[]))
                buttons.append(gr.Button(f"The {side} one"))
    ranking = results_gallery("Your favourites")
    save = gr.DownloadButton("Save my ratings (CSV)", visible=False, size="sm")

    def ask(state: Tasting) -> dict[Any, Any]:
        pair = next_pair(state.points, state.choices, np.random.default_rng())
        shown = {picture: state.collection.pictures[at].load(512) for picture, at in zip(pictures, pair, strict=True)}
        return {tasting: replace(state, pair=pair), **shown}

    @friendly
    def begin(shown: Study | None, bar: gr.Progress = BAR) -> dict[Any, Any]:
        index = required(shown).styles(shown_progress(bar))
        return ask(Tasting(index.collection, taste_space(index))) | {
            start: gr.update(visible=False),
            asking: gr.update(visible=True),
        }

    def answer(state: Tasting | None, step: int) -> dict[Any, Any]:
        if state is None:
            raise BotRossError("Press Start first.")
        winner, loser = state.pair[::step]
        state = replace(state, choices=(*state.choices, (winner, loser)))
        best = (-learn_scores(state.points, state.choices)).argsort()[:SHOWN].tolist()
        save_ratings(file := download_path("ratings.csv"), state.collection, state.choices)
        label = f"Your favourites, from {len(state.choices)} choice{'s' * (len(state.choices) > 1)}"
        return ask(state) | {
            ranking: gr.update(value=captioned(state.collection, best), label=label, visible=True),
            save: gr.update(value=str(file), visible=True),
        }

    def forget(shown: Study | None, state: Tasting | None) -> Any:
        if state and shown and state.collection == shown.analysis().collection:
            return gr.skip()
        return {tasting: None, start: gr.update(visible=True)} | {
            part: gr.update(visible=False) for part in (asking, ranking, save)
        }

    outputs = [tasting, start, asking, *pictures, ranking, save]
    start.click(begin, study, outputs, concurrency_id=HEAVY_JOBS, api_visibility="private")
    quiet: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden", "concurrency_limit": 4}
    buttons[0].click(friendly(lambda state: answer(state, 1)), tasting, outputs, **quiet)
    buttons[1].click(friendly(lambda state: answer(state, -1)), tasting, outputs, **quiet)
    study.change(forget, [study, tasting], outputs, **quiet)
