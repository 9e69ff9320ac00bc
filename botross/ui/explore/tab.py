"""The Explore tab: the map and its themes, search by style and taste.

The visitor's own work (method, k, titles and picks) lives in the page, which sends it with each request.
"""

import html
import json
import secrets
from typing import Any

import gradio as gr

from botross.core.errors import BotRossError
from botross.core.images import data_url
from botross.data.collection import Collection, NoPicturesError, Picture
from botross.themes.analysis import Analysis
from botross.themes.options import FEATURES, Features, ThemeOptions
from botross.themes.page.view import PAGE, page_id
from botross.ui.explore.endpoints import add_endpoints
from botross.ui.explore.studies import (
    QUICK,
    SHOWN,
    SLOW,
    Study,
    answer_or_queue,
    empty_page,
    picture_cards,
    study_of,
    zipped,
)
from botross.ui.explore.taste import build_taste
from botross.ui.server.jobs import job
from botross.ui.shared.collection_picker import Picker, collection_picker
from botross.ui.shared.messages import friendly
from botross.ui.shared.picture_input import picture_input
from botross.ui.shared.studio import QUIET, Studio, ThemeOffer, intro
from botross.ui.shared.theme import asset

View = dict[str, Any] | None
"""What the page reports: its id, features, method, k, titles, open theme and open picture. None while it is empty."""

# Once for each new picture, because one sent from another tab lands below the map.
REVEAL = """() => {
  const query = document.querySelector("#explore-query"), source = query.querySelector("img")?.src;
  if (!document.querySelector("#explore-search img") || query.revealed === source) return;
  query.revealed = source;
  query.scrollIntoView({ block: "center", behavior: "smooth" });
}"""
DOWNLOAD = "async (file) => { botross.save(await (await botross.persist(file.url)).blob(), 'themes.zip'); }"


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
    _show_themes(studio, picker, features, explorer)
    _add_exports(studio, picker, explorer)
    with gr.Row():
        with gr.Column(min_width=300):
            _build_search(studio, picker, explorer)
        with gr.Column(min_width=300):
            build_taste(picker)
    add_endpoints(picker)


def _show_themes(studio: Studio, picker: Picker, features: gr.Radio, explorer: gr.HTML) -> None:
    def show(may_work: bool, before: object, kind: Features, *choice: Any) -> Any:
        try:
            study = study_of(picker.open(*choice), ThemeOptions(features=kind))
        except NoPicturesError as error:
            return {explorer: gr.update(page=empty_page(error)), sent: None}
        if (request := (study.collection.key, kind)) == before:  # A page is megabytes, so it is sent only once.
            return gr.skip()
        return {explorer: gr.update(page=study.page), sent: request} if may_work or study.has("page") else None

    def open_picture(view: View, *choice: Any) -> Picture | None:
        return next((each for each in picker.open(*choice).pictures if view and each.name == view["picture"]), None)

    @friendly
    def sharpen(*values: Any) -> Any:
        if not (picture := open_picture(*values)):
            return gr.skip()
        closeup = {"name": picture.name, "url": data_url(picture.load(800)), "token": secrets.token_hex(8)}
        return gr.update(closeup=closeup)

    inputs, sent = [explorer, *picker.inputs], gr.State()
    triggers = [studio.arrival, features.input, *picker.changes]
    answer_or_queue(triggers, show, [sent, features, *picker.inputs], [explorer, sent])
    explorer.select(sharpen, inputs, explorer, **QUICK)
    studio.send_events(explorer, inputs, lambda *values: picture.source if (picture := open_picture(*values)) else None)


def _as_shown(picker: Picker, view: View, *choice: Any) -> tuple[Study, Analysis]:
    """The study behind the page, and its analysis with the page's method, k and titles. Call it inside a queued job."""
    if not view:
        raise BotRossError("Wait until the themes are shown.")
    study = study_of(picker.open(*choice), ThemeOptions(features=view["features"]))
    if page_id(study.analysis) != view["id"]:
        raise BotRossError("Wait until the themes of these pictures are shown.")
    return study, study.analysis.choose(view["method"], view["k"]).rename(dict(enumerate(view["titles"], 1)))


def _add_exports(studio: Studio, picker: Picker, explorer: gr.HTML) -> None:
    @job
    def export(view: View, *choice: Any) -> str:
        return zipped(_as_shown(picker, view, *choice)[1])

    @job
    def open_theme(view: View, *choice: Any) -> Collection:
        if not view or view["theme"] is None:
            raise BotRossError("Open a theme first: choose its average painting.")
        _, analysis = _as_shown(picker, view, *choice)
        theme = analysis.themes[view["theme"]]
        return analysis.collection.subset(theme.members, f"Theme: {theme.title}")

    inputs, archive = [explorer, *picker.inputs], gr.File(visible=False)
    slow: dict[str, Any] = SLOW | {"show_progress": "minimal", "show_progress_on": explorer}
    with gr.Row(elem_classes="send-row"):
        # The zip is made and saved in one click, so that no link outlives what is on screen.
        exported = gr.Button("Export the tables and report", size="sm", elem_classes="once").click
        exported(export, inputs, archive, **slow).success(None, archive, js=DOWNLOAD, **QUIET)
        if "collage" in studio.tabs:
            cut, theme = gr.Button("Cut a collage from the open theme", size="sm"), gr.State()
            studio.theme_offer = ThemeOffer(cut.click(open_theme, inputs, theme, **slow).success, theme)


def _build_search(studio: Studio, picker: Picker, explorer: gr.HTML) -> None:
    gr.Markdown("### Search by style\nGive a picture, or send one from another tab, to see its theme and its kin.")
    query, query_change = picture_input("Any picture", height=220, elem_id="explore-query")
    found = gr.HTML(js_on_load=None, apply_default_css=False, elem_id="explore-search")

    @job
    def show_kin(picture: str | None, view: View, *choice: Any) -> str:
        if picture is None or not view:
            return ""
        study, analysis = _as_shown(picker, view, *choice)
        theme, closest = analysis.search(picture, SHOWN, study.styles)
        cells = "".join(
            f'<figure><img src="{card["url"]}" alt=""><figcaption>{html.escape(card["title"])}</figcaption></figure>'
            for card in picture_cards(analysis.collection, closest)
        )
        heading = f"Its theme is “{html.escape(theme.title)}”. Closest in style:"
        return f'<div class="picture-grid"><h4>{heading}</h4><div>{cells}</div></div>'

    studio.receive(query)
    # The page fires `edit` once it shows other themes, and only while there is a picture to place among them.
    triggers, inputs = [query_change, explorer.edit], [query, explorer, *picker.inputs]
    searched = gr.on(triggers, show_kin, inputs, found, trigger_mode="always_last", show_progress_on=query, **SLOW)
    searched.success(None, js=REVEAL, api_visibility="private")
