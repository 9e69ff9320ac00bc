"""The Explore tab: the map and its themes, search by style and taste."""

import json
from typing import Any

import gradio as gr

from botross.core.errors import BotRossError
from botross.core.images import ImageSource, data_url
from botross.data.collection import Collection
from botross.themes.options import FEATURES, Features, ThemeOptions
from botross.themes.page.view import PAGE
from botross.ui.explore.endpoints import add_endpoints
from botross.ui.explore.studies import QUICK, SHOWN, SLOW, Study, as_shown, picture_grid, required, zipped
from botross.ui.explore.taste import build_taste
from botross.ui.server.jobs import job
from botross.ui.shared.collection_picker import Choice, Picker, collection_picker
from botross.ui.shared.messages import friendly
from botross.ui.shared.picture_input import picture_input
from botross.ui.shared.studio import Studio, ThemeOffer, intro
from botross.ui.shared.theme import asset

View = dict[str, Any] | None
"""What the page reports: its method, k, titles and open theme, and the picture to send to another tab."""

# Once for each new picture, because one sent from another tab lands below the map.
REVEAL = """() => {
  const query = document.querySelector("#explore-query"), source = query.querySelector("img")?.src;
  if (!document.querySelector("#explore-search img") || query.revealed === source) return;
  query.revealed = source;
  query.scrollIntoView({ block: "center", behavior: "smooth" });
}"""


def build(studio: Studio) -> None:
    intro("Every picture of a collection on one map, sorted into themes. Slide for more or fewer.")
    with gr.Row(elem_id="explore-choices"):
        with gr.Column(scale=4, min_width=280):
            picker = collection_picker(studio)
        with gr.Column(scale=3, min_width=280):
            choices = [(f"By {name}", name) for name in FEATURES]
            features = gr.Radio(
                choices, value=ThemeOptions.features, label="Features", container=False, elem_classes="collections"
            )
    setup = f"const sendEvents = {json.dumps(studio.event_names)};\n"
    explorer = gr.HTML(
        html_template="<div></div>",
        js_on_load=setup + (PAGE / "explorer.js").read_text("utf-8") + asset("explore/tab.js"),
        head=f"<style>{(PAGE / 'explorer.css').read_text('utf-8')}{asset('explore/tab.css')}</style>",
        apply_default_css=False,
        elem_id="explorer",
        page=None,
        closeup=None,
    )
    study = gr.State()
    _show_themes(studio, picker, features, explorer, study)
    _add_exports(studio, explorer, study)
    with gr.Row():
        with gr.Column(min_width=300):
            _build_search(studio, explorer, study)
        with gr.Column(min_width=300):
            build_taste(study)
    add_endpoints(picker)


def _show_themes(studio: Studio, picker: Picker, features: gr.Radio, explorer: gr.HTML, study: gr.State) -> None:
    def study_of(choice: Choice, kind: Features) -> Study:
        collection = picker.open(choice)
        return Study(collection, ThemeOptions(features=kind), collection.key)

    @friendly
    def show_or_queue(choice: Choice, kind: Features, shown: Study | None, jobs: int) -> Any:
        """Results that are ready do not wait in line behind other visitors' slow jobs."""
        wanted = study_of(choice, kind)
        if wanted == shown:
            return gr.skip()
        return {explorer: gr.update(page=wanted.page()), study: wanted} if wanted.ready else {queued: jobs + 1}

    @job
    def analyse(choice: Choice, kind: Features) -> tuple[Any, Study]:
        wanted = study_of(choice, kind)
        return gr.update(page=wanted.page()), wanted

    @friendly
    def sharpen(shown: Study | None, event: gr.SelectData) -> Any:
        pictures = required(shown).analysis().collection.pictures
        if event.index not in range(len(pictures)):
            return gr.skip()
        return gr.update(closeup={"index": event.index, "url": data_url(pictures[event.index].load(800))})

    queued = gr.State(0)
    analysed = queued.change(analyse, [picker.choice, features], [explorer, study], trigger_mode="always_last", **SLOW)
    wiring = (show_or_queue, [picker.choice, features, study, queued], [explorer, study, queued])
    triggers = [studio.arrival, picker.choice.change, features.input]
    gr.on(triggers, *wiring, trigger_mode="always_last", **QUICK | {"show_progress": "full"})
    analysed.success(*wiring, **QUICK)  # the visitor may have picked something else while it ran
    explorer.select(sharpen, study, explorer, trigger_mode="always_last", **QUICK)


def _add_exports(studio: Studio, explorer: gr.HTML, study: gr.State) -> None:
    def open_theme(shown: Study | None, view: View) -> Collection:
        if not view or view["theme"] is None:
            raise BotRossError("Open a theme first: choose its average painting.")
        analysis = as_shown(shown, view)
        theme = analysis.themes[view["theme"]]
        return analysis.collection.subset(theme.members, f"Theme: {theme.title}")

    def open_picture(shown: Study | None, view: dict[str, Any]) -> ImageSource:
        return required(shown).analysis().collection.pictures[view["picture"]].source

    studio.send_events(explorer, [study, explorer], open_picture)
    with gr.Row(elem_classes="send-row"):
        export = gr.Button("Export the tables and report", size="sm")
        if "collage" in studio.tabs:
            cut = gr.Button("Cut a collage from the open theme", size="sm")
            studio.theme_offer = ThemeOffer(cut.click, open_theme, [study, explorer])
    archive = gr.File(label="Tables, averages and report", interactive=False, visible=False)

    @friendly
    def save(shown: Study | None, view: View) -> Any:
        return gr.update(value=zipped(as_shown(shown, view)), visible=True)

    export.click(save, [study, explorer], archive, api_visibility="private")
    study.change(lambda: gr.update(visible=False), None, archive, **QUICK)


def _build_search(studio: Studio, explorer: gr.HTML, study: gr.State) -> None:
    gr.Markdown("### Search by style\nGive a picture, or send one from another tab, to see its theme and its kin.")
    query, query_change = picture_input("Any picture", height=220, elem_id="explore-query")
    found = gr.HTML(js_on_load=None, apply_default_css=False, elem_id="explore-search")

    @job
    def show_kin(picture: str | None, shown: Study | None, view: View) -> str:
        if picture is None or shown is None:
            return ""
        analysis = as_shown(shown, view)
        theme, closest = analysis.search(picture, SHOWN, shown.styles())
        return picture_grid(f"Its theme is “{theme.title}”. Closest in style:", analysis.collection, closest)

    studio.receive(query)
    # The page fires `edit` once it shows other themes, and only while there is a picture to place among them.
    triggers, inputs = [query_change, explorer.edit], [query, study, explorer]
    searched = gr.on(triggers, show_kin, inputs, found, trigger_mode="always_last", show_progress_on=query, **SLOW)
    searched.success(None, js=REVEAL, api_visibility="private")
